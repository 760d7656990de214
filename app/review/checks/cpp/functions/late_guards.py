"""A division or an index that comes before the test that was to protect it."""

from collections.abc import Iterator
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import COMPARISONS, LOOPS, chains, guards, operands, sides, tested
from app.review.syntax.cpp_function import Function, Variable
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import bits, type_of

RULE = Rule(
    "cpp.guard-too-late",
    Priority.P2,
    0.75,
    Phrase(
        "`{use}` is evaluated before `{guard}` has ruled out the value that breaks it.",
        "`{use}` 在 `{guard}` 排除非法取值之前就已求值。",
    ),
    Phrase("Put the test first.", "请把这个判断放到前面。"),
)


def find(function: Function) -> Iterator[Finding]:
    divisions = [node for node in function.node.find("binary_expression") if node.operator in ("/", "%")]
    for condition, _ in guards(function.node) if divisions else ():
        zeros = {subject for subject, way in map(tested, operands(condition, "||")) if not way}
        statement = condition.enclosing("if_statement", "expression_statement")
        for division in divisions:
            divisor, before = sides(division)[1], division.enclosing("declaration", "expression_statement")
            variable = function.variable(divisor)
            if (
                divisor.code in zeros
                and variable
                and not variable.may_change
                and bits(type_of(function, divisor))
                and statement
                and before
                and statement in before.following()
                and _is_first_test(variable, division)
            ):
                yield RULE.at(function.path, division.line, use=division.text, guard=condition.text)
    for chain, parts in chains(function.node, "&&"):
        for first, second in pairwise(parts):
            index = (
                second.children[0].code
                if second.operator == "<" and second.kind == "binary_expression"
                else None
            )
            for use in first.find("subscript_expression") if index and chain.user.kind in LOOPS else ():
                if use.children[-1].code.strip("[]") == index and parts[0] is first:
                    yield RULE.at(function.path, use.line, use=use.text, guard=second.text)


def _is_first_test(variable: Variable, division: Node) -> bool:
    return not any(
        use.start < division.start
        and (
            use.user.operator in (*COMPARISONS, "!")
            or use.user.kind in ("if_statement", "conditional_expression")
        )
        for use in variable.uses
    )
