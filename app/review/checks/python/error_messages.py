"""A copied check whose error message still names the other variable."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, last_name, statements
from app.review.syntax.python_tree import Module, text

WRONG_SUBJECT = Rule(
    "python.message-names-another",
    Priority.P2,
    0.65,
    Phrase(
        "The condition tests `{tested}`, but its message speaks only of `{named}`, as the check on "
        "line {line} does.",
        "条件检查的是 `{tested}`，报错信息却和第 {line} 行的检查一样只提到 `{named}`。",
    ),
    Phrase("Correct whichever of the two was left over from the copy.", "请修正复制后漏改的那一处。"),
)


WRONG_VALUE = Rule(
    "python.message-shows-another",
    Priority.P3,
    0.7,
    Phrase(
        "This message is about `{tested}`, but shows the value of `{named}`.",
        "这条信息说的是 `{tested}`，输出的却是 `{named}` 的值。",
    ),
    Phrase("Show `{tested}`.", "请改为输出 `{tested}`。"),
)


@code_check("python.error-messages")
def error_messages(code: Code) -> Iterator[Finding]:
    module = code.module
    for function in code.functions if not code.is_test else ():
        guards = list(_guards(function))[:60]
        for (first, first_message), (second, second_message) in combinations(guards, 2):
            renamed = _one_rename(module, first, second)
            if not renamed:
                continue
            old, new = renamed
            for test, message, tested, named, model in (
                (second, second_message, new, old, first),
                (first, first_message, old, new, second),
            ):
                words = set(re.findall(r"\w+", text(message)))
                if named in words and tested not in words and text(first_message) == text(second_message):
                    yield code.report(WRONG_SUBJECT, test, tested=tested, named=named, line=model.lineno)
                elif (
                    named in module.names(message) and tested not in module.names(message) and tested in words
                ):
                    yield code.report(WRONG_VALUE, message, tested=tested, named=named)


def _guards(function: Function) -> Iterator[tuple[ast.expr, ast.expr]]:
    for node in statements(function.body):
        match node:
            case ast.Assert(test, ast.expr() as message) | ast.If(test, [ast.Raise(ast.expr() as message)]):
                yield test, message


def _one_rename(module: Module, first: ast.expr, second: ast.expr) -> tuple[str, str] | None:
    """The one name that tells two tests apart, if they are otherwise the same."""
    one, other = module.walk(first), module.walk(second)
    if list(map(type, one)) != list(map(type, other)):
        return None
    pairs = zip(map(last_name, one), map(last_name, other), strict=True)
    changes = {pair for pair in pairs if pair[0] != pair[1]}
    return changes.pop() if len(changes) == 1 else None
