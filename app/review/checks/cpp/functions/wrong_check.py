"""A value is fetched, and the test that follows looks at another."""

from collections.abc import Iterator
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    arguments,
    assignments,
    callee,
    expression_of,
    is_macro,
    tested,
    uncast,
    words,
)
from app.review.syntax.cpp_function import Function, may_write
from app.review.syntax.cpp_tree import Node

RULE = Rule(
    "cpp.wrong-variable-checked",
    Priority.P2,
    0.8,
    Phrase(
        "`{assigned}` has just been assigned, but this tests `{checked}` again, as line {line} did. "
        "`{assigned}` goes unchecked.",
        "刚赋值的是 `{assigned}`，这里却再次检查了第 {line} 行已检查过的 `{checked}`，`{assigned}` "
        "没有得到检查。",
    ),
    Phrase("Test `{assigned}` here.", "请在此处改为检查 `{assigned}`。"),
)
POINTEE = Rule(
    "cpp.wrong-pointer-checked",
    Priority.P2,
    0.85,
    Phrase(
        "The result was stored in `*{pointer}`, but this tests `{pointer}`, which has just been "
        "dereferenced.",
        "结果保存在 `*{pointer}` 中，这里检查的却是刚被解引用过的 `{pointer}`。",
    ),
    Phrase("Test `*{pointer}`.", "请改为检查 `*{pointer}`。"),
)


def find(function: Function) -> Iterator[Finding]:
    for block in function.node.find("compound_statement"):
        checked_at: dict[str, int] = {}
        for previous, statement in pairwise([block, *block.children]):
            stored = (
                []
                if previous is block or previous.kind not in ("declaration", "expression_statement")
                else assignments(previous)
            )
            subject = _subject(statement)
            if subject and len(stored) == 1 and callee(uncast(stored[0][1])):
                target = stored[0][0]
                if target.code == f"*{subject}" and statement.kind == "if_statement":
                    yield POINTEE.at(function.path, statement.line, pointer=subject)
                elif (
                    subject in checked_at
                    and not _writes(previous, subject)
                    and not _is_tested_later(statement, target.code)
                ):
                    yield RULE.at(
                        function.path,
                        statement.line,
                        assigned=target.text,
                        checked=subject,
                        line=checked_at[subject],
                    )
            for target, _ in assignments(statement):
                checked_at.pop(target.code, None)
            if subject and any(target.code == subject for target, _ in stored):
                checked_at[subject] = statement.line


def _subject(statement: Node) -> str | None:
    """The one value that a guard tests for failure."""
    call = expression_of(statement)
    if statement.kind == "if_statement":
        condition = statement["condition"]
    elif is_macro(name := callee(call)) and arguments(call) and {"check", "assert"} & set(words(name)):
        # `CHECK_NULL(context, pointer)` names the pointer last.
        condition = arguments(call)[-1 if "NULL" in name and len(arguments(call)) == 2 else 0]
    else:
        return None
    subject, way = tested(condition)
    return subject if subject.isidentifier() and not (way and statement.kind == "if_statement") else None


def _writes(statement: Node, name: str) -> bool:
    return any(node.code == name and may_write(node) for node in statement.find("identifier"))


def _is_tested_later(guard: Node, name: str) -> bool:
    return (
        name in guard.code
        or guard.code.startswith("ASSERT_")
        or any(_subject(each) == name for each in guard.following())
    )
