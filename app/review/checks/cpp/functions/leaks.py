"""An early exit that skips the release or the unlock that the function's other paths do."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.cpp._resources import acquires, released_by
from app.review.syntax.cpp_expressions import (
    JUMPS,
    LOOPS,
    assignments,
    call_taking,
    callee,
    is_macro,
    receiver,
    uncast,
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
        "`{name}` is acquired at line {acquired} and released at line {released}, but this path leaves "
        "without releasing it.",
        "`{name}` 在第 {acquired} 行申请、第 {released} 行释放，但这条路径退出时没有释放它。",
    ),
    Phrase("Call `{release}` before leaving.", "请在退出之前调用 `{release}`。"),
)
NEVER = Rule(
    "cpp.never-released",
    Priority.P2,
    0.75,
    Phrase(
        "`{name}` gets memory from `{allocator}`, and is neither released nor handed on before it goes "
        "out of scope.",
        "`{name}` 持有 `{allocator}` 分配的内存，但直到离开作用域都没有被释放或转交。",
    ),
    Phrase("Release it after its last use.", "请在最后一次使用之后释放它。"),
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

_KEEPS = re.compile(
    r"add|insert|push|append|set|register|emplace|submit|start|create|reset|init|link|store|queue|attach"
)
_ALLOCATES = re.compile(r"\w*(?:[mc]alloc|strdup)|fopen|opendir")
_ONLY_READS = re.compile(
    r"mem[a-z]{3,4}(?:_s)?|str[a-z]{3,7}|\w*printf|f(?:gets|read|write|puts|scanf)|read|write"
)
_STORES = (
    "assignment_expression",
    "init_declarator",
    "initializer_list",
    "initializer_pair",
    "argument_list",
)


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
    for target, value in assignments(function.node):
        variable = function.variable(target)
        if not (variable and variable.is_automatic and acquires(value)):
            continue
        if own := [
            node
            for node, subject in releases
            if function.variable(subject) is variable and node.start > value.start
        ]:
            yield from _skipped_release(function, variable, value, own[-1])
        elif _ALLOCATES.fullmatch(name := callee(uncast(value))) and all(map(_stays_local, variable.uses)):
            yield NEVER.at(function.path, value.line, name=variable.name, allocator=name)
    for call in function.calls:
        if call.children[0].code.lower().endswith("lock") and words(callee(call))[-1:] == ["lock"]:
            yield from _held_lock(function, call)


def _stays_local(use: Node) -> bool:
    if call := call_taking(use):
        return bool(_ONLY_READS.fullmatch(callee(call))) and call.user.kind != "return_statement"
    is_element = use.user.kind == "subscript_expression" and is_overwritten(use.user)
    return is_element or is_overwritten(use) or use.user.operator in ("!", "==", "!=")


def _skipped_release(function: Function, variable: Variable, value: Node, release: Node) -> Iterator[Finding]:
    handovers = [use for use in variable.uses if _hands_over(use) and not use.user.contains(value)]
    # A conditional release that the code then carries on from is taken to be made whenever it is needed.
    branches = {each for use in handovers for each in use.ancestors() if each.kind == "if_statement"}
    handovers += [
        each["condition"] for each in branches if not each.contains(value) and not each.find(*JUMPS)
    ]
    # After `if (fd != -1) return fd;` nothing is held.
    returned = (use.enclosing("if_statement") for use in variable.uses if use.user.kind == "return_statement")
    tests = (branch["condition"] for branch in returned if branch)
    handovers += [test for test in tests if any(map(test.contains, variable.uses))]
    flow = flow_of(function)
    if not (start := flow.step_of(value)):
        return
    ends = {step.node for each in handovers if (step := flow.step_of(each))}
    for step in flow.after(
        start, lambda node: node in ends or not variable.scope.contains(node), {variable.name: True}
    ):
        if (
            step.node
            and _abandons(step.node, variable, value, release)
            and step.node.parent is not function.body
        ):
            yield LEAK.at(
                function.path,
                step.node.line,
                name=variable.name,
                acquired=value.line,
                released=release.line,
                release=release.text,
            )
            return


def _abandons(jump: Node, variable: Variable, value: Node, release: Node) -> bool:
    loop = jump.enclosing(*LOOPS) if jump.kind == "continue_statement" else None
    ends_pass = loop is not None and loop.contains(value) and loop.contains(release)
    if (
        not (jump.kind == "return_statement" or ends_pass)
        or jump.start < value.start
        or not variable.scope.contains(jump)
    ):
        return False
    return not any(jump.contains(use) or _may_have_failed(use, jump) for use in variable.uses)


def _hands_over(use: Node) -> bool:
    """Whether the variable is released, replaced or stored somewhere that outlives the function."""
    if call := call_taking(use):
        name = callee(call)
        wraps_it = call.user.kind in _STORES and acquires(call) and not _ONLY_READS.fullmatch(name)
        return bool(
            released_by(call) or is_macro(name) or wraps_it or any(map(_KEEPS.fullmatch, words(name)))
        )
    user = use.user.user if use.user.kind == "cast_expression" else use.user
    return may_write(use) or user.kind in (*_STORES, "delete_expression", "parameter_declaration")


def _may_have_failed(use: Node, jump: Node) -> bool:
    """The use tests the variable itself, in a way that leads to the jump when nothing was acquired."""
    branch = use.enclosing("if_statement", "switch_statement")
    if not branch or not branch["condition"].contains(use) or not branch.contains(jump):
        return False
    is_held = branch["consequence"].contains(jump) and use.user.operator == "&&"
    return (
        not is_held
        and not call_taking(use)
        and use.user.kind not in ("field_expression", "subscript_expression")
    )


def _held_lock(function: Function, lock: Node) -> Iterator[Finding]:
    wanted = re.sub(r"lock\(", "unlock(", lock.code.lower())
    unlocks = [call for call in function.calls if call.code.lower() == wanted and call.start > lock.start]
    owner = receiver(lock)
    # A guard object unlocks by itself.
    if (
        not unlocks
        or lock.user.kind != "expression_statement"
        or (owner and "mutex" not in type_of(function, owner).partition("<")[0])
    ):
        return
    flow = flow_of(function)
    start = flow.step_of(lock)
    for step in flow.after(start, lambda node: wanted in node.code.lower()) if start else ():
        if step.node and step.node.kind == "return_statement" and step.node.start < unlocks[-1].start:
            yield LOCK.at(
                function.path,
                step.node.line,
                acquired=lock.line,
                released=unlocks[-1].line,
                release=unlocks[-1].text,
            )
            return
