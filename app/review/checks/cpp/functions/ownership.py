"""Freeing what the function does not own."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.cpp._resources import freed_by
from app.review.syntax.cpp_expressions import STRINGS, assignments, callee, tested, uncast
from app.review.syntax.cpp_function import Function, is_overwritten, may_write
from app.review.syntax.cpp_tree import Node

RULE = Rule(
    "cpp.invalid-free",
    Priority.P1,
    0.75,
    Phrase(
        "`{name}` can hold `{value}` (line {line}), which this function did not allocate, when "
        "`{release}` releases it.",
        "执行 `{release}` 时，`{name}` 的值可能是并非由本函数分配的 `{value}`（第 {line} 行）。",
    ),
    Phrase(
        "Release it only where it was allocated, or make a copy in every case.",
        "请只在确实分配了内存时释放，或在所有情况下都使用副本。",
    ),
)
MISMATCH = Rule(
    "cpp.mismatched-release",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` comes from `{acquire}` (line {line}), but is released with `{release}`.",
        "`{name}` 来自 `{acquire}`（第 {line} 行），释放时使用的却是 `{release}`。",
    ),
    Phrase("Release it with the counterpart of its allocator.", "请使用与分配方式配对的释放方式。"),
)

_ALLOCATOR = re.compile(r"(\w*?)(?:try)?(?:malloc|calloc|realloc|strdup)")


def find(function: Function) -> Iterator[Finding]:
    for release in function.node.find("call_expression", "delete_expression") if function.parsed else ():
        subject = freed_by(function, release)
        variable = function.variable(subject) if subject and "close" not in callee(release).lower() else None
        if not variable or any(may_write(use) and not is_overwritten(use) for use in variable.uses):
            continue
        values = [
            uncast(value)
            for target, value in assignments(function.node)
            if function.variable(target) is variable and value.end < release.start
        ]
        if len(values) != 1:
            continue
        value = values[0]
        if borrowed := _borrowed(function, value, release, variable.name):
            yield RULE.at(
                function.path,
                release.line,
                name=variable.name,
                value=borrowed.text,
                line=value.line,
                release=release.text,
            )
        elif (wanted := _counterpart(value)) and (used := _releaser(release)) and wanted != used:
            yield MISMATCH.at(
                function.path,
                release.line,
                name=variable.name,
                acquire=value.text,
                line=value.line,
                release=release.text,
            )


def _borrowed(function: Function, value: Node, release: Node, name: str) -> Node | None:
    guards = [
        each["condition"]
        for each in release.ancestors()
        if each.kind == "if_statement" and not each.contains(value)
    ]
    if any(tested(guard)[0] != name for guard in guards):
        return None
    choices = (
        [uncast(each) for each in value.children[-2:]] if value.kind == "conditional_expression" else [value]
    )
    for choice in choices:
        array = function.variable(choice)
        if (
            choice.kind in STRINGS
            or callee(choice) in ("getenv", "c_str", "strerror")
            or (array and array.length and not array.is_parameter)
        ):
            return choice
        # One side makes a fresh value, and the other lends a stored one.
        if choice.kind in ("field_expression", "pointer_expression") and any(map(callee, choices)):
            return choice
    return None


def _counterpart(value: Node) -> str | None:
    if value.kind == "new_expression":
        return "delete[]" if value.find("new_declarator") else "delete"
    found = _ALLOCATOR.fullmatch(callee(value))
    return f"{found[1]}free" if found else None


def _releaser(release: Node) -> str | None:
    """Only the plain ways: a project's own wrapper may well call the right one."""
    if release.kind == "delete_expression":
        return "delete[]" if release.code.startswith("delete[") else "delete"
    return "free" if callee(release) == "free" else None
