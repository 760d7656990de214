"""A test whose outcome an earlier one has already settled."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    COMPARISONS,
    JUMPS,
    LOOPS,
    arguments,
    callee,
    expression_of,
    has_effects,
    implied,
    is_macro,
    operands,
    receiver,
    statements,
    string_value,
    tested,
    words,
)
from app.review.syntax.cpp_flow import evaluate
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node

DEAD = Rule(
    "cpp.dead-branch",
    Priority.P2,
    0.8,
    Phrase(
        "`{condition}` cannot hold here, given the test at line {line}, so this branch never runs.",
        "根据第 {line} 行的判断，`{condition}` 在此处不可能成立，该分支永远不会执行。",
    ),
    Phrase("Correct one of the two conditions, or their order.", "请修正其中一个条件，或调整二者的顺序。"),
)
GUARD = Rule(
    "cpp.repeated-guard",
    Priority.P2,
    0.75,
    Phrase(
        "This tests `{condition}` again, as line {line} did, but reports a different error. What that "
        "error describes is never tested.",
        "此处重复了第 {line} 行对 `{condition}` 的判断，报告的却是另一个错误；"
        "该错误所描述的情况实际上没有被检查。",
    ),
    Phrase("Test what the message describes.", "请改为检查错误信息所描述的条件。"),
)


def find(function: Function) -> Iterator[Finding]:
    for branch in function.node.find("if_statement") if function.parsed else ():
        condition = branch["condition"].bare
        for outer in (each for each in branch.ancestors() if each.kind == "if_statement"):
            if _rules_out(outer, condition):
                yield DEAD.at(function.path, condition.line, condition=condition.text, line=outer.line)
    for block in function.node.find("compound_statement"):
        seen: dict[str, Node] = {}
        for statement in block.children:
            if not (guarded := _guarded(statement)):
                seen = seen if statement.kind == "declaration" else {}
            elif (
                earlier := seen.setdefault(guarded.code, statement)
            ) is not statement and _reports_another_error(earlier, statement):
                yield GUARD.at(function.path, guarded.line, condition=guarded.text, line=earlier.line)


def _rules_out(outer: Node, condition: Node) -> bool:
    first, truth = outer["condition"].bare, outer["consequence"].contains(condition)
    if (
        outer["condition"].contains(condition)
        or has_effects(condition)
        or has_effects(first)
        or (first.code == condition.code and not truth)
    ):
        return False
    facts = implied(first, truth)
    # `if (a && b) ... else if (a && b && c)`
    is_covered = not truth and {tested(each) for each in operands(first, "&&")} <= {
        tested(each) for each in operands(condition, "&&")
    }
    if not is_covered and evaluate(condition, facts) is not False:
        return False
    loop = condition.enclosing(*LOOPS)
    start, end = (
        (outer["consequence"] if truth else outer["alternative"]).start,
        loop.end if loop and outer.contains(loop) else condition.start,
    )
    between = (
        each
        for each in outer.find(
            "assignment_expression",
            "update_expression",
            "call_expression",
            "declaration",
            "labeled_statement",
        )
        if start <= each.start < end
    )
    return not any(between)


def _guarded(statement: Node) -> Node | None:
    """The condition of an `if` that leaves, or of a checking macro."""
    if statement.kind == "if_statement":
        body = statements(statement["consequence"])
        condition = statement["condition"].bare if body and body[-1].kind in JUMPS else None
    else:
        call = expression_of(statement)
        condition = (
            arguments(call)[0].bare
            if is_macro(callee(call)) and "CHECK" in callee(call) and arguments(call)
            else None
        )
    is_pure = (
        condition
        and not condition.find("assignment_expression", "update_expression")
        and not any(arguments(each) and not receiver(each) for each in condition.find("call_expression"))
    )
    return (
        condition if condition and is_pure and condition.operator in (*COMPARISONS, "&&", "||", "!") else None
    )


def _reports_another_error(one: Node, other: Node) -> bool:
    first, second = string_value(one), string_value(other)
    return (
        bool(first and second)
        and words(first) != words(second)
        and callee(expression_of(one)) == callee(expression_of(other))
    )
