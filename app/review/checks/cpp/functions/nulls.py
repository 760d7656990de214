"""A pointer used where it is, or may be, null."""

import re
from collections.abc import Iterator
from itertools import takewhile

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    JUMPS,
    arguments,
    call_taking,
    callee,
    chains,
    dereferences,
    expression_of,
    guards,
    has_effects,
    implied,
    is_assertion,
    is_macro,
    never_returns,
    operands,
    statements,
    tested,
)
from app.review.syntax.cpp_function import Function, may_write
from app.review.syntax.cpp_tree import Node

KNOWN = Rule(
    "cpp.null-dereference",
    Priority.P1,
    0.9,
    Phrase(
        "`{use}` is evaluated exactly when `{pointer}` is null, as tested at line {line}.",
        "`{use}` 恰好在 `{pointer}` 为空时求值（判空位于第 {line} 行）。",
    ),
    Phrase(
        "Do not use `{pointer}` on this path: leave at once, or correct the test.",
        "请不要在这条路径上使用 `{pointer}`：应直接返回，或修正判断条件。",
    ),
)
LATE = Rule(
    "cpp.late-null-check",
    Priority.P2,
    0.7,
    Phrase(
        "`{pointer}` is tested for null at line {line}, but `{use}` has already used it here.",
        "第 {line} 行才对 `{pointer}` 判空，但此处的 `{use}` 已经使用了它。",
    ),
    Phrase("Move the test before the first use.", "请把判空移到第一次使用之前。"),
)


FORGOTTEN = Rule(
    "cpp.unguarded-dereference",
    Priority.P2,
    0.7,
    Phrase(
        "Line {line} allows for `{pointer}` being null, but `{use}` uses it with no such test.",
        "第 {line} 行考虑了 `{pointer}` 为空的情况，但此处的 `{use}` 未经判空就使用了它。",
    ),
    Phrase("Guard this use in the same way.", "请为此处加上同样的判空。"),
)

_INVERTS = re.compile(r"(?i)false|not|_(?:ne|eq)$")


def find(function: Function) -> Iterator[Finding]:
    used = {
        node.children[0].bare.code
        for node in function.node.find("field_expression", "pointer_expression")
        if node.operator in ("->", "*")
    }
    for chain, parts in chains(function.node, "&&", "||"):
        for index, part in enumerate(parts):
            pointer, way = tested(part)
            if pointer in used and way == (chain.operator == "||") and not has_effects(part):
                later = [use for each in parts[index + 1 :] for use in _unguarded(each, pointer)]
                yield from _report(KNOWN, function, later, pointer, part)
    yield from _forgotten_tests(function, used) if function.parsed else ()
    for condition, truth, region in _regions(function) if used and function.parsed else ():
        for pointer, way in implied(condition, truth).items():
            if pointer in used and not way:
                yield from _report(
                    KNOWN, function, _uses_until_set(function, region, pointer), pointer, condition
                )
    for condition, branch in guards(function.node):
        for pointer in sorted(used & _null_when_true(condition)):
            yield from _report(
                KNOWN, function, _uses_while_null(function, condition, branch, pointer), pointer, condition
            )
            yield from _report(
                LATE, function, _earlier_uses(function, condition, pointer), pointer, condition
            )


def _regions(function: Function) -> Iterator[tuple[Node, bool, list[Node]]]:
    """Each condition, with an outcome and the code that runs only after that outcome."""
    for branch in function.node.find("if_statement", "conditional_expression", "while_statement"):
        condition = branch["condition"]
        # The branch of a plain test is left to `_uses_while_null`.
        if branch.kind != "if_statement" or len(operands(condition, "&&")) > 1:
            yield condition, True, statements(branch.get("consequence") or branch["body"])
        if otherwise := branch.get("alternative"):
            yield condition, False, statements(otherwise)
        elif branch.kind == "if_statement" and _leaves(branch["consequence"]):
            yield condition, False, _after(branch)
    for call in function.calls:
        given, name = arguments(call), callee(call)
        if name.endswith("_IF") and len(given) > 1 and "return" in function.written(call):
            yield given[0], False, _after(call.user)
        # `CHECK(condition, log(), ...)` leaves on true in some projects and on false in others.
        elif is_assertion(call) and not _INVERTS.search(name) and not any(map(callee, given[1:2])):
            yield given[0], True, _after(call.user)


def _leaves(branch: Node) -> bool:
    return any(last.kind in JUMPS or never_returns(last) for last in statements(branch)[-1:])


def _after(statement: Node) -> list[Node]:
    return statement.following() if statement.user.kind == "compound_statement" else []


def _uses_until_set(function: Function, region: list[Node], pointer: str) -> list[Node]:
    is_local = any(variable.name == pointer for variable in function.variables)
    for each in region:
        if each.kind in ("labeled_statement", "case_statement") or _may_set(function, each, pointer):
            break
        # Any call, and any write to what holds it, may set a pointer that is not the function's own.
        if not is_local and each.kind != "return_statement" and has_effects(each):
            break
        if uses := _unguarded(each, pointer):
            return uses
    return []


def _forgotten_tests(function: Function, used: set[str]) -> Iterator[Finding]:
    """`if (p) use(p);` allows for null, and then a later statement of the same block does not."""
    for branch in function.node.find("if_statement"):
        pointer, way = tested(branch["condition"])
        variable = next((each for each in function.parameters if each.name == pointer), None)
        if (
            way
            and pointer in used
            and variable
            and not variable.may_change
            and not branch.get("alternative")
            and not _leaves(branch["consequence"])
            and all(use.start >= branch.start for use in variable.uses)
        ):
            plain = takewhile(
                lambda each: (
                    each.kind in ("declaration", "expression_statement", "return_statement")
                    and not is_assertion(expression_of(each))
                    and not is_macro(callee(expression_of(each)))
                ),
                branch.following(),
            )
            uses = [use for each in plain for use in _unguarded(each, pointer)]
            yield from _report(FORGOTTEN, function, uses, pointer, branch)


def _null_when_true(condition: Node) -> set[str]:
    return {pointer for pointer, way in map(tested, operands(condition, "||")) if not way}


def _uses_while_null(function: Function, condition: Node, branch: list[Node], pointer: str) -> list[Node]:
    if any(_may_set(function, each, pointer) for each in branch):
        return []
    is_certain = len(operands(condition, "||")) == 1
    uses = [use for each in branch for use in _unguarded(each, pointer)]
    if uses := [
        use
        for use in uses
        if is_certain or use.enclosing("if_statement") is condition.enclosing("if_statement")
    ]:
        return uses
    # A branch that only logs falls through to the code that needs the pointer.
    statement = condition.user
    only_logs = all(
        re.search(r"(?i)log|print", callee(expression_of(each))) for each in statements(branch[0])
    )
    if (
        statement.kind != "if_statement"
        or statement.get("alternative")
        or not only_logs
        or not statements(branch[0])
    ):
        return []
    rest = takewhile(
        lambda each: (
            each.kind in ("declaration", "expression_statement", "return_statement")
            and not _may_set(function, each, pointer)
        ),
        statement.following(),
    )
    return [use for each in rest for use in _unguarded(each, pointer)]


def _earlier_uses(function: Function, condition: Node, pointer: str) -> list[Node]:
    statement = condition.enclosing("if_statement", "expression_statement")
    if (
        not statement
        or not statement.parent
        or statement.parent.kind != "compound_statement"
        or condition.find("assignment_expression")
    ):
        return []
    uses: list[Node] = []
    for each in statement.parent.children[: statement.parent.children.index(statement)]:
        if _may_set(function, each, pointer) or any(
            tested(test)[0] == pointer for test in each.find("binary_expression", "unary_expression")
        ):
            uses = []
        elif each.kind in ("declaration", "expression_statement"):
            uses += [use for use in _unguarded(each, pointer) if use.user.operator != "&"]
    variable = function.variable(uses[0].children[0]) if uses else None
    # A test that repeats an earlier one is merely redundant.
    is_first = variable is not None and variable.uses[0].start >= uses[0].start
    return uses if is_first else []


def _unguarded(root: Node, pointer: str) -> list[Node]:
    if any(
        tested(each)[0] == pointer
        for test in root.find("conditional_expression", "if_statement")
        for each in [test["condition"]]
    ):
        return []
    retested = any(tested(part)[0] == pointer for _, parts in chains(root, "&&", "||") for part in parts)
    return (
        []
        if retested
        else [
            use
            for use in dereferences(root, pointer)
            if use.kind != "subscript_expression" and not use.enclosing("lambda_expression")
        ]
    )


def _may_set(function: Function, root: Node, pointer: str) -> bool:
    mentions = [
        node
        for node in root.find("identifier", "field_expression", "pointer_expression")
        if node.code == pointer
    ]
    if any(
        may_write(node)
        or node.user.kind.endswith("declarator")
        or (node.user.operator == "." and node.user.kind == "field_expression")
        for node in mentions
    ):
        return True
    calls = [call for call in root.find("call_expression") if not re.search(r"(?i)log|print", callee(call))]
    is_local = any(variable.name == pointer for variable in function.variables)
    return (
        any(call_taking(node) in calls and function.may_change_through(node) for node in mentions)
        if is_local
        else bool(calls) and not dereferences(root, pointer)
    )


def _report(rule: Rule, function: Function, uses: list[Node], pointer: str, test: Node) -> Iterator[Finding]:
    for use in uses[:1]:
        yield rule.at(function.path, use.line, use=use.text, pointer=pointer, line=test.line)
