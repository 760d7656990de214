"""Statements that do not run when the layout says that they do."""

import re
from collections.abc import Iterator
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    JUMPS,
    LOOPS,
    callee,
    expression_of,
    is_macro,
    is_unevaluated,
    never_returns,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node

FALLS = Rule(
    "cpp.fallthrough",
    Priority.P2,
    0.7,
    Phrase(
        "`case {label}` runs on into the next case, while the other {count} cases of this switch leave it.",
        "`case {label}` 会继续执行下一个分支，而该 switch 的另外 {count} 个分支都会跳出。",
    ),
    Phrase("Add `break`, or mark the fall-through as meant.", "请补上 `break`，或注明此处是有意贯穿。"),
)
UNGUARDED = Rule(
    "cpp.misleading-layout",
    Priority.P2,
    0.8,
    Phrase(
        "`{code}` is laid out as if `{head}` governed it, but it runs regardless.",
        "从排版看 `{code}` 受 `{head}` 控制，实际上它总会执行。",
    ),
    Phrase(
        "Put braces around the intended body, and remove any stray semicolon.",
        "请用花括号括起本应受控的语句，并删除多余的分号。",
    ),
)
UNREACHABLE = Rule(
    "cpp.unreachable",
    Priority.P2,
    0.8,
    Phrase("`{code}` can never run: it follows `{jump}`.", "`{code}` 位于 `{jump}` 之后，永远不会执行。"),
    Phrase("Move it before the jump, or remove it.", "请把它移到跳转之前，或将其删除。"),
)
FROZEN = Rule(
    "cpp.static-from-argument",
    Priority.P2,
    0.75,
    Phrase(
        "The static `{name}` is computed from the argument `{parameter}` on the first call only. Later "
        "calls get that first value, whatever they pass.",
        "静态变量 `{name}` 只在首次调用时根据参数 `{parameter}` 计算一次，之后的调用无论传入什么，"
        "得到的都是第一次的值。",
    ),
    Phrase(
        "Remove `static`, or keep one value for each `{parameter}`.",
        "请去掉 `static`，或按 `{parameter}` 分别缓存。",
    ),
)


def find(function: Function) -> Iterator[Finding]:
    if not function.parsed:
        return
    for switch in function.node.find("switch_statement"):
        yield from _fallthrough(function, switch)
    for block in function.node.find("compound_statement", "case_statement"):
        for first, second in pairwise(block.children):
            if (
                function.is_conditional(first.start, second.start)
                if first.kind in (*JUMPS, "if_statement", *LOOPS)
                else True
            ):
                continue
            if (
                first.kind in JUMPS
                and second.kind == "expression_statement"
                and second.children
                and not never_returns(second)
                and second.children[0].kind != "identifier"
                and not is_macro(callee(second.children[0]))
            ):
                yield UNREACHABLE.at(function.path, second.line, code=second.text, jump=first.text)
            elif _seems_governed(function, first, second):
                head = function.unit.text[first.start : first.children[-1].start].strip()
                yield UNGUARDED.at(
                    function.path, second.line, code=second.text[:80], head=" ".join(head.split())
                )
    for variable in function.variables:
        if (
            variable.value
            and re.match(r"(?:const )?static ", variable.declaration.text)
            and variable.value.kind != "lambda_expression"
        ):
            used = [
                use
                for each in function.parameters
                for use in each.uses
                if variable.value.contains(use) and not is_unevaluated(use)
            ]
            if used and not variable.may_change:
                yield FROZEN.at(function.path, variable.node.line, name=variable.name, parameter=used[0].code)


def _leaves(statement: Node) -> bool:
    if statement.kind in ("compound_statement", "else_clause", "labeled_statement") and statement.children:
        return _leaves(statement.children[-1])
    return (
        statement.kind != "expression_statement"
        or never_returns(statement)
        or is_macro(callee(expression_of(statement)))
        or not statement.children
    )


def _fallthrough(function: Function, switch: Node) -> Iterator[Finding]:
    cases = [each for each in switch["body"].children if each.kind == "case_statement"]
    working = [
        (case, after) for case, after in pairwise(cases) if case.get("value") and len(case.children) > 1
    ]
    falling = [(case, after) for case, after in working if not _leaves(case.children[-1])]
    if len(falling) == 1 and len(working) > 2:
        case, after = falling[0]
        excused = re.search(r"(?i)fall|no ?break", function.unit.source.text[case.start : after.start])
        if not excused and any(each.kind not in JUMPS for each in after.children[bool(after.get("value")) :]):
            yield FALLS.at(function.path, case.end_line, label=case.children[0].text, count=len(working) - 1)


def _seems_governed(function: Function, head: Node, following: Node) -> bool:
    if (
        head.kind not in ("if_statement", "for_statement", "while_statement")
        or (body := head.children[-1]).kind != "expression_statement"
    ):
        return False

    def column(node: Node) -> int:
        return len(
            function.unit.text[function.unit.text.rfind("\n", 0, node.start) + 1 : node.start].expandtabs()
        )

    if not body.children:
        return (
            head.kind == "if_statement"
            and function.written(body) == ";"
            and body.line == head["condition"].end_line
        )
    if following.line == body.end_line:
        return (
            following.kind == "expression_statement"
            and bool(following.children)
            and following.line == head.line
        )
    return body.line > head.line and column(following) == column(body) > column(head)
