"""A test for failure that does not match how the call reports one."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import assignments, callee, operands, receiver, tested
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_types import type_of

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
    results = {
        target.code: callee(value)
        for target, value in assignments(function.node)
        if not receiver(value) and value.kind == "call_expression"
    }
    for branch in function.node.find("if_statement"):
        for test in (each for part in operands(branch["condition"], "||") for each in operands(part, "&&")):
            subject, _ = tested(test)
            name = results.get(subject.removeprefix("0<"), "")
            if name in _DESCRIPTORS:
                yield RULE.at(function.path, test.line, callee=name, failure="`-1`", test=test.text)
            elif name == "mmap" and "MAP_FAILED" not in function.node.text:
                yield RULE.at(function.path, test.line, callee=name, failure="`MAP_FAILED`", test=test.text)
            elif (
                callee(test) in _SEARCHES
                and (owner := receiver(test))
                and type_of(function, owner) == "string"
            ):
                yield RULE.at(function.path, test.line, callee=callee(test), failure="`npos`", test=test.text)
