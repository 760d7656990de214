"""Which assignments can reach each read of a function's variables."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from app.review.syntax.python import Function, last_name
from app.review.syntax.python_tree import Comprehension, Jump, Module, Scope

# For each variable, the nodes that may have bound it last. Where some path has not bound it, the set also
# holds the `if`, loop, `try` or `match` that let it pass. None stands for code that is not reached.
State = dict[str, frozenset[ast.AST]] | None
Gap = ast.If | ast.For | ast.AsyncFor | ast.While | ast.Try | ast.TryStar | ast.Match

_NEVER_RETURNS = re.compile(r"_?(exit|quit|abort|fatal|fail|die|skip|skipTest|(re)?raise\w*|throw\w*)")


def leaves(statement: ast.stmt) -> bool:
    """Whether control never passes to the next statement."""
    match statement:
        case ast.Expr(ast.Call() as call):
            return bool(_NEVER_RETURNS.fullmatch(last_name(call))) or "parser.error" in ast.unparse(call.func)
        case ast.Assert(ast.Constant(value)):
            return not value
        case ast.If(_, body, [*_, last]):
            return leaves(body[-1]) and leaves(last)
        case ast.With(_, body):
            return leaves(body[-1])
    return isinstance(statement, Jump)


class Flow:
    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.reaching: dict[ast.Name, frozenset[ast.AST]] = {}
        # Variables that code elsewhere may read or write: in closures, or declared global.
        self.shared: set[str] = set()
        self.bindings: list[tuple[str, ast.AST]] = []
        self._exits: list[dict[type, list[State]]] = []
        arguments = module.find(ast.arg, function.args)
        self._block(function.body, {argument.arg: frozenset([argument]) for argument in arguments})

    @cached_property
    def readers(self) -> dict[ast.AST, list[ast.Name]]:
        readers = defaultdict(list)
        for read, origins in self.reaching.items():
            for origin in origins:
                readers[origin].append(read)
        return readers

    def only_value(self, read: ast.Name) -> ast.expr | None:
        """The expression that the variable holds here, if a single plain assignment decides that."""
        origins = self.reaching.get(read, ())
        if len(origins) == 1 and read.id not in self.shared:
            statement = self.module.parents[next(iter(origins))]
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                return statement.value
        return None

    def _block(self, body: Iterable[ast.stmt], state: State) -> State:
        state = None if state is None else dict(state)
        for statement in body:
            if state is not None:
                state = self._statement(statement, state)
        return state

    def _statement(self, node: ast.stmt, state: dict[str, frozenset[ast.AST]]) -> State:
        match node:
            case ast.If(test, body, orelse):
                self._visit(test, state)
                return _merge(node, self._block(body, state), self._block(orelse, state))
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, state)
            case ast.Try() | ast.TryStar():
                return self._try(node, state)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self._visit(item, state)
                return self._block(body, state)
            case ast.Match(subject, cases):
                self._visit(subject, state)
                for part in (part for case in cases for part in (case.pattern, case.guard) if part):
                    self._visit(part, state)
                return _merge(node, state, *(self._block(case.body, state) for case in cases))
            case ast.Break() | ast.Continue() if self._exits:
                self._exits[-1][type(node)].append(state)
        self._visit(node, state)
        return None if leaves(node) else state

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, state: dict[str, frozenset[ast.AST]]) -> State:
        if not isinstance(node, ast.While):
            self._visit(node.iter, state)
        exits: dict[type, list[State]] = defaultdict(list)
        self._exits.append(exits)
        # The second round sees what the first one assigned.
        for _ in range(2):
            inside = dict(state)
            self._visit(node.test if isinstance(node, ast.While) else node.target, inside)
            tested = inside if isinstance(node, ast.While) else state
            state = _merge(node, tested, self._block(node.body, inside), *exits[ast.Continue]) or {}
        self._exits.pop()
        endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant)
        return _merge(node, None if endless else self._block(node.orelse, state), *exits[ast.Break])

    def _try(self, node: ast.Try | ast.TryStar, state: dict[str, frozenset[ast.AST]]) -> State:
        def interrupted() -> State:
            """An exception may come after any of the assignments made so far."""
            result = dict(state)
            for name, origin in self.bindings[start:]:
                result[name] = result.get(name, frozenset([node])) | {origin}
            return result

        start = len(self.bindings)
        done = self._block(node.body, state)
        caught = interrupted() or {}
        ends = [self._block(node.orelse, done)]
        for handler in node.handlers:
            if handler.type:
                self._visit(handler.type, caught)
            bound = {handler.name: frozenset[ast.AST]([handler])} if handler.name else {}
            ends.append(self._block(handler.body, caught | bound))
        if node.finalbody:
            self._block(node.finalbody, interrupted())
        return self._block(node.finalbody, _merge(node, *ends))

    def _visit(self, node: ast.AST, state: dict[str, frozenset[ast.AST]]) -> None:
        children: Iterable[ast.AST] = ()
        match node:
            case ast.Name(_, ast.Store()):
                self._bind(node.id, node, state)
            case ast.Name():
                self._read(node, state)
            case ast.Constant() | ast.AnnAssign(value=None):
                pass
            case ast.Assign(targets, value):
                children = (value, *targets)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                children = (value, target)
            case ast.AugAssign(target, _, value):
                if isinstance(target, ast.Name):
                    self._read(target, state)
                children = (value, target)
            case ast.alias(name, alias):
                self._bind(alias or name.partition(".")[0], node, state)
            case ast.Global(names) | ast.Nonlocal(names):
                self.shared.update(names)
            case _ if isinstance(node, Scope):
                self.shared |= self.module.names(node)
                self._bind(getattr(node, "name", ""), node, state)
            case _ if isinstance(node, Comprehension):
                self._comprehension(node, state)
            case _:
                if isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
                    self._bind(node.name, node, state)
                children = ast.iter_child_nodes(node)
        for child in children:
            self._visit(child, state)

    def _comprehension(self, node: Comprehension, state: dict[str, frozenset[ast.AST]]) -> None:
        inside = dict(state)
        for clause in node.generators:
            for part in (clause.iter, clause.target, *clause.ifs):
                self._visit(part, inside)
        for part in (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,):
            self._visit(part, inside)
        self.shared |= {named.target.id for named in self.module.find(ast.NamedExpr, node)}

    def _read(self, node: ast.Name, state: dict[str, frozenset[ast.AST]]) -> None:
        self.reaching[node] = self.reaching.get(node, frozenset()) | state.get(node.id, frozenset())

    def _bind(self, name: str, node: ast.AST, state: dict[str, frozenset[ast.AST]]) -> None:
        state[name] = frozenset([node])
        self.bindings.append((name, node))


def _merge(gap: Gap, *states: State) -> State:
    reached = [state for state in states if state is not None]
    if not reached:
        return None
    merged, unbound = dict(reached[0]), frozenset[ast.AST]([gap])
    for state in reached[1:]:
        for name in merged.keys() | state.keys():
            if (one := merged.get(name, unbound)) is not (other := state.get(name, unbound)):
                merged[name] = one | other
    return merged


@lru_cache(maxsize=512)
def flow_of(module: Module, function: Function) -> Flow:
    return Flow(module, function)
