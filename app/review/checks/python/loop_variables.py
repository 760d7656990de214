"""A loop that uses the wrong variable, or one left over from an earlier loop."""

import ast
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import last_name
from app.review.syntax.python_flow import Flow
from app.review.syntax.python_tree import Module, text

STALE = Rule(
    "python.stale-loop-variable",
    Priority.P1,
    0.75,
    Phrase(
        "`{name}` is left over from the loop on line {line}, which has ended, so it is the same on every "
        "round of this loop over `{own}`.",
        "`{name}` 是第 {line} 行已结束的循环遗留的变量，在当前遍历 `{own}` 的循环中每一轮都相同。",
    ),
    Phrase("Use this loop's own variable.", "请改用当前循环自己的变量。"),
)
CLOBBERED = Rule(
    "python.clobbered-by-loop",
    Priority.P2,
    0.7,
    Phrase(
        "The loop on line {line} reuses the name `{name}`, so here it holds that loop's last item and not "
        "the value from line {original}.",
        "第 {line} 行的循环复用了变量名 `{name}`，此处读到的是该循环的最后一项，而非第 {original} 行的值。",
    ),
    Phrase("Give the inner loop's variable another name.", "请为内层循环变量换一个名字。"),
)
IGNORED = Rule(
    "python.wrong-loop-variable",
    Priority.P2,
    0.65,
    Phrase(
        "This loop never uses its variable `{name}`, and uses `{other}` on every round.",
        "该循环从未使用自己的变量 `{name}`，每一轮用的都是 `{other}`。",
    ),
    Phrase("Check whether `{name}` was meant.", "请确认此处是否应为 `{name}`。"),
)


@code_check("python.loop-variables")
def loop_variables(code: Code) -> Iterator[Finding]:
    for function in code.functions:
        flow = code.flow(function)
        for loop in code.module.find(ast.For, function):
            if code.module.scope(loop) is function:
                yield from _read_after_the_end(code, flow, loop)
    for loop in code.each(ast.For):
        yield from _ignored(code, loop.target, loop.iter, loop.body)
    comprehensions: list[ast.ListComp | ast.GeneratorExp] = [
        *code.each(ast.ListComp),
        *code.each(ast.GeneratorExp),
    ]
    for node in comprehensions:
        if len(node.generators) == 1:
            clause = node.generators[0]
            yield from _ignored(code, clause.target, clause.iter, [node.elt, *clause.ifs])


def _read_after_the_end(code: Code, flow: Flow, loop: ast.For) -> Iterator[Finding]:
    module = code.module
    # A loop that can break is a search, and its variable is the answer.
    if module.find(ast.Break, loop):
        return
    for target in module.find(ast.Name, loop.target):
        reads = (read for read in flow.readers.get(target, ()) if read.lineno > (loop.end_lineno or 0))
        for read in reads:
            if isinstance(module.statement(read), ast.Delete):
                continue
            others = [
                origin
                for origin in flow.reaching[read]
                if isinstance(origin, ast.Name | ast.arg) and not module.contains(loop, origin)
            ]
            current = _loop_around(module, read)
            if wanted := [origin for origin in others if _is_still_wanted(module, origin, read)]:
                original = min(origin.lineno for origin in wanted)
                yield code.report(CLOBBERED, read, name=read.id, line=loop.lineno, original=original)
                break
            if (
                current
                and not module.contains(current, loop)
                and all(_is_loop_variable(module, x) for x in others)
            ):
                yield code.report(STALE, read, name=read.id, line=loop.lineno, own=current.target)
                break


def _loop_around(module: Module, read: ast.Name) -> ast.For | None:
    loop = module.enclosing(read, ast.For)
    return loop if loop and not module.contains(loop.iter, read) else None


def _is_loop_variable(module: Module, origin: ast.AST) -> bool:
    return isinstance(module.statement(origin), ast.For)


def _is_still_wanted(module: Module, origin: ast.AST, read: ast.Name) -> bool:
    """A parameter, or the variable of a loop that is still running."""
    loop = module.statement(origin)
    return isinstance(origin, ast.arg) or (isinstance(loop, ast.For) and module.contains(loop, read))


def _ignored(code: Code, target: ast.expr, items: ast.expr, body: Sequence[ast.AST]) -> Iterator[Finding]:
    module = code.module
    if not isinstance(target, ast.Name) or target.id.startswith("_") or target.id in module.names(*body):
        return
    if last_name(items) != "range":
        # The whole collection stands where one item belongs.
        for call in module.find(ast.Call, *body):
            if last_name(call) not in ("len", "product", "zip") and any(
                text(argument) == text(items) for argument in call.args
            ):
                yield code.report(IGNORED, call, name=target.id, other=items)
                return
    elif isinstance(items, ast.Call) and items.args:
        measured = {
            text(call.args[0])
            for call in module.find(ast.Call, items)
            if last_name(call) == "len" and call.args
        }
        changed = module.stored(*body)
        for item in module.find(ast.Subscript, *body):
            if text(item.value) in measured and not module.names(item.slice) & changed:
                yield code.report(IGNORED, item, name=target.id, other=item)
                return
