"""The frame for a check that reads the syntax tree of one file."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

from app.domain.review import Finding
from app.review.check import Check, Rule, file_check
from app.review.checks._newly import counterparts, edited_lines
from app.review.checks.python._introduced import introduced
from app.review.context import ChangedFile
from app.review.syntax.python import Function
from app.review.syntax.python_flow import Flow, flow_of
from app.review.syntax.python_tree import Module, Node, blocks, module_of, quote
from app.review.triage import is_test


class Code:
    """One side of a changed file. Checks start from the functions and outer statements that were edited."""

    def __init__(self, module: Module, edits: Iterable[range]) -> None:
        self.module = module
        self.path = module.source.path
        self.is_test = is_test(self.path)
        self._lines = sorted(edited_lines(edits))
        # The lines of what was edited. For a class, only its heading.
        self.spans: list[range] = []
        self._kinds: dict[type, list[ast.AST]] = defaultdict(list)
        for node in self._edited(module.tree.body):
            self._kinds[type(node)].append(node)

    def touches(self, node: ast.stmt) -> bool:
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        index = bisect_left(self._lines, start)
        return index < len(self._lines) and self._lines[index] <= (node.end_lineno or start)

    def _edited(self, body: list[ast.stmt]) -> Iterator[ast.AST]:
        for node in body:
            if self.touches(node):
                if isinstance(node, ast.ClassDef):
                    self.spans.append(range(node.lineno, node.lineno + 1))
                    yield node
                    yield from self._edited(node.body)
                else:
                    self.spans.append(range(node.lineno, (node.end_lineno or node.lineno) + 1))
                    yield from self.module.walk(node)

    def each(self, kind: type[Node]) -> list[Node]:
        return self._kinds[kind]  # type: ignore[return-value]

    @cached_property
    def functions(self) -> list[Function]:
        return [*self.each(ast.FunctionDef), *self.each(ast.AsyncFunctionDef)]

    @cached_property
    def blocks(self) -> list[list[ast.stmt]]:
        owners = (
            nodes
            for kind, nodes in list(self._kinds.items())
            if issubclass(kind, ast.stmt | ast.ExceptHandler)
        )
        return [
            self.module.tree.body,
            *(block for nodes in owners for node in nodes for block in blocks(node)),
        ]

    def flow(self, function: Function) -> Flow:
        return flow_of(self.module, function)

    def value_of(self, node: ast.expr) -> ast.expr:
        """Sees through a local variable that can hold only one expression."""
        if isinstance(node, ast.Name) and isinstance(scope := self.module.scope(node), Function):
            return self.flow(scope).only_value(node) or node
        return node

    def report(
        self, rule: Rule, node: ast.expr | ast.stmt | ast.arg, /, fix: str | None = None, **values: object
    ) -> Finding:
        """Nodes among the values are quoted. `fix` is the code that should stand in place of `node`."""
        shown = {key: quote(value) if isinstance(value, ast.AST) else value for key, value in values.items()}
        suggestion = self.module.replaced(node, fix) if fix and isinstance(node, ast.expr) else None
        return rule.at(self.path, node.lineno, None, suggestion, **shown)


@lru_cache(maxsize=128)
def _code(module: Module, edits: tuple[range, ...]) -> Code:
    return Code(module, edits)


def new_code(file: ChangedFile) -> Code | None:
    module = module_of(file.new) if file.new and file.path.endswith(".py") else None
    return _code(module, tuple(hunk.new for hunk in file.diff.hunks)) if module else None


def old_code(file: ChangedFile, whole: bool = False) -> Code | None:
    if not file.old or not (module := module_of(file.old)):
        return None
    if whole:
        return _code(module, (range(1, len(file.old.lines) + 1),))
    new, hunks = new_code(file), file.diff.hunks
    return _code(module, (*(hunk.old for hunk in hunks), *counterparts(new.spans if new else (), hunks)))


def new_findings(file: ChangedFile, find: Callable[[Code], Iterable[Finding]]) -> list[Finding]:
    if not (new := new_code(file)) or not (found := list(find(new))):
        return []
    sources = {new.path: new.module.source}
    if old := old_code(file):
        return introduced(found, sources, find(old), {old.path: old.module.source})
    # Where the base did not parse, nothing tells what was there before.
    return [finding for finding in dict.fromkeys(found) if file.touches(finding.line)]


def code_check(name: str) -> Callable[[Callable[[Code], Iterable[Finding]]], Check]:
    """The function runs on both sides of the change, and what it finds in the base is subtracted."""
    return lambda find: file_check(name, "python")(lambda file: new_findings(file, find))
