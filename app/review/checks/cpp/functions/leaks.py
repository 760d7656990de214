"""An early return that skips the release or the unlock that the function's other paths do."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.cpp._resources import acquires, released_by
from app.review.syntax.cpp_expressions import (
    JUMPS,
    assignments,
    call_taking,
    callee,
    is_macro,
    receiver,
    words,
)
from app.review.syntax.cpp_flow import flow_of
from app.review.syntax.cpp_function import Function, Variable, is_overwritten, may_write
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import type_of
from app.review.triage import is_test

LEAK = Rule(
    "cpp.leak",
    Priority.P2,
    0.75,
    Phrase(
        "`{name}` is acquired at line {acquired} and released at line {released}, but this return leaves "
        "without releasing it.",
        "`{name}` 在第 {acquired} 行申请、第 {released} 行释放，但此处返回时没有释放它。",
    ),
    Phrase("Call `{release}` before returning.", "请在返回之前调用 `{release}`。"),
)
LOCK = Rule(
    "cpp.lock-not-released",
    Priority.P1,
    0.8,
    Phrase(
        "The lock taken at line {acquired} is released at line {released}, but this return leaves with "
        "it still held.",
        "第 {acquired} 行加的锁在第 {released} 行释放，但此处返回时仍然持有它。",
    ),
    Phrase("Call `{release}` before returning.", "请在返回之前调用 `{release}`。"),
)

_KEEPS = {
    "add",
    "insert",
    "push",
    "append",
    "set",
    "register",
    "emplace",
    "submit",
    "start",
    "create",
    "reset",
    "init",
    "link",
    "store",
    "queue",
    "attach",
}


def find(function: Function) -> Iterator[Finding]:
    # What a program or a test leaks on its way out is given back when it ends.
    if (
        not function.parsed
        or function.definition.name == "main"
        or is_test(function.path)
        or "example" in function.path
    ):
        return
    releases = [
        (node, subject)
        for node in function.node.find("call_expression", "delete_expression")
        if (subject := released_by(node))
    ]
    for target, value in assignments(function.node) if releases else ():
        variable = function.variable(target)
        if variable and variable.is_automatic and acquires(value):
            own = [
                node
                for node, subject in releases
                if function.variable(subject) is variable and node.start > value.start
            ]
            yield from _leak(function, variable, value, own[-1]) if own else ()
    for call in function.calls:
        if words(callee(call))[-1:] == ["lock"]:
            yield from _held_lock(function, call)


def _leak(function: Function, variable: Variable, value: Node, release: Node) -> Iterator[Finding]:
    flow = flow_of(function)
    start = flow.step_of(value)
    handovers = [
        use
        for use in variable.uses
        if _hands_over(use) and not (is_overwritten(use) and use.user.contains(value))
    ]

    # A release under a condition that the code then carries on from is taken to be made whenever it is needed.
    for use in list(handovers):
        branches = [
            each for each in use.ancestors() if each.kind == "if_statement" and not each.contains(value)
        ]
        handovers += [each["condition"] for each in branches if not each.find(*JUMPS)]

    def ends(node: Node) -> bool:
        return any(node.contains(use) for use in handovers)

    for step, _ in flow.after(start, ends, {variable.name: True}) if start else ():
        node = step.node
        if (
            node
            and node.kind == "return_statement"
            and node.parent is not function.body
            and value.start < node.start
            and variable.scope.contains(node)
            and not any(node.contains(use) for use in variable.uses)
            and not _failed_to_acquire(node, variable, value)
        ):
            yield LEAK.at(
                function.path,
                node.line,
                name=variable.name,
                acquired=value.line,
                released=release.line,
                release=release.text,
            )
            return


def _hands_over(use: Node) -> bool:
    """Whether the variable is released, replaced or stored somewhere that outlives the function."""
    if call := call_taking(use):
        return bool(
            released_by(call)
            or is_macro(callee(call))
            or _KEEPS & set(words(callee(call)))
            or call.user.kind in ("assignment_expression", "init_declarator")
            and acquires(call)
        )
    user = use.user.user if use.user.kind == "cast_expression" else use.user
    return may_write(use) or user.kind in (
        "assignment_expression",
        "init_declarator",
        "initializer_list",
        "initializer_pair",
        "delete_expression",
        "argument_list",
        "parameter_declaration",
    )


def _failed_to_acquire(leave: Node, variable: Variable, value: Node) -> bool:
    """The return is under a test of the variable itself."""
    conditions = [
        each["condition"] for each in leave.ancestors() if each.kind in ("if_statement", "switch_statement")
    ]
    return any(
        condition.contains(use)
        and not call_taking(use)
        and use.user.kind not in ("field_expression", "subscript_expression")
        for condition in conditions
        for use in variable.uses
    )


def _held_lock(function: Function, lock: Node) -> Iterator[Finding]:
    wanted = re.sub(r"(?:rd|wr)?lock\(", "unlock(", lock.code.lower())
    unlocks = [call for call in function.calls if call.code.lower() == wanted and call.start > lock.start]
    owner = receiver(lock)
    if (
        not unlocks
        or lock.user.kind != "expression_statement"
        or (owner and "mutex" not in type_of(function, owner).partition("<")[0])
    ):
        return
    flow = flow_of(function)
    start = flow.step_of(lock)
    for step, _ in flow.after(start, lambda node: wanted in node.code.lower()) if start else ():
        if step.node and step.node.kind == "return_statement" and step.node.start < unlocks[-1].start:
            yield LOCK.at(
                function.path,
                step.node.line,
                acquired=lock.line,
                released=unlocks[-1].line,
                release=unlocks[-1].text,
            )
            return
