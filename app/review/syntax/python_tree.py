"""A parsed file that can be walked upwards as well as down."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import count
from typing import TypeVar

from app.review.source import Source
from app.review.syntax.python import Function, dotted, parse

Node = TypeVar("Node", bound=ast.AST)
Scope = Function | ast.Lambda | ast.ClassDef
Loop = ast.For | ast.AsyncFor | ast.While
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Jump = ast.Return | ast.Raise | ast.Continue | ast.Break

_LEAVES = (ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)
_NEVER_NODES = {"ctx", "op", "ops", "id", "attr", "kind", "type_comment"}
# Last first. Walking takes as long as parsing, so it passes over what can hold nothing of interest.
_CHILD_FIELDS = {
    kind: [field for field in reversed(kind._fields) if field not in _NEVER_NODES]
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and not issubclass(kind, _LEAVES)
}
_PLACED = ast.expr | ast.stmt | ast.alias | ast.keyword
QUOTE_LENGTH = 70


class Module:
    def __init__(self, source: Source, tree: ast.Module) -> None:
        self.source = source
        self.tree = tree
        self.parents: dict[ast.AST, ast.AST] = {}
        # In preorder, so that the nodes below any node are one slice.
        self._nodes: list[ast.AST] = []
        pending: list[ast.AST] = [tree]
        while pending:
            self._nodes.append(node := pending.pop())
            for field in _CHILD_FIELDS[type(node)]:
                value = getattr(node, field)
                for child in value[::-1] if type(value) is list else (value,):
                    if type(child) in _CHILD_FIELDS:
                        self.parents[child] = node
                        pending.append(child)
        self._places = dict(zip(self._nodes, count()))

    def _span(self, node: ast.AST) -> slice:
        last = node
        while children := _children(last):
            last = children[-1]
        return slice(self._places[node], self._places[last] + 1)

    def walk(self, *roots: ast.AST) -> list[ast.AST]:
        return [node for root in roots for node in self._nodes[self._span(root)]]

    def find(self, kind: type[Node], *roots: ast.AST) -> list[Node]:
        return [node for node in self.walk(*roots) if isinstance(node, kind)]

    def every(self, kind: type[Node]) -> list[Node]:
        return self._by_kind[kind]  # type: ignore[return-value]

    @cached_property
    def _by_kind(self) -> dict[type, list[ast.AST]]:
        kinds = defaultdict(list)
        for node in self._nodes:
            kinds[type(node)].append(node)
        return kinds

    def contains(self, outer: ast.AST, inner: ast.AST) -> bool:
        return outer is inner or outer in self.ancestors(inner)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def enclosing(self, node: ast.AST, kind: type[Node]) -> Node | None:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, kind)), None)

    def scope(self, node: ast.AST) -> ast.AST:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, Scope)), self.tree)

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(outer for outer in (node, *self.ancestors(node)) if isinstance(outer, ast.stmt))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """The list of statements that this one belongs to."""
        return next(block for block in blocks(self.parents[statement]) if statement in block)

    def following(self, statement: ast.stmt) -> list[ast.stmt]:
        block = self.block(statement)
        return block[block.index(statement) + 1 :]

    def names(self, *roots: ast.AST) -> set[str]:
        return {node.id for node in self.find(ast.Name, *roots)}

    def stored(self, *roots: ast.AST) -> set[str]:
        """The names and dotted names that are assigned or deleted."""
        named = (node for node in self.walk(*roots) if isinstance(node, ast.Name | ast.Attribute))
        return {dotted(node) for node in named if not isinstance(node.ctx, ast.Load)}

    def conditions(self, node: ast.AST) -> Iterator[ast.expr]:
        """The tests, within its scope, that decide whether this node is evaluated. Innermost first."""
        for outer in self.ancestors(node):
            if isinstance(outer, Function):
                return
            if isinstance(outer, ast.If | ast.IfExp | ast.While) and node is not outer.test:
                yield outer.test
            elif isinstance(outer, ast.BoolOp):
                yield from outer.values[: outer.values.index(node)]  # type: ignore[arg-type]
            elif isinstance(outer, Comprehension):
                yield from (test for clause in outer.generators for test in clause.ifs)
            node = outer

    def is_called(self, node: ast.AST) -> bool:
        parent = self.parents[node]
        return isinstance(parent, ast.Call) and parent.func is node

    def in_try(self, node: ast.AST) -> bool:
        return self.expects(node, "")

    def expects(self, node: ast.AST, errors: str) -> bool:
        """Whether a `try` here catches an error of a matching name, or a context like `raises` does."""
        for outer in self.ancestors(node):
            if isinstance(outer, Function):
                break
            if isinstance(outer, ast.Try) and node in outer.body:
                # Around a single statement, a broad handler is meant for that statement.
                broad = "|Exception" if len(outer.body) == 1 else ""
                caught = (text(handler.type) if handler.type else "Exception" for handler in outer.handlers)
                if any(re.search(errors + broad, names) for names in caught):
                    return True
            if isinstance(outer, ast.With):
                managers = " ".join(text(item.context_expr) for item in outer.items).lower()
                if "raises" in managers or "suppress" in managers:
                    return True
            node = outer
        return False

    def node_at(self, start: tuple[int, int], end: tuple[int, int]) -> ast.AST:
        """The innermost node around a span. Each end is a line, and a count of characters within it."""
        first, last = (
            (line, len("".join(self.source.lines[line - 1 : line])[:column].encode()))
            for line, column in (start, end)
        )
        found: ast.AST = self.tree
        pending: list[ast.AST] = [*reversed(self.tree.body)]
        while pending:
            node = pending.pop()
            # Before Python 3.12, each piece of an f-string has the position of the whole.
            if isinstance(node, _PLACED) and not isinstance(self.parents[node], ast.JoinedStr):
                begins, ends = (
                    (node.lineno, node.col_offset),
                    (node.end_lineno or 0, node.end_col_offset or 0),
                )
                if begins <= first and last <= ends:
                    found = node
                elif first > ends or not getattr(node, "decorator_list", None):
                    continue
            pending += reversed(_children(node))
        return found

    def replaced(self, node: ast.expr, replacement: str) -> str | None:
        """The node's line with the node replaced, or None if it takes several lines."""
        if node.lineno != node.end_lineno or self.enclosing(node, ast.JoinedStr):
            return None
        line = self.source.lines[node.lineno - 1].encode()
        return line[: node.col_offset].decode() + replacement + line[node.end_col_offset :].decode()


def _children(node: ast.AST) -> list[ast.AST]:
    values = (getattr(node, field) for field in reversed(_CHILD_FIELDS[type(node)]))
    listed = (each for value in values for each in (value if type(value) is list else (value,)))
    return [each for each in listed if type(each) in _CHILD_FIELDS]


@lru_cache(maxsize=128)
def module_of(source: Source) -> Module | None:
    tree = parse(source)
    return Module(source, tree) if tree else None


def blocks(node: ast.AST) -> list[list[ast.stmt]]:
    fields = (getattr(node, field, None) for field in ("body", "orelse", "finalbody"))
    return [block for block in fields if block and isinstance(block, list)]


def text(node: ast.AST) -> str:
    """The same for the same code, however it is laid out."""
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def quote(node: ast.AST) -> str:
    """Short enough for a message, and safe inside a code span."""
    code = text(node).partition("\n")[0].replace("`", "'")
    return code if len(code) <= QUOTE_LENGTH else f"{code[: QUOTE_LENGTH - 1]}…"


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def parameters(function: Function | ast.Lambda) -> dict[str, ast.expr | None]:
    """The named ones in order, each with its default."""
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    names = (argument.arg for argument in positional + arguments.kwonlyargs)
    return dict(zip(names, defaults + arguments.kw_defaults, strict=True))
