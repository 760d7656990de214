"""A condition that always comes out the same way."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    COMPARISONS,
    assignments,
    callee,
    chains,
    integer,
    is_constant,
    last_name,
    sides,
    words,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import is_unsigned, type_of

CONSTANT = Rule(
    "cpp.constant-condition",
    Priority.P1,
    0.9,
    Phrase(
        "`{condition}` is always {result}, whatever `{subject}` is.",
        "无论 `{subject}` 取何值，`{condition}` 的结果恒为 {result}。",
    ),
    Phrase(
        "Check whether `&&` and `||` were mixed up, or a comparison was left out or reversed.",
        "请检查是否混淆了 `&&` 与 `||`，或者漏写、写反了比较。",
    ),
)
UNSIGNED = Rule(
    "cpp.unsigned-below-zero",
    Priority.P2,
    0.8,
    Phrase(
        "`{subject}` has the unsigned type `{type}`, so `{condition}` can never detect a negative value.",
        "`{subject}` 是无符号类型 `{type}`，`{condition}` 永远无法发现负值。",
    ),
    Phrase("Use a signed type, or compare before subtracting.", "请改用有符号类型，或在相减之前先比较大小。"),
)

# Each call of such a function takes the next item.
_CONSUMES = re.compile(r"(?i)_?(?:f?getc|getchar|get$|read|next|pop|recv|consume|take)")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def find(function: Function) -> Iterator[Finding]:
    for chain, parts in chains(function.node, "&&", "||"):
        if subject := _settled_subject(chain.operator, parts):
            result = "true" if chain.operator == "||" else "false"
            yield CONSTANT.at(
                function.path,
                chain.line,
                chain.end_line,
                condition=chain.text,
                result=result,
                subject=subject,
            )
    for node in function.node.find("binary_expression"):
        if node.operator in ("<", ">=") and node.children[-1].code == "0":
            subject_node = node.children[0].bare
            if _may_go_negative(function, node) and is_unsigned(type_ := type_of(function, subject_node)):
                yield UNSIGNED.at(
                    function.path, node.line, subject=subject_node.text, type=type_, condition=node.text
                )


def _settled_subject(operator: str, parts: list[Node]) -> str | None:
    # `a || b` is always true when `!a && !b` is impossible, so both are judged as a conjunction.
    comparisons = [each for part in parts if (each := _comparison(part, negated=operator == "||"))]
    for (subject, *one), (same, *other) in combinations(comparisons[:40], 2):
        if subject == same and _exclude(one[0], one[1], other[0], other[1]):
            return subject
    for one_part, other_part in pairwise(parts):
        # `kind == A || B`
        if operator == "||" and one_part.operator == "==" and _same_family(sides(one_part)[1], other_part):
            return one_part.children[0].text
    return None


def _comparison(part: Node, negated: bool) -> tuple[str, str, str] | None:
    """As subject, operator and constant."""
    if part.kind != "binary_expression" or part.operator not in COMPARISONS:
        return None
    left, right = sides(part)
    operator = _OPPOSITE[part.operator] if negated else part.operator
    if is_constant(left):
        left, right, operator = right, left, _MIRRORED[operator]
    if (
        is_constant(left)
        or not (is_constant(right) or right.kind == "string_literal")
        or left.find("update_expression", "assignment_expression")
        or any(_CONSUMES.match(callee(call)) for call in left.find("call_expression"))
    ):
        return None
    return left.text, operator, right.code if (number := integer(right)) is None else str(number)


def _exclude(one: str, first: str, other: str, second: str) -> bool:
    if first == second:
        return _OPPOSITE[one] == other or {one, other} == {"<", ">"}
    if not (first.lstrip("-").isdigit() and second.lstrip("-").isdigit()):
        return one == other == "==" and not (first[0].isdigit() or second[0].isdigit())
    points = [int(bound) + step for bound in (first, second) for step in (-0.5, 0, 0.5)]
    return not any(_holds(point, one, int(first)) and _holds(point, other, int(second)) for point in points)


def _holds(value: float, operator: str, bound: int) -> bool:
    sign = "<" if value < bound else ">" if value > bound else "="
    return sign != "=" if operator == "!=" else sign in operator


def _same_family(compared: Node, alone: Node) -> bool:
    if integer(alone):
        return integer(compared) is not None
    return (
        is_constant(compared)
        and is_constant(alone)
        and words(last_name(compared))[:1] == words(last_name(alone))[:1] != []
    )


def _may_go_negative(function: Function, comparison: Node) -> bool:
    """`n < 0` on a plain unsigned is harmless. On a difference, a countdown or a result it is a fault."""
    subject, user = comparison.children[0].bare, comparison.user
    if subject.operator == "-" or (user.kind == "for_statement" and user.get("update") is not None):
        return True
    variable = function.variable(subject)
    values = [
        value.bare
        for target, value in assignments(function.node)
        if variable and function.variable(target) is variable
    ]
    return any(
        value.operator == "-"
        or (function.is_c and callee(value) and not is_unsigned(type_of(function, value)))
        for value in values
    )
