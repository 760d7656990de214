"""The same code in two places where the second was meant to differ."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    arguments,
    assignments,
    chains,
    has_effects,
    integer,
    is_constant,
    receiver,
    sides,
    statements,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import bits, type_of

OPERAND = Rule(
    "cpp.repeated-operand",
    Priority.P2,
    0.85,
    Phrase(
        "`{operand}` stands on both sides of `{operator}`, so the second says nothing new. Something "
        "else was probably meant to be tested.",
        "`{operator}` 两侧都是 `{operand}`，第二处没有任何作用，很可能漏掉了另一个本应检查的对象。",
    ),
    Phrase(
        "Change one of them to what was meant, or remove it.", "请将其中一处改为本应使用的内容，或将其删除。"
    ),
)
CONDITION = Rule(
    "cpp.repeated-condition",
    Priority.P2,
    0.9,
    Phrase(
        "`{condition}` was already tested at line {line} of this chain, so this branch can never run.",
        "`{condition}` 已在同一条件链的第 {line} 行判断过，该分支永远不会执行。",
    ),
    Phrase("Correct the condition, or remove the branch.", "请修正条件，或删除该分支。"),
)
BRANCHES = Rule(
    "cpp.identical-branches",
    Priority.P3,
    0.7,
    Phrase(
        "Both outcomes of `{condition}` lead to the same code.",
        "`{condition}` 成立与否，执行的代码完全相同。",
    ),
    Phrase("Finish editing the copied branch, or remove the test.", "请改完复制出来的分支，或去掉这个判断。"),
)
SELF = Rule(
    "cpp.self-assignment",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` gets its value from itself, so it never receives the value that was meant for it.",
        "`{name}` 的值取自它自身，因此得不到本应赋给它的值。",
    ),
    Phrase("Take the value from the intended variable.", "请改为从正确的变量取值。"),
)

_POINTLESS_TWICE = ("-", "/", "%", "<", "<=", ">", ">=", "==", "!=")


def find(function: Function) -> Iterator[Finding]:
    yield from _operands(function)
    yield from _branches(function)
    for target, value in assignments(function.node):
        if _comes_from_itself(function, target, value):
            yield SELF.at(function.path, target.line, name=target.text)


def _comes_from_itself(function: Function, target: Node, value: Node) -> bool:
    """A plain `x = x` on a local is a way to quieten a C compiler."""
    variable = function.variable(target)
    if not variable or variable.node is not target:
        return target.code == value.code and not has_effects(target) and not (variable and function.is_c)
    root = value.bare
    while root.kind in ("call_expression", "field_expression", "binary_expression"):
        root = root.children[0].bare
    return root is not value and root in variable.uses and root.user.kind != "call_expression"


def _operands(function: Function) -> Iterator[Finding]:
    for chain, parts in chains(function.node, "&&", "||", "|"):
        first: dict[str, Node] = {}
        for part in parts:
            if (
                first.setdefault(part.code, part) is not part
                and integer(part) is None
                and not _may_differ(function, part, chain)
            ):
                yield OPERAND.at(function.path, part.line, operand=part.text, operator=chain.operator)
    for node in function.node.find("binary_expression"):
        left, right = sides(node)
        if left.code == right.code and node.operator in _POINTLESS_TWICE and not is_constant(left):
            # With floats, `x != x`, `x - x` and `x / x` are ways to test for NaN or to make one.
            is_exact = (
                node.operator in ("<", ">")
                or bits(type_of(function, left))
                or (receiver(left) and not arguments(left))
            )
            if is_exact and not _may_differ(function, left, node):
                yield OPERAND.at(function.path, node.line, operand=left.text, operator=node.operator)


def _may_differ(function: Function, part: Node, whole: Node) -> bool:
    """C code often calls a reader twice on purpose."""
    changes = whole.find("update_expression", "assignment_expression")
    return bool(changes or part.find("sizeof_expression") or (function.is_c and part.find("call_expression")))


def _branches(function: Function) -> Iterator[Finding]:
    for node in function.node.find("if_statement", "conditional_expression"):
        condition, then, other = node["condition"].bare, node["consequence"], node.get("alternative")
        if not other:
            continue
        one, two = ([each.code for each in statements(branch)] for branch in (then, other))
        if one and one == two and node.user.kind != "else_clause" and not is_constant(then):
            yield BRANCHES.at(function.path, condition.line, condition=condition.text)
        while other and other.children and (later := other.children[0]).kind == "if_statement":
            if later["condition"].bare.code == condition.code and not condition.find(
                "assignment_expression", "update_expression"
            ):
                yield CONDITION.at(function.path, later.line, condition=condition.text, line=condition.line)
            other = later.get("alternative")
