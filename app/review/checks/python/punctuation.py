"""A comma or bracket in the wrong place, where the code still parses."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python_tree import string_of, text

STRAY_COMMA = Rule(
    "python.stray-comma",
    Priority.P2,
    0.75,
    Phrase(
        "The comma at the end makes `{target}` a tuple of one item.",
        "行尾的逗号使 `{target}` 变成了单元素元组。",
    ),
    Phrase(
        "Remove the comma, or add parentheses if a tuple is meant.",
        "请删除逗号；若确实需要元组，请加上括号。",
    ),
)
MISSING_COMMA = Rule(
    "python.missing-comma",
    Priority.P1,
    0.85,
    Phrase(
        "With no comma between them, two items of this list join into `{joined}`.",
        "两项之间缺少逗号，被拼接成了 `{joined}`。",
    ),
    Phrase("Add the comma.", "请补上逗号。"),
)
SUBSTRING = Rule(
    "python.not-a-tuple",
    Priority.P2,
    0.7,
    Phrase(
        "`({value})` is a string and not a tuple, so `in` matches any part of it, even the empty string.",
        "`({value})` 是字符串而非元组，`in` 会匹配它的任意子串，包括空串。",
    ),
    Phrase("Add a comma, or compare with `==`.", "请补上逗号，或改用 `==` 比较。"),
)
BRACKET = Rule(
    "python.misplaced-bracket",
    Priority.P1,
    0.85,
    Phrase(
        "`{call}` applies `{function}` to the result of the comparison.",
        "`{call}` 把 `{function}` 作用在了比较结果上。",
    ),
    Phrase("Close the bracket before the comparison.", "请在比较运算符之前闭合括号。"),
)
PRECEDENCE = Rule(
    "python.precedence",
    Priority.P2,
    0.75,
    Phrase("`{tight}` is worked out first in `{whole}`.", "在 `{whole}` 中，`{tight}` 会先被计算。"),
    Phrase("Add parentheses to say what is meant.", "请加括号明确运算顺序。"),
)


@code_check("python.punctuation")
def punctuation(code: Code) -> Iterator[Finding]:
    for assignment in code.each(ast.Assign):
        match assignment:
            case ast.Assign(
                [ast.Name() | ast.Attribute() | ast.Subscript() as target], ast.Tuple([item]) as value
            ):
                if (
                    _written(code, value).endswith(",")
                    and not isinstance(item, ast.Starred)
                    and not text(target).endswith(("s", "_"))
                ):
                    yield code.report(STRAY_COMMA, value, _written(code, value)[:-1], target=target)
    collections: list[ast.List | ast.Tuple | ast.Set] = [
        *code.each(ast.List),
        *code.each(ast.Tuple),
        *code.each(ast.Set),
    ]
    for items in (node.elts for node in collections):
        for item in items if len(items) > 1 else ():
            # Words only: sentences and paths are split over lines on purpose.
            if re.fullmatch(r"[\w.:-]+", string_of(item) or "") and re.search(
                r"""\w["']\s*(#.*)?\s+["'][\w-]""", _written(code, item)
            ):
                yield code.report(MISSING_COMMA, item, joined=item)
    for test in code.each(ast.Compare):
        match test:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Constant(str(word)) as lone]) if (
                word.isidentifier()
            ):
                if _written(code, test).endswith(")"):
                    yield code.report(SUBSTRING, test, value=lone)
            case ast.Compare(
                ast.BinOp(_, ast.Add() | ast.Sub(), ast.BinOp(_, ast.Mod()) as tight),
                [ast.Eq() | ast.NotEq()],
                [ast.Constant(0)],
            ):
                if not _written(code, test.left).endswith(")"):
                    yield code.report(PRECEDENCE, test, tight=tight, whole=test)
            case ast.Compare(_, [_, _], [ast.BinOp(_, ast.BitAnd() | ast.BitOr()) as tight, _]):
                before = code.module.source.lines[tight.lineno - 1].encode()[: tight.col_offset]
                if not before.rstrip().endswith(b"("):
                    yield code.report(PRECEDENCE, test, tight=tight, whole=test)
    for call in code.each(ast.Call):
        match call:
            case ast.Call(ast.Name("len" | "type" as function), [ast.Compare()]):
                yield code.report(BRACKET, call, call=call, function=function)


def _written(code: Code, node: ast.expr) -> str:
    """As in the source, with the brackets and quotes that the tree forgets."""
    lines = [line.encode() for line in code.module.source.lines[node.lineno - 1 : node.end_lineno]]
    lines[-1] = lines[-1][: node.end_col_offset]
    return b"\n".join(lines)[node.col_offset :].decode()
