"""Two arguments that each bear the name of the other's parameter."""

import re
from collections.abc import Iterator
from itertools import combinations

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import arguments, callee, is_macro, last_name, words
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node

RULE = Rule(
    "cpp.swapped-arguments",
    Priority.P2,
    0.75,
    Phrase(
        "`{callee}` takes `{first}` before `{second}`, but this call passes `{one}` and `{other}` in "
        "their places.",
        "`{callee}` 的形参顺序是先 `{first}` 后 `{second}`，而此调用在这两个位置上传入的是 `{one}` 和 "
        "`{other}`。",
    ),
    Phrase("Swap the two arguments.", "请交换这两个实参。"),
)

_MIN_NAME = 3


def find(function: Function) -> Iterator[Finding]:
    for call in function.calls:
        name, given = callee(call), arguments(call)
        passed = [_key(last_name(each)) for each in given]
        if (
            not name
            or is_macro(name)
            or name == function.definition.short_name
            or sum(len(each) >= _MIN_NAME for each in passed) < 2
        ):
            continue
        declared = function.declarations.parameters_of(name)
        orders = {
            tuple(re.findall(r"(\w+)\s*(?:=[^,]*|\[\w*\])?(?:,|$)", re.sub(r"<[^<>]*>", "", each)))
            for each in declared
        }
        if len(orders) != 1 or len(parameters := orders.pop()) != len(given):
            continue
        wanted = [_key(each) for each in parameters]
        for i, j in combinations(range(len(given)), 2):
            is_crossed = (
                passed[i] == wanted[j] != wanted[i] == passed[j]
                and min(len(passed[i]), len(passed[j])) >= _MIN_NAME
            )
            if is_crossed and not _is_deliberate(function, call):
                yield RULE.at(
                    function.path,
                    call.line,
                    call.end_line,
                    callee=name,
                    first=parameters[i],
                    second=parameters[j],
                    one=given[i].text,
                    other=given[j].text,
                )


def _key(name: str) -> str:
    return "".join(words(name))


def _is_deliberate(function: Function, call: Node) -> bool:
    """A function that calls it both ways round means to."""
    mine = [each.code for each in arguments(call)]
    others = (
        [each.code for each in arguments(other)] for other in function.calls if callee(other) == callee(call)
    )
    return any(
        theirs != mine and len(set(theirs) ^ set(mine)) <= len(mine) // 2 for theirs in others
    ) or bool(re.search(r"(?i)swap|revers|transpos", function.node.text))
