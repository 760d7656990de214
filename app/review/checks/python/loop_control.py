"""A loop that does not repeat as meant: it ends at once, never ends, or keeps only its last round."""

import ast
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, dotted
from app.review.syntax.python_flow import leaves
from app.review.syntax.python_tree import Module, text

ONE_ROUND = Rule(
    "python.loop-runs-once",
    Priority.P2,
    0.75,
    Phrase(
        "Every path through the loop over `{items}` leaves it, so only the first item is ever looked at.",
        "遍历 `{items}` 的循环在每条路径上都会退出，因此只会处理第一项。",
    ),
    Phrase("Move this exit after the loop.", "请将这处退出移到循环之后。"),
)
ENDLESS = Rule(
    "python.loop-never-ends",
    Priority.P1,
    0.8,
    Phrase(
        "Nothing in this loop changes `{test}` or leaves the loop, so once entered it never ends.",
        "循环体既不改变 `{test}`，也不跳出循环，一旦进入就不会结束。",
    ),
    Phrase("Update the variable that the condition tests.", "请在循环体中更新条件所依赖的变量。"),
)
LAST_ONLY = Rule(
    "python.last-round-wins",
    Priority.P2,
    0.65,
    Phrase(
        "`{name}` starts as `{initial}` and is replaced on every round without being read, so after the loop "
        "it reflects only the last item.",
        "`{name}` 初始为 `{initial}`，每一轮都被直接覆盖且未被读取，循环结束后只反映最后一项。",
    ),
    Phrase(
        "Accumulate it (`+=`, `or`, `append`), or stop at the match.",
        "请改为累积（`+=`、`or`、`append`），或在命中时跳出循环。",
    ),
)
MUTATED = Rule(
    "python.changed-while-iterating",
    Priority.P1,
    0.8,
    Phrase(
        "`{items}` loses entries while the loop is going over it: a list skips items, and a dict or set "
        "raises RuntimeError.",
        "遍历 `{items}` 的同时删除了其中的元素：列表会漏掉元素，字典和集合会抛出 RuntimeError。",
    ),
    Phrase("Loop over a copy, such as `list({items})`.", "请遍历副本，例如 `list({items})`。"),
)


@code_check("python.loop-control")
def loop_control(code: Code) -> Iterator[Finding]:
    for loop in code.each(ast.For):
        yield from _one_round(code, loop)
        yield from _last_only(code, loop)
        yield from _mutated(code, loop)
    for repeat in code.each(ast.While):
        if _never_ends(code, repeat):
            yield code.report(ENDLESS, repeat, test=repeat.test)


def _one_round(code: Code, loop: ast.For) -> Iterator[Finding]:
    # With no test inside, taking the first item is the point.
    if leaves(loop.body[-1]) and not code.module.find(ast.Continue, loop):
        last = loop.body[-1]
        tests = [branch for branch in loop.body if isinstance(branch, ast.If) and leaves(branch.body[-1])]
        if tests and not (isinstance(last, ast.Break) or code.module.find(ast.Break, last)):
            yield code.report(ONE_ROUND, last, items=loop.iter)


def _never_ends(code: Code, loop: ast.While) -> bool:
    module = code.module
    scope = module.scope(loop)
    if not isinstance(scope, Function) or not isinstance(loop.test, ast.Compare):
        return False
    if any(
        isinstance(node, ast.Call | ast.Attribute | ast.Subscript | ast.NamedExpr | ast.In)
        for node in module.walk(loop.test)
    ):
        return False
    flow = code.flow(scope)
    reads = module.find(ast.Name, loop.test)
    fixed = all(
        flow.reaching.get(read) and read.id not in flow.shared | module.stored(loop) for read in reads
    )
    ordered = all(isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for operator in loop.test.ops)
    exits = (
        node for node in module.walk(loop) if isinstance(node, ast.Break | ast.Return | ast.Raise | ast.Yield)
    )
    return fixed and ordered and not any(exits)


def _last_only(code: Code, loop: ast.For) -> Iterator[Finding]:
    module = code.module
    if not isinstance(scope := module.scope(loop), Function) or code.is_test:
        return
    if any(isinstance(node, ast.Break | ast.Return | ast.Continue) for node in module.walk(loop)):
        return
    flow = code.flow(scope)
    for statement in loop.body:
        match statement:
            case ast.Assign([ast.Name(name) as target], value) if module.names(value) & module.stored(loop):
                reads = flow.readers.get(target, [])
                if not reads or any(module.contains(loop, read) for read in reads):
                    continue
                for origin in flow.reaching[reads[0]] - {target}:
                    initial = module.parents[origin]
                    if isinstance(initial, ast.Assign) and text(initial.value) in (
                        "0",
                        "0.0",
                        "[]",
                        "{}",
                        "set()",
                        "True",
                        "False",
                    ):
                        yield code.report(LAST_ONLY, statement, name=name, initial=initial.value)


def _mutated(code: Code, loop: ast.For) -> Iterator[Finding]:
    module, items = code.module, loop.iter
    match items:
        case ast.Call(ast.Name("enumerate"), [inner, *_]) | ast.Call(
            ast.Attribute(inner, "items" | "keys" | "values")
        ):
            items = inner
    if not dotted(items) or dotted(items).startswith(".") or dotted(items) in module.stored(loop):
        return
    for node in module.walk(*loop.body):
        match node:
            case ast.Call(ast.Attribute(owner, "remove" | "pop" | "discard")) | ast.Subscript(
                owner, _, ast.Del()
            ):
                if text(owner) == text(items) and not _leaves_soon(module, node, loop):
                    yield code.report(MUTATED, node, items=items)


def _leaves_soon(module: Module, node: ast.AST, loop: ast.For) -> bool:
    holders = (outer for outer in module.ancestors(node) if isinstance(outer, ast.stmt) and outer is not loop)
    ends = (module.block(holder)[-1] for holder in holders if module.contains(loop, holder))
    return any(isinstance(end, ast.Break | ast.Return | ast.Raise) for end in ends)
