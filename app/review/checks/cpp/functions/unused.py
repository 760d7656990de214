"""A value that is computed and then left aside, while something very like it is used in its place."""

import re
from collections.abc import Iterator
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.cpp._twins import swapped_word
from app.review.syntax.cpp_expressions import (
    arguments,
    assignments,
    call_taking,
    callee,
    is_constant,
    last_name,
    receiver,
    uncast,
    words,
)
from app.review.syntax.cpp_function import Function, Variable
from app.review.syntax.cpp_tree import Node
from app.review.triage import is_test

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

COMPUTED = Rule(
    "cpp.unused-computation",
    Priority.P3,
    0.6,
    Phrase(
        "`{name}` is computed as `{value}` and then never used. Either it is left over, or the code that "
        "should use it uses something else.",
        "`{name}` 由 `{value}` 计算得到，之后却从未被使用：要么是多余的代码，"
        "要么是本该用它的地方用了别的值。",
    ),
    Phrase(
        "Use `{name}` where it was meant, or remove it.", "请在本应使用 `{name}` 的地方使用它，或将其删除。"
    ),
)

_KEEPS_WORKING = re.compile(r"(?i)guard|\block|scope|unused|holder|timer")
_CONVERTED = re.compile(r"cast(?:ed)?|contig(?:uous)?|trans|cp|copy|broadcast|expand|reshape|real|actual")


def find(function: Function) -> Iterator[Finding]:
    if not function.parsed or not function.definition.has_body:
        return
    for variable in function.variables:
        if variable.uses or not _should_be_used(function, variable):
            continue
        if use := _stand_in(function, variable):
            line = use.line if variable.is_parameter else variable.node.line
            yield RULE.at(function.path, line, name=variable.name, twin=use.code, line=use.line)
        elif variable.value and _is_computed(function, uncast(variable.value)) and not variable.is_parameter:
            yield COMPUTED.at(
                function.path, variable.node.line, name=variable.name, value=variable.value.text
            )
    for call in function.calls:
        yield from _repeated_argument(function, call)


def _should_be_used(function: Function, variable: Variable) -> bool:
    """Not a constant, nor a guard object, nor what a macro or a conditional line may use."""
    has_value = variable.is_automatic and variable.value is not None and not is_constant(variable.value)
    return (
        (has_value or variable.is_parameter)
        and not is_test(function.path)
        and not _KEEPS_WORKING.search(variable.declaration.text.partition("=")[0])
        and not (variable.is_parameter and function.is_conditional(variable.scope.start, variable.scope.end))
        and (variable.is_parameter or not function.declarations.is_in_macro(variable.name))
    )


def _is_computed(function: Function, value: Node) -> bool:
    """Worked out from the function's own variables, and not merely fetched."""
    inputs = {function.variable(each) for each in value.find("identifier")} - {None}
    if value.kind in ("binary_expression", "conditional_expression"):
        return bool(inputs)
    given = arguments(value) if callee(value) else []
    worked_out = any(each.kind == "binary_expression" for each in given)
    return bool(given) and ((bool(inputs) and worked_out) or (len(inputs) > 1 and not receiver(value)))


def _stand_in(function: Function, unused: Variable) -> Node | None:
    """A use of the variable that this one was converted from, or of its twin in its place."""
    name = words(unused.name)
    sources = {function.variable(each) for each in unused.value.find("identifier")} if unused.value else set()
    for other in function.variables:
        later = [
            use for use in other.uses if use.start > unused.declaration.end and unused.scope.contains(use)
        ]
        extra = set(name) - set(words(other.name))
        if other in sources and len(extra) < len(name) and any(map(_CONVERTED.fullmatch, extra)):
            found = [use for use in later if call_taking(use)]
        else:
            found = (
                [use for use in later if _stands_for(use, unused)]
                if len(later) > 1 and _are_twins(unused, other)
                else []
            )
        if found:
            return found[0]
    return None


def _stands_for(use: Node, unused: Variable) -> bool:
    """`sizeH = f(scaleW)`, where `scaleH` is unused: the target has the unused variable's word."""
    statement = use.enclosing("declaration", "expression_statement") or use
    own, theirs = set(words(unused.name)), set(words(use.code))
    targets = (
        set(words(last_name(target))) for target, value in assignments(statement) if value.contains(use)
    )
    return any(target & (own ^ theirs) == own - theirs for target in targets)


def _are_twins(one: Variable, other: Variable) -> bool:
    is_alike = one.type == other.type and one.is_parameter == other.is_parameter
    return is_alike and len(words(one.name)) > 1 and swapped_word(one.name, other.name) is not None


def _repeated_argument(function: Function, call: Node) -> Iterator[Finding]:
    """The callee's own parameters are named after both twins."""
    doubled = {first.code for first, second in pairwise(arguments(call)) if first.code == second.code}
    for one, twin in pairwise(function.parameters) if doubled else ():
        if one.name in doubled and _are_twins(one, twin) and twin.name not in call.code:
            declared = function.declarations.parameters_of(callee(call))
            if any(re.search(rf"\b{one.name}\b.*\b{twin.name}\b", each) for each in declared):
                yield ARGUMENT.at(
                    function.path,
                    call.line,
                    call.end_line,
                    name=one.name,
                    callee=callee(call),
                    twin=twin.name,
                )
