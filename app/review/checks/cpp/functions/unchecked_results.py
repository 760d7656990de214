"""A result that goes unchecked here, although the file checks it at every other call."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import callee, is_macro, uncast, words
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import is_status, type_of
from app.review.triage import is_test

POINTER = Rule(
    "cpp.unchecked-pointer",
    Priority.P3,
    0.6,
    Phrase(
        "`{name}` comes from `{callee}` and is used without a null check, unlike at the other {count} "
        "calls in this file.",
        "`{name}` 来自 `{callee}`，未判空就被使用；而本文件中另外 {count} 处调用都做了判空。",
    ),
    Phrase("Check `{name}` before using it.", "请在使用 `{name}` 之前判空。"),
)
STATUS = Rule(
    "cpp.ignored-status",
    Priority.P2,
    0.65,
    Phrase(
        "`{callee}` returns `{type}` to report a failure, and this call ignores it.",
        "`{callee}` 通过返回的 `{type}` 报告失败，而此调用忽略了返回值。",
    ),
    Phrase("Check the result and pass a failure on.", "请检查返回值，并在失败时向上返回。"),
)

_MIN_CHECKED = 3
_VALIDATES = {"check", "validate", "verify"}


def find(function: Function) -> Iterator[Finding]:
    if not function.parsed or is_test(function.path):
        return
    for variable in function.variables:
        name = callee(uncast(variable.value)) if variable.value else ""
        first = variable.uses[0] if name and variable.uses else None
        if (
            first
            and first.user.operator == "->"
            and not any(_is_tested(use) for use in variable.uses)
            and (count := _checked_elsewhere(function, name))
        ):
            yield POINTER.at(function.path, variable.node.line, name=variable.name, callee=name, count=count)
    for call in function.calls:
        name = callee(call)
        if (
            call.parent
            and call.parent.kind == "expression_statement"
            and not is_macro(name)
            and _VALIDATES.intersection(words(name)[:1])
        ):
            type_ = type_of(function, call)
            if (type_ == "bool" or is_status(type_)) and type_ == function.returns and not function.is_c:
                yield STATUS.at(function.path, call.line, call.end_line, callee=name, type=type_)


def _is_tested(use: Node) -> bool:
    return use.user.operator != "->"


def _checked_elsewhere(function: Function, name: str) -> int:
    """How many other calls there are, if there are enough and the next statement checks each."""
    calls = re.findall(rf"(\w+)\s*=[^;=]*\b{name}\s*[(<][^;]*;([^;]*;)", function.unit.text)
    checked = sum(
        bool(
            re.search(rf"\b{result}\s*[!=]=\s*(?:nullptr|NULL)|!{result}\b|NULL\w*\([^;]*\b{result}\)", after)
        )
        for result, after in calls
    )
    return checked if checked >= max(_MIN_CHECKED, len(calls) - 1) else 0
