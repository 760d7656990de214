"""A value that is computed, stored in a local variable, and never read."""

import ast
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import PURE_FUNCTIONS, PURE_METHODS
from app.review.syntax.python import dotted, last_name
from app.review.syntax.python_flow import Flow, leaves
from app.review.syntax.python_tree import Comprehension, Module, is_none

LOST = Rule(
    "python.lost-update",
    Priority.P2,
    0.75,
    Phrase(
        "`{name}` is updated here, but no path reads the new value, so this step has no effect.",
        "此处更新了 `{name}`，但之后没有任何路径读取新值，这一步不起作用。",
    ),
    Phrase(
        "Check whether the result belongs in another variable, or later code should use this one.",
        "请确认结果是否应赋给其他变量，或后续代码是否应使用该变量。",
    ),
)
OVERWRITTEN = Rule(
    "python.overwritten-value",
    Priority.P2,
    0.7,
    Phrase(
        "The value that this branch gives `{name}` is never read: line {line} always replaces it.",
        "该分支赋给 `{name}` 的值从未被读取：第 {line} 行总会将其覆盖。",
    ),
    Phrase(
        "Move the later assignment into an `else`, or before the branch.",
        "请将后一处赋值移入 `else`，或移到分支之前。",
    ),
)
BYPASSED = Rule(
    "python.unused-result",
    Priority.P2,
    0.65,
    Phrase(
        "`{name}` is derived from `{source}` and never read, while line {line} goes on using `{source}`.",
        "`{name}` 由 `{source}` 计算得到却从未被读取，而第 {line} 行仍在使用 `{source}`。",
    ),
    Phrase("Use `{name}` there, or remove the assignment.", "请在该处改用 `{name}`，或删除这条赋值。"),
)


UNUSED = Rule(
    "python.unused-value",
    Priority.P3,
    0.55,
    Phrase(
        "`{value}` is computed and stored in `{name}`, which nothing reads afterwards.",
        "`{value}` 的结果存入了 `{name}`，之后却从未被读取。",
    ),
    Phrase("Use it where it was meant to be used, or remove it.", "请在本该使用的地方使用它，否则删除。"),
)
_QUALIFIERS = {
    "new",
    "real",
    "final",
    "actual",
    "clean",
    "safe",
    "valid",
    "flat",
    "full",
    "abs",
    "tmp",
    "copy",
}


@code_check("python.unused-values")
def unused_values(code: Code) -> Iterator[Finding]:
    if code.is_test:
        return
    for function in code.functions:
        if code.module.names(function) & {"locals", "vars", "eval", "exec"}:
            continue
        flow = code.flow(function)
        for name, target in flow.bindings:
            if not isinstance(target, ast.Name) or name.startswith("_") or name in flow.shared:
                continue
            statement = code.module.parents[target]
            if target in flow.readers or not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
                continue
            if not is_none(statement.value) and not code.module.in_try(statement):
                yield from _explain(code, flow, statement, target)


def _explain(code: Code, flow: Flow, statement: ast.Assign, target: ast.Name) -> Iterator[Finding]:
    """Many unread values are harmless leftovers. The first three shapes say that the value was wanted."""
    module, name, value = code.module, target.id, statement.value
    if later := _replaced_after_branch(module, statement, name):
        yield code.report(OVERWRITTEN, statement, name=name, line=later.lineno)
    elif name in module.names(value) and not _may_act(module, value):
        yield code.report(LOST, statement, name=name)
    elif read := _bypass(module, flow, statement, name):
        yield code.report(BYPASSED, statement, name=name, source=read.id, line=read.lineno)
    elif _is_a_computation(module, value, name) and "noqa" not in module.source.lines[statement.lineno - 1]:
        yield code.report(UNUSED, statement, name=name, value=value)


def _bypass(module: Module, flow: Flow, statement: ast.Assign, name: str) -> ast.Name | None:
    """A later read of the value that `name` was meant to replace."""
    for source in module.find(ast.Name, statement.value):
        if flow.reaching.get(source) and _is_variant(name, source.id):
            for read, origins in flow.reaching.items():
                if read.lineno > (statement.end_lineno or 0) and origins == flow.reaching[source]:
                    return read
    return None


def _is_a_computation(module: Module, value: ast.expr, name: str) -> bool:
    """More than a look-up or a starting value, and not a call made for what it does."""
    works = any(
        isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.Call | Comprehension)
        for node in module.walk(value)
    )
    # A name such as `discounted` says that the call was made for its result.
    is_for_result = name in module.names(value) or name.endswith("ed")
    return works and (is_for_result or not _may_act(module, value))


def _replaced_after_branch(module: Module, statement: ast.Assign, name: str) -> ast.stmt | None:
    branch = module.parents[statement]
    while isinstance(outer := module.parents[branch], ast.If) and outer.orelse == [branch]:
        branch = outer
    if isinstance(branch, ast.If) and not leaves(module.block(statement)[-1]):
        for later in module.following(branch)[:1]:
            if isinstance(later, ast.Assign) and dotted(later.targets[0]) == name:
                return later
    return None


def _may_act(module: Module, value: ast.expr) -> bool:
    """`x = update(x)` may be there for what the call does, which `x = x.reshape(...)` is not."""
    calls = (node for node in module.walk(value) if isinstance(node, ast.Call | ast.Await | ast.Yield))
    return any(
        not isinstance(call, ast.Call) or last_name(call) not in PURE_METHODS | PURE_FUNCTIONS
        for call in calls
    )


def _is_variant(name: str, source: str) -> bool:
    """Such as `new_path` or `path_clean`, of `path`."""
    extra = set(name.split("_")) - set(source.split("_"))
    return (
        source in name and bool(extra) and all(word in _QUALIFIERS or word.endswith("ed") for word in extra)
    )
