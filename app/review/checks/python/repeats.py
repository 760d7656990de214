"""The same code twice where two different things were meant."""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import differs_each_time
from app.review.syntax.python import last_name
from app.review.syntax.python_tree import is_none, text

OPERAND = Rule(
    "python.repeated-operand",
    Priority.P2,
    0.8,
    Phrase("`{operand}` appears twice in `{whole}`.", "`{operand}` 在 `{whole}` 中出现了两次。"),
    Phrase("One of the two was probably meant to be something else.", "其中一处很可能本应是别的内容。"),
)
BRANCHES = Rule(
    "python.identical-branches",
    Priority.P2,
    0.7,
    Phrase(
        "Both branches of `{test}` do the same, so the test decides nothing.",
        "`{test}` 的两个分支完全相同，该判断不起作用。",
    ),
    Phrase("Finish editing one branch, or remove the test.", "请改完其中一个分支，或去掉该判断。"),
)
TARGET = Rule(
    "python.assigned-twice",
    Priority.P2,
    0.7,
    Phrase(
        "`{target}` was assigned on line {line} and is replaced here before anything reads it.",
        "`{target}` 刚在第 {line} 行赋值，尚未被读取就在此处被覆盖。",
    ),
    Phrase(
        "Check whether one of the two should assign something else.", "请确认其中一处是否应赋给别的目标。"
    ),
)
ITEM = Rule(
    "python.repeated-item",
    Priority.P2,
    0.65,
    Phrase(
        "`{item}` is already in this collection, from line {line}.", "`{item}` 已在第 {line} 行加入该集合。"
    ),
    Phrase("Check whether another value was meant.", "请确认此处是否本应是另一个值。"),
)
MAX_OPERANDS = 20
_POINTLESS_ON_ITSELF = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr, ast.BitXor)
_COMPARING = {"min", "max", "minimum", "maximum", "allclose", "equal", "isclose"}


@code_check("python.repeats")
def repeats(code: Code) -> Iterator[Finding]:
    yield from _operands(code)
    for branch in code.each(ast.If):
        # The last case of a chain often spells out what the `else` does too.
        is_elif = getattr(code.module.parents[branch], "orelse", None) == [branch]
        if not is_elif and len(branch.body) == len(branch.orelse) and _same(code, branch.body, branch.orelse):
            yield code.report(BRANCHES, branch, test=branch.test)
    for choice in code.each(ast.IfExp):
        if _same(code, [choice.body], [choice.orelse]):
            yield code.report(BRANCHES, choice, test=choice.test)
    if not code.is_test:
        for block in code.blocks[1:]:
            yield from _assigned_twice(code, block)
        yield from _items(code)


def _same(code: Code, one: Sequence[ast.AST], other: Sequence[ast.AST]) -> bool:
    same_size = len(code.module.walk(*one)) == len(code.module.walk(*other))
    return same_size and list(map(text, one)) == list(map(text, other))


def _operands(code: Code) -> Iterator[Finding]:
    for whole, operands in _operations(code):
        varying = [operand for operand in operands[:MAX_OPERANDS] if not isinstance(operand, ast.Constant)]
        for one, other in combinations(varying, 2):
            if type(one) is type(other) and _same(code, [one], [other]) and not differs_each_time(one):
                yield code.report(OPERAND, other, operand=other, whole=whole)


def _operations(code: Code) -> Iterator[tuple[ast.expr, list[ast.expr]]]:
    yield from ((node, node.values) for node in code.each(ast.BoolOp))
    if code.is_test:
        return
    for test in code.each(ast.Compare):
        # `x != x` is a test for NaN.
        if not (isinstance(test.ops[0], ast.Eq | ast.NotEq) and isinstance(test.left, ast.Name)):
            yield test, [test.left, test.comparators[0]]
    for operation in code.each(ast.BinOp):
        if isinstance(operation.op, _POINTLESS_ON_ITSELF):
            yield operation, [operation.left, operation.right]
    yield from ((call, call.args) for call in code.each(ast.Call) if last_name(call) in _COMPARING)


def _assigned_twice(code: Code, block: list[ast.stmt]) -> Iterator[Finding]:
    """Attributes and keys, within one run of plain assignments."""
    unread: dict[str, tuple[ast.Attribute | ast.Subscript, ast.expr]] = {}
    for statement in block:
        match statement:
            case ast.Assign([ast.Attribute() | ast.Subscript() as target], value):
                written = text(value) if unread else ""
                unread = {key: each for key, each in unread.items() if not _may_read(written, key, each[0])}
                if (
                    (earlier := unread.get(text(target)))
                    and not is_none(value)
                    and text(earlier[1]) != written
                ):
                    yield code.report(TARGET, statement, target=target, line=earlier[0].lineno)
                if not isinstance(value, ast.Constant):
                    unread[text(target)] = target, value
            case _:
                unread.clear()


def _may_read(value: str, code: str, target: ast.Attribute | ast.Subscript) -> bool:
    """By naming it, or through a call that involves its object."""
    return code in value or ("(" in value and text(target.value) in value)


def _items(code: Code) -> Iterator[Finding]:
    for test in code.each(ast.Compare):
        match test:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.List(items) | ast.Tuple(items)]):
                first: dict[str, ast.expr] = {}
                for item in items:
                    if (earlier := first.setdefault(text(item), item)) is not item:
                        yield code.report(ITEM, item, item=item, line=earlier.lineno)
    for call in code.each(ast.Call):
        match call:
            case ast.Call(
                ast.Attribute(owner, "append" | "add"), [ast.Attribute() | ast.Constant(str()) as item]
            ):
                value = code.value_of(owner)
                if (
                    isinstance(value, ast.List | ast.Set)
                    and len(text(item)) > 4
                    and not code.module.enclosing(call, ast.For)
                ):
                    for earlier in value.elts:
                        if text(earlier) == text(item):
                            yield code.report(ITEM, item, item=item, line=earlier.lineno)
