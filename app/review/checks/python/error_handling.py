"""Error handling that misses the error it was written for."""

import ast
import builtins
from collections.abc import Iterator
from itertools import combinations

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, decorators, dotted
from app.review.syntax.python_tree import Module, text

SHADOWED = Rule(
    "python.unreachable-handler",
    Priority.P2,
    0.9,
    Phrase(
        "This handler never runs: `{broad}` on line {line} has already caught `{narrow}`.",
        "该异常分支永远不会执行：第 {line} 行的 `{broad}` 已经捕获了 `{narrow}`。",
    ),
    Phrase("Put the narrower handler first.", "请把范围更小的异常分支放在前面。"),
)
NOT_RESTORED = Rule(
    "python.not-restored-on-error",
    Priority.P3,
    0.7,
    Phrase(
        "If the `with` block raises, line {line} never runs, and `{target}` keeps its temporary value.",
        "若 `with` 代码块抛出异常，第 {line} 行不会执行，`{target}` 将一直保持临时值。",
    ),
    Phrase(
        "Put the `yield` in `try`, and restore the value in `finally`.",
        "请将 `yield` 放入 `try`，并在 `finally` 中恢复原值。",
    ),
)


@code_check("python.error-handling")
def error_handling(code: Code) -> Iterator[Finding]:
    for attempt in code.each(ast.Try):
        caught = [handler.type for handler in attempt.handlers if handler.type]
        for broad, narrow in combinations(caught, 2):
            if _covers(dotted(broad), dotted(narrow)):
                yield code.report(SHADOWED, narrow, broad=broad, narrow=narrow, line=broad.lineno)
    for function in code.functions:
        if not code.is_test and decorators(function) & {"contextmanager", "asynccontextmanager"}:
            yield from _not_restored(code, function)


def _covers(broad: str, narrow: str) -> bool:
    parent, child = getattr(builtins, broad, None), getattr(builtins, narrow, None)
    if isinstance(parent, type) and isinstance(child, type):
        return parent is not child and issubclass(child, parent)
    return broad == "Exception" and narrow.endswith("Error") and "Cancelled" not in narrow


def _not_restored(code: Code, function: Function) -> Iterator[Finding]:
    for index, statement in enumerate(function.body):
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Yield):
            changed = _targets(code.module, function.body[:index])
            for target, line in _targets(code.module, function.body[index + 1 :]).items():
                if target in changed:
                    yield code.report(NOT_RESTORED, statement, target=target, line=line)
                    return


def _targets(module: Module, body: list[ast.stmt]) -> dict[str, int]:
    targets = (target for node in module.find(ast.Assign, *body) for target in node.targets)
    return {
        text(target): target.lineno for target in targets if isinstance(target, ast.Attribute | ast.Subscript)
    }
