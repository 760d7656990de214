"""An operator that is not the one that was meant, or that binds otherwise than it reads."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    COMPARISONS,
    arguments,
    call_taking,
    callee,
    is_assertion,
    is_constant,
    is_macro,
    last_name,
    sides,
    words,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import type_of

PRECEDENCE = Rule(
    "cpp.precedence",
    Priority.P1,
    0.85,
    Phrase("`{written}` is evaluated as `{meaning}`.", "`{written}` 实际按 `{meaning}` 求值。"),
    Phrase(
        "Add parentheses, or split the expression, so that it tests what was meant.",
        "请加上括号或拆开表达式，使其符合本意。",
    ),
)
WRONG = Rule(
    "cpp.wrong-operator",
    Priority.P1,
    0.8,
    Phrase(
        "`{written}` uses `{used}` where `{meant}` seems to be meant.",
        "`{written}` 使用了 `{used}`，本意应是 `{meant}`。",
    ),
    Phrase("Write `{meant}`.", "请改为 `{meant}`。"),
)

_ORDERINGS = ("<", "<=", ">", ">=")


def find(function: Function) -> Iterator[Finding]:
    for node in function.node.find("binary_expression", "assignment_expression") if function.parsed else ():
        if meaning := _surprising_meaning(function, node):
            yield PRECEDENCE.at(function.path, node.line, node.end_line, written=node.text, meaning=meaning)
        elif meant := _meant_operator(function, node):
            left, right = map(function.written, (node.children[0], node.children[-1]))
            fixed = function.with_replacement(node, f"{left} {meant} {right}")
            yield WRONG.at(
                function.path,
                node.line,
                node.end_line,
                fixed,
                written=node.text,
                used=node.operator,
                meant=meant,
            )


def _surprising_meaning(function: Function, node: Node) -> str | None:
    left, right, operator = node.children[0], node.children[-1], node.operator
    groups_left, groups_right = (
        f"({left.text}) {operator} {right.text}",
        f"{left.text} {operator} ({right.text})",
    )
    if operator == "&" and left.operator == "!" and is_constant(right):
        return groups_left
    if (
        operator in ("&", "|")
        and right.operator in ("==", "!=")
        and left.bare.operator not in (*COMPARISONS, "!", "&", "|")
        and is_constant(right.children[0])
    ):
        return groups_right
    if (
        operator in _ORDERINGS
        and left.operator[:1] == operator[0]
        and left.operator in _ORDERINGS
        and left.kind == "binary_expression"
    ):
        return groups_left
    if (
        operator == "="
        and _is_condition(node)
        and right.operator in COMPARISONS
        and callee(right.children[0])
    ):
        return groups_right if type_of(function, left) != "bool" else None
    return None


def _meant_operator(function: Function, node: Node) -> str | None:
    left, right = sides(node)
    if (
        node.operator == "="
        and is_constant(right)
        and _is_condition(node)
        and (
            node.parent is node.user
            or (node.parent and node.parent.kind == "condition_clause")
            or _is_bare_c_condition(function, node)
        )
    ):
        return "=="
    if (
        node.operator == "&&"
        and right.kind == "identifier"
        and is_macro(right.code)
        and words(last_name(left))[-1:] in (["flags"], ["mask"])
    ):
        return "&"
    if (
        node.operator == "=="
        and node.user.kind == "expression_statement"
        and not node.user.enclosing("parenthesized_expression")
    ):
        return "="
    return None


def _is_bare_c_condition(function: Function, node: Node) -> bool:
    """Doubled parentheses say that the assignment is meant."""
    return function.is_c and node.parent is not None and node.parent.parent is node.user


def _is_condition(node: Node) -> bool:
    user, call = node.user, call_taking(node)
    if call:
        return is_assertion(call) and arguments(call)[0].bare is node
    return user.kind in ("if_statement", "while_statement") or user.operator in ("&&", "||")
