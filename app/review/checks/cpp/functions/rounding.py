"""Rounding up by one number and dividing by another."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import is_constant, last_name, operands, sides, uncast, words
from app.review.syntax.cpp_function import Function

RULE = Rule(
    "cpp.rounding-mismatch",
    Priority.P2,
    0.75,
    Phrase(
        "`{code}` rounds up by `{added}` but divides by `{divisor}`.",
        "`{code}` 按 `{added}` 向上取整，除数却是 `{divisor}`。",
    ),
    Phrase("Use the same number in both places.", "请在两处使用同一个数。"),
)


def find(function: Function) -> Iterator[Finding]:
    for node in function.node.find("binary_expression"):
        if node.operator != "/":
            continue
        dividend, divisor = sides(node)
        if (
            dividend.operator != "-"
            or sides(dividend)[1].code != "1"
            or len(terms := operands(sides(dividend)[0], "+")) != 2
        ):
            continue
        added, by = uncast(terms[1]), uncast(divisor)
        # Unrelated names are some other formula, such as a convolution's `(size + pad - 1) / stride`.
        one, other = words(last_name(added)), words(last_name(by))
        are_alike = (is_constant(added) and is_constant(by) and added.kind == by.kind) or (
            len(one) > 1 and one[-1:] == other[-1:] and len(one) == len(other)
        )
        if (
            are_alike
            and one != other
            and by.code not in (uncast(terms[0]).code, "2")
            and by.code not in added.code
        ):
            yield RULE.at(function.path, node.line, code=node.text, added=added.text, divisor=by.text)
