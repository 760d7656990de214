"""A local variable that is read on a path which never assigned it."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import LOG_METHODS
from app.review.syntax.python import last_name
from app.review.syntax.python_flow import Flow, Gap, leaves
from app.review.syntax.python_tree import Loop, Module, text

BRANCH = Rule(
    "python.unbound-variable",
    Priority.P2,
    0.7,
    Phrase(
        "`{name}` is assigned on only one side of `if {test}` (line {line}). On the other, reading it here "
        "raises UnboundLocalError.",
        "`{name}` 只在 `if {test}`（第 {line} 行）的一个分支中赋值；走另一分支时，此处读取会抛出 "
        "UnboundLocalError。",
    ),
    Phrase("Give it a value on every path.", "请在所有路径上为其赋值。"),
)
NEVER = Rule(
    "python.assigned-on-another-path",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` is assigned only on paths that do not lead here, so this raises UnboundLocalError.",
        "`{name}` 只在到不了此处的路径上赋值，这里会抛出 UnboundLocalError。",
    ),
    Phrase(
        "Assign it on this path too, or use this path's own variable.",
        "请在这条路径上也为其赋值，或改用本路径的变量。",
    ),
)
HANDLER = Rule(
    "python.unbound-after-failure",
    Priority.P2,
    0.7,
    Phrase(
        "If the `try` on line {line} fails before `{name}` is assigned, reading it here raises "
        "UnboundLocalError.",
        "若第 {line} 行的 `try` 在 `{name}` 赋值前失败，此处读取会抛出 UnboundLocalError。",
    ),
    Phrase(
        "Assign it before the `try`, or leave from the handler.",
        "请在 `try` 之前赋值，或在异常分支中直接退出。",
    ),
)


@code_check("python.unbound")
def unbound(code: Code) -> Iterator[Finding]:
    if code.is_test:
        return
    for function in code.functions:
        flow = code.flow(function)
        seen = set(flow.shared)
        for read, origins in flow.reaching.items():
            if not origins and read.id not in seen and _assigned_above(flow, read):
                seen.add(read.id)
                yield code.report(NEVER, read, name=read.id)
            gaps = sorted(
                (origin for origin in origins if isinstance(origin, Gap)), key=lambda gap: gap.lineno
            )
            if not gaps or read.id in seen or code.module.in_try(read):
                continue
            assignments = [origin for origin in origins if not isinstance(origin, Gap)]
            if _may_be_guarded(code.module, read, assignments):
                continue
            seen.add(read.id)
            # Whether a loop runs at all, or a chain of cases is complete, depends on the data.
            if len(gaps) == 1 and isinstance(gap := gaps[0], ast.If) and not _ends_a_chain(code.module, gap):
                yield code.report(BRANCH, read, name=read.id, test=gap.test, line=gap.lineno)
            elif len(gaps) == 1 and isinstance(gap, ast.Try) and _carries_on(gap):
                yield code.report(HANDLER, read, name=read.id, line=gap.lineno)


def _assigned_above(flow: Flow, read: ast.Name) -> bool:
    """With no assignment above it at all, Ruff reports the name as undefined."""
    targets = (node for name, node in flow.bindings if name == read.id and isinstance(node, ast.Name))
    above = (node for node in targets if node.lineno < flow.module.statement(read).lineno)
    return any(not flow.module.enclosing(node, ast.comprehension) for node in above)


def _ends_a_chain(module: Module, branch: ast.If) -> bool:
    outer = module.parents[branch]
    return not branch.orelse and isinstance(outer, ast.If) and outer.orelse == [branch]


def _carries_on(attempt: ast.Try) -> bool:
    """A handler that ends by calling anything but a logger may never come back."""
    ends = (handler.body[-1] for handler in attempt.handlers)
    calls = [end.value for end in ends if isinstance(end, ast.Expr) and isinstance(end.value, ast.Call)]
    return all(last_name(call) in LOG_METHODS | {"print"} for call in calls)


def _may_be_guarded(module: Module, read: ast.Name, assignments: list[ast.AST]) -> bool:
    """Whether anything suggests that the read happens only when an assignment did."""
    shared = set(module.conditions(read))
    causes = [test for node in assignments for test in module.conditions(node) if test not in shared]
    loops = [outer for outer in module.ancestors(read) if isinstance(outer, Loop)]
    if any(module.contains(loop, node) for loop in loops for node in assignments):
        return True
    guards = [test for test in shared if not all(test in module.conditions(node) for node in assignments)]
    if guards:
        return True
    # An earlier exit may have dealt with the other case.
    subjects = module.names(*causes) - {"self"} | {node.attr for node in module.find(ast.Attribute, *causes)}
    subjects |= {
        name for node in assignments for name in module.stored(*module.block(module.statement(node)))
    }
    exits = (
        node.test
        for node in module.walk(module.scope(read))
        if (isinstance(node, ast.Assert) or (isinstance(node, ast.If) and leaves(node.body[-1])))
        and node.lineno < read.lineno
        and node.test not in causes
    )
    return any(subjects & set(re.findall(r"\w+", text(test))) for test in exits)
