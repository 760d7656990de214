"""A value that is computed and then left aside, while something very like it is used in its place."""

import re
from collections.abc import Iterator
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    arguments,
    assignments,
    call_taking,
    callee,
    is_constant,
    last_name,
    words,
)
from app.review.syntax.cpp_function import Function, Variable
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import is_scalar, type_of

RULE = Rule(
    "cpp.unused-value",
    Priority.P2,
    0.7,
    Phrase(
        "`{name}` is never used, while the similar `{twin}` is used at line {line}.",
        "`{name}` 从未被使用，而名字相近的 `{twin}` 却在第 {line} 行被使用。",
    ),
    Phrase(
        "Use `{name}` where it was meant, or remove it.", "请在本应使用 `{name}` 的地方使用它，或将其删除。"
    ),
)
ARGUMENT = Rule(
    "cpp.repeated-argument",
    Priority.P2,
    0.75,
    Phrase(
        "`{name}` is passed to `{callee}` twice, and `{twin}` not at all.",
        "`{name}` 被传给 `{callee}` 两次，而 `{twin}` 一次也没有传入。",
    ),
    Phrase("Pass `{twin}` in place of one of them.", "请将其中一个改为 `{twin}`。"),
)

_KEEPS_WORKING = re.compile(r"(?i)guard|lock|scope|unused|ptr\b|holder|timer")


def find(function: Function) -> Iterator[Finding]:
    if not function.parsed or not function.definition.has_body:
        return
    for variable in function.variables:
        if (
            not variable.uses
            and not _KEEPS_WORKING.search(variable.declaration.text.partition("=")[0])
            and (use := _stand_in(function, variable))
        ):
            yield RULE.at(
                function.path,
                use.line if variable.is_parameter else variable.node.line,
                name=variable.name,
                twin=use.code,
                line=use.line,
            )
    for call in function.calls:
        yield from _repeated_argument(function, call)


def _stand_in(function: Function, unused: Variable) -> Node | None:
    """A use of the variable that this one was derived from, or a second use of its twin."""
    if not unused.is_parameter and not (
        unused.value and unused.is_automatic and not is_constant(unused.value)
    ):
        return None
    if function.is_conditional(unused.scope.start, unused.scope.end):
        return None
    name = words(unused.name)
    sources = {function.variable(each) for each in unused.value.find("identifier")} if unused.value else set()
    for other in function.variables:
        later = [
            use for use in other.uses if use.start > unused.declaration.end and unused.scope.contains(use)
        ]
        if other in sources and set(words(other.name)) < set(name) and _same_type(function, unused, other):
            if passed := [use for use in later if call_taking(use)]:
                return passed[0]
        elif _are_twins(unused, other) and (repeated := _same_place_twice(later, name)):
            return repeated
    return None


def _same_type(function: Function, one: Variable, other: Variable) -> bool:
    return one.type == other.type != "auto" or (
        one.type == "auto"
        and not is_scalar(type_of(function, one.node))
        and bool(_CONVERTED.intersection(words(one.name)))
    )


_CONVERTED = {
    "cast",
    "casted",
    "contiguous",
    "contig",
    "trans",
    "cp",
    "copy",
    "new",
    "broadcast",
    "expand",
    "reshape",
}


def _are_twins(one: Variable, other: Variable) -> bool:
    first, second = words(one.name), words(other.name)
    differences = sum(a != b for a, b in zip(first, second, strict=False))
    return (
        one.type == other.type
        and one.is_parameter == other.is_parameter
        and len(first) == len(second) > 1
        and differences == 1
    )


def _same_place_twice(uses: list[Node], meant: list[str]) -> Node | None:
    """A use whose statement assigns to a name with the unused variable's own distinguishing word."""
    for use in uses if len(uses) > 1 else ():
        statement = use.enclosing("declaration", "expression_statement")
        targets = (
            [words(last_name(target)) for target, value in assignments(statement) if value.contains(use)]
            if statement
            else []
        )
        (own,) = set(meant) - set(words(use.code)) or {""}
        if any(own in target and not set(words(use.code)) - set(meant) & set(target) for target in targets):
            return use
    return None


def _repeated_argument(function: Function, call: Node) -> Iterator[Finding]:
    given = arguments(call)
    for first, second in pairwise(given):
        variable = function.variable(first)
        if (
            not variable
            or not variable.is_parameter
            or function.variable(second) is not variable
            or variable not in function.parameters
        ):
            continue
        position = function.parameters.index(variable)
        for twin in function.parameters[position + 1 : position + 2]:
            wanted = (
                function.declarations.parameters_of(callee(call))
                if _are_twins(variable, twin) and twin.name not in call.code
                else ()
            )
            if any(re.search(rf"\b{variable.name}\b.*\b{twin.name}\b", each) for each in wanted):
                yield ARGUMENT.at(
                    function.path, second.line, name=variable.name, callee=callee(call), twin=twin.name
                )
