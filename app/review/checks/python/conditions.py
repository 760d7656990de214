"""A condition that is always true or always false, or that repeats itself."""

import ast
from collections.abc import Iterator
from itertools import combinations, pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import differs_each_time
from app.review.syntax.python import dotted
from app.review.syntax.python_flow import leaves
from app.review.syntax.python_tree import Module, string_of, text

CONSTANT = Rule(
    "python.constant-operand",
    Priority.P1,
    0.9,
    Phrase(
        "`{operand}` stands alone in `{test}`: it is compared with nothing and is always true.",
        "`{test}` 中的 `{operand}` 没有参与任何比较，其值恒为真。",
    ),
    Phrase("Repeat the comparison, or use `in (...)`.", "请补全比较，或改用 `in (...)`。"),
)
ALWAYS_TRUE = Rule(
    "python.always-true",
    Priority.P1,
    0.9,
    Phrase(
        "One of `{one}` and `{other}` always holds, so this condition is always true.",
        "`{one}` 与 `{other}` 必有一个成立，该条件恒为真。",
    ),
    Phrase("Check whether `and` was meant.", "请确认是否应使用 `and`。"),
)
NEVER_TRUE = Rule(
    "python.never-true",
    Priority.P1,
    0.9,
    Phrase(
        "`{one}` and `{other}` cannot both hold, so this condition is never true.",
        "`{one}` 与 `{other}` 不可能同时成立，该条件恒为假。",
    ),
    Phrase("Check the operator and the values compared.", "请检查运算符和参与比较的值。"),
)
DECIDED = Rule(
    "python.unreachable-branch",
    Priority.P2,
    0.8,
    Phrase(
        "This branch is never taken: whenever `{test}` holds, line {line} has already taken the other path.",
        "该分支永远不会执行：`{test}` 成立时，第 {line} 行已经走了另一条路径。",
    ),
    Phrase("Correct the condition, or remove the branch.", "请修正条件，或删除该分支。"),
)
_OPPOSITES = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn, ast.Lt: ast.GtE, ast.Gt: ast.LtE}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


@code_check("python.conditions")
def conditions(code: Code) -> Iterator[Finding]:
    for node in code.each(ast.BoolOp):
        is_or = isinstance(node.op, ast.Or)
        for one, other in combinations(node.values[:20], 2):
            if _exclude(one, other, negated=is_or) and not differs_each_time(one):
                yield code.report(ALWAYS_TRUE if is_or else NEVER_TRUE, node, one=one, other=other)
        for before, operand in pairwise(node.values):
            if (
                _is_test(code.module, node)
                and isinstance(before, ast.Compare)
                and _is_bare_value(operand, before)
            ):
                yield code.report(CONSTANT, node, operand=operand, test=node)
        if not is_or and _is_test(code.module, node) and string_of(node.values[0]):
            yield code.report(CONSTANT, node, operand=node.values[0], test=node)
    for branch in code.each(ast.If):
        parts = {text(part) for part in _split(branch.test, ast.And)}
        for earlier in _ruled_out(code.module, branch):
            if any(text(part) in parts | {text(branch.test)} for part in (earlier, *_split(earlier, ast.Or))):
                yield code.report(DECIDED, branch, test=branch.test, line=earlier.lineno)


def _is_test(module: Module, node: ast.expr) -> bool:
    parent = module.parents[node]
    return getattr(parent, "test", None) is node or (
        isinstance(parent, ast.BoolOp) and _is_test(module, parent)
    )


def _is_bare_value(operand: ast.expr, comparison: ast.Compare) -> bool:
    """The `"b"` of `x == "a" or "b"`, or the `Kind.B` of `x == Kind.A or Kind.B`."""
    match operand, comparison.comparators[-1]:
        case ast.Constant(value), _:
            return bool(value) and value is not True
        case ast.Attribute(owner, member), ast.Attribute(same):
            is_constant = member.isupper() or dotted(owner) in ("torch", "np")
            return (
                is_constant
                and text(owner) == text(same)
                and isinstance(comparison.ops[0], ast.Eq | ast.NotEq)
            )
    return False


def _split(test: ast.expr, operator: type[ast.boolop]) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, operator) else [test]


def _ruled_out(module: Module, branch: ast.If) -> Iterator[ast.expr]:
    """Tests known to be false here: those of its `elif` chain, and of the exits just before it."""
    while isinstance(outer := module.parents[branch], ast.If) and outer.orelse == [branch]:
        yield outer.test
        branch = outer
    block = module.block(branch)
    for before in reversed(block[: block.index(branch)][-10:]):
        if not isinstance(before, ast.If) or before.orelse or not leaves(before.body[-1]):
            break
        yield before.test


def _exclude(one: ast.expr, other: ast.expr, negated: bool) -> bool:
    """Whether the two cannot both be true; or both be false, if `negated`."""
    match one, other:
        case (ast.UnaryOp(ast.Not(), inner), plain) | (plain, ast.UnaryOp(ast.Not(), inner)):
            return text(inner) == text(plain)
        case ast.Compare(left, [first], [a]), ast.Compare(same, [second], [b]) if text(left) == text(same):
            kinds = [type(first), type(second)]
            if text(a) == text(b):
                return _OPPOSITES.get(kinds[0]) is kinds[1]
            return _disjoint([_OPPOSITES.get(kind, kind) for kind in kinds] if negated else kinds, a, b)
    return False


def _disjoint(kinds: list[type[ast.cmpop]], a: ast.expr, b: ast.expr) -> bool:
    match a, b:
        case ast.Constant(), ast.Constant() if kinds == [ast.Eq, ast.Eq]:
            return a.value != b.value
        case ast.Attribute(owner, member), ast.Attribute(same) if kinds == [ast.Eq, ast.Eq]:
            return text(owner) == text(same) and (member.isupper() or dotted(owner) in ("torch", "np"))
        case ast.Constant(int(x) | float(x)), ast.Constant(int(y) | float(y)):
            lower, upper = kinds if x < y else reversed(kinds)
            return lower in (ast.Lt, ast.LtE, ast.Eq) and upper in (ast.Gt, ast.GtE, ast.Eq)
    return False
