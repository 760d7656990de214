"""A test for failure that does not match how the call reports one."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    NULLS,
    arguments,
    assignments,
    call_taking,
    callee,
    is_macro,
    last_name,
    operands,
    receiver,
    sides,
    tested,
    words,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_types import is_status, type_of

RULE = Rule(
    "cpp.failure-test",
    Priority.P2,
    0.8,
    Phrase(
        "`{callee}` reports failure with {failure}, but `{test}` tests for something else.",
        "`{callee}` 以 {failure} 表示失败，而 `{test}` 判断的并不是这个值。",
    ),
    Phrase("Compare the result with {failure}.", "请将结果与 {failure} 比较。"),
)

KIND = Rule(
    "cpp.result-kind",
    Priority.P1,
    0.8,
    Phrase(
        "`{callee}` returns `{type}`, but `{test}` treats it as {taken}, so success and failure change "
        "places.",
        "`{callee}` 的返回类型是 `{type}`，而 `{test}` 把它当作 {taken} 使用，成功与失败因此颠倒。",
    ),
    Phrase("Test the result in the way that its type asks for.", "请按其实际类型判断返回值。"),
)

_DESCRIPTORS = (
    "open",
    "openat",
    "socket",
    "accept",
    "accept4",
    "dup",
    "creat",
    "mkstemp",
    "epoll_create",
    "epoll_create1",
    "eventfd",
    "kqueue",
)
_SEARCHES = ("find", "rfind", "find_first_of", "find_last_of")


def find(function: Function) -> Iterator[Finding]:
    yield from _system_calls(function)
    for node in function.node.find("binary_expression"):
        left, right = sides(node)
        if (
            node.operator in ("==", "!=")
            and is_macro(last_name(right))
            and words(last_name(right))[-1] == "success"
        ):
            call = (
                (variable.value or left).bare
                if (variable := function.variable(left)) and not variable.may_change
                else left
            )
            if callee(call) and type_of(function, call) == "bool":
                yield KIND.at(
                    function.path,
                    node.line,
                    callee=callee(call),
                    type="bool",
                    test=node.text,
                    taken=f"`{right.text}`",
                )
    for call in function.calls:
        test = call.user if call.user.operator == "!" else call
        outer = call_taking(test)
        wants_truth = (
            outer
            and arguments(outer)[0].bare is test
            and (
                callee(outer).endswith("_IF")
                if test is not call
                else callee(outer) in ("CHECK_RET", "CHECK_COND", "assert")
            )
        )
        if wants_truth and is_status(type_ := type_of(function, call)):
            yield KIND.at(
                function.path, call.line, callee=callee(call), type=type_, test=test.text, taken="`bool`"
            )


def _system_calls(function: Function) -> Iterator[Finding]:
    results = {
        target.code: callee(value)
        for target, value in assignments(function.node)
        if not receiver(value) and value.kind == "call_expression"
    }
    for branch in function.node.find("if_statement"):
        for test in (each for part in operands(branch["condition"], "||") for each in operands(part, "&&")):
            subject, _ = tested(test)
            name = results.get(subject.removeprefix("0<"), "")
            if name in _DESCRIPTORS and not test.code.endswith(NULLS):
                yield RULE.at(function.path, test.line, callee=name, failure="`-1`", test=test.text)
            elif name == "mmap" and "MAP_FAILED" not in function.node.text:
                yield RULE.at(function.path, test.line, callee=name, failure="`MAP_FAILED`", test=test.text)
            elif (
                callee(test) in _SEARCHES
                and (owner := receiver(test))
                and type_of(function, owner) == "string"
            ):
                yield RULE.at(function.path, test.line, callee=callee(test), failure="`npos`", test=test.text)
