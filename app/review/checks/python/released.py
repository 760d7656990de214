"""A resource that is used after it was closed, or an iterator that is used after it ran out."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import last_name
from app.review.syntax.python_flow import leaves
from app.review.syntax.python_tree import Module

CLOSED = Rule(
    "python.use-after-release",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` is used here, but line {line} has already released it.",
        "此处使用了 `{name}`，但它已在第 {line} 行被释放。",
    ),
    Phrase("Move this use before the release.", "请将这处使用移到释放之前。"),
)
EXHAUSTED = Rule(
    "python.exhausted-iterator",
    Priority.P1,
    0.8,
    Phrase(
        "`{name}` is an iterator (line {line}) and yields its items only once. The second time that it "
        "is gone through, it is empty.",
        "`{name}` 是迭代器（第 {line} 行），只能遍历一次；再次遍历时已经为空。",
    ),
    Phrase("Store it as a list.", "请先将其转为列表。"),
)
_OPENERS = {
    "open",
    "fdopen",
    "ZipFile",
    "NamedTemporaryFile",
    "TemporaryFile",
    "socket",
    "ThreadPoolExecutor",
    "ProcessPoolExecutor",
    "Pool",
}
_NEED_IT_OPEN = re.compile(
    r"read\w*|write\w*|seek|tell|flush|fileno|execute\w*|commit|send\w*|recv\w*|submit|apply_async|dump|load|extract\w*"
)
_CONSUMERS = {"list", "tuple", "set", "dict", "sorted", "sum", "max", "min", "join", "extend"}


@code_check("python.released")
def released(code: Code) -> Iterator[Finding]:
    for function in code.functions:
        flow = code.flow(function)
        for _, target in flow.bindings:
            if isinstance(target, ast.Name) and (reads := flow.readers.get(target)):
                reads = [
                    read for read in reads if len(flow.reaching[read]) == 1 and not code.module.in_try(read)
                ]
                yield from _after_with(code, target, reads)
                yield from _after_close(code, reads)
                yield from _exhausted(code, target, reads)


def _needs_it_open(module: Module, read: ast.Name) -> bool:
    parent = module.parents[read]
    return isinstance(parent, ast.For | ast.comprehension) or bool(_NEED_IT_OPEN.fullmatch(last_name(parent)))


def _after_with(code: Code, target: ast.Name, reads: list[ast.Name]) -> Iterator[Finding]:
    module = code.module
    if not isinstance(item := module.parents[target], ast.withitem):
        return
    block, opener = module.statement(item), last_name(item.context_expr)
    for read in reads:
        if not module.contains(block, read):
            folder_is_gone = opener == "TemporaryDirectory" and not code.is_test
            if folder_is_gone or (opener in _OPENERS and _needs_it_open(module, read)):
                yield code.report(CLOSED, read, name=read.id, line=block.end_lineno)
                return


def _after_close(code: Code, reads: list[ast.Name]) -> Iterator[Finding]:
    module = code.module
    for closing in reads:
        statement = module.statement(closing)
        if (
            isinstance(statement, ast.Expr)
            and last_name(module.parents[closing]) == "close"
            and not code.is_test
        ):
            later = module.following(statement)
            for read in reads:
                if any(module.contains(after, read) for after in later):
                    if _needs_it_open(module, read):
                        yield code.report(CLOSED, read, name=read.id, line=statement.lineno)
                    # Any other use may open it again.
                    break


def _exhausted(code: Code, target: ast.Name, reads: list[ast.Name]) -> Iterator[Finding]:
    module = code.module
    match creation := module.parents[target]:
        case ast.Assign(
            _, ast.GeneratorExp() | ast.Call(ast.Name("map" | "filter" | "zip" | "enumerate" | "reversed"))
        ):
            drains = [read for read in reads if _drains(module, read)]
        case _:
            return
    for read in drains:
        loops = (
            outer
            for outer in module.ancestors(read)
            if isinstance(outer, ast.For) and not module.contains(outer.iter, read)
        )
        repeated = any(not module.contains(loop, creation) for loop in loops)
        earlier = (
            other for other in drains if other.lineno < read.lineno and not leaves(module.statement(other))
        )
        if repeated or any(_precedes(module, other, read) for other in earlier):
            yield code.report(EXHAUSTED, read, name=read.id, line=creation.lineno)
            return


def _precedes(module: Module, first: ast.Name, second: ast.Name) -> bool:
    return any(module.contains(after, second) for after in module.following(module.statement(first)))


def _drains(module: Module, read: ast.Name) -> bool:
    parent = module.parents[read]
    if isinstance(parent, ast.For):
        return not module.find(ast.Break, parent)
    if isinstance(parent, ast.comprehension):
        return not isinstance(module.parents[parent], ast.GeneratorExp)
    return isinstance(parent, ast.Call) and last_name(parent) in _CONSUMERS
