"""The same key twice in one table."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node

RULE = Rule(
    "cpp.repeated-key",
    Priority.P2,
    0.85,
    Phrase(
        "`{key}` is already a key of `{table}`, at line {line}. The map keeps the first entry and drops "
        "this one.",
        "`{key}` 已在第 {line} 行作为 `{table}` 的键出现过，map 只保留第一项，这一项会被丢弃。",
    ),
    Phrase("Correct the key, or remove the entry.", "请修正这个键，或删除该项。"),
)


def find(function: Function) -> Iterator[Finding]:
    for variable in function.variables:
        if variable.value and re.match(r"(?:unordered_)?map<", variable.type):
            first: dict[str, Node] = {}
            for entry in variable.value.children:
                if entry.kind == "initializer_list" and len(entry.children) == 2:
                    earlier = first.setdefault(entry.children[0].code, entry)
                    if earlier.code != entry.code and not function.is_conditional(earlier.start, entry.start):
                        yield RULE.at(
                            function.path,
                            entry.line,
                            key=entry.children[0].text,
                            table=variable.name,
                            line=earlier.line,
                        )
