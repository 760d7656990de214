"""One of a pair of variables takes its value from the other's source."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.cpp._twins import respelled, swapped_word
from app.review.syntax.cpp_expressions import assignments, is_constant, last_name, words
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node

RULE = Rule(
    "cpp.crossed-names",
    Priority.P2,
    0.7,
    Phrase(
        "`{target}` is given the same `{value}` as `{twin}` at line {line}, although `{meant}` exists.",
        "`{target}` 与第 {line} 行的 `{twin}` 取了同样的值 `{value}`，而 `{meant}` 是存在的。",
    ),
    Phrase("Use `{meant}` for `{target}`.", "请让 `{target}` 改用 `{meant}`。"),
)


def find(function: Function) -> Iterator[Finding]:
    first: dict[str, tuple[Node, Node]] = {}
    for target, value in assignments(function.node):
        if not last_name(target) or is_constant(value):
            continue
        twin = first.setdefault(value.code, (target, value))[0]
        if not (swap := swapped_word(last_name(twin), last_name(target))):
            continue
        names = [node.code for node in value.find("identifier", "field_identifier")]
        # The shared value is named after one of the two, so it is the other that is wrong.
        for right, wrong, (old, new) in ((twin, target, swap), (target, twin, swap[::-1])):
            named = [name for name in names if old in words(name) and len(words(name)) > 1]
            meant = (
                respelled(named[0], old, new)
                if named and not any(new in words(name) for name in names)
                else ""
            )
            if meant and meant != last_name(wrong) and _is_available(function, meant, wrong):
                yield RULE.at(
                    function.path,
                    wrong.line,
                    target=wrong.text,
                    value=value.text,
                    twin=right.text,
                    line=right.line,
                    meant=meant,
                )


def _is_available(function: Function, name: str, target: Node) -> bool:
    """It exists, and the function does not already pair it with the target in some other case."""
    if any(each.code == target.code and name in value.code for each, value in assignments(function.node)):
        return False
    if any(each.name == name for each in function.variables):
        return any(each.name == name and each.node.end < target.start for each in function.variables)
    return re.search(rf"\b{name}\b", function.unit.text) is not None
