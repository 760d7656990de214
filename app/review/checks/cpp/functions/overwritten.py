"""A value that is replaced before anything has read it."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    NULLS,
    assignments,
    callee,
    expression_of,
    has_effects,
    is_constant,
    last_name,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node

RULE = Rule(
    "cpp.overwritten-value",
    Priority.P2,
    0.75,
    Phrase(
        "`{target}` was assigned at line {line} and is assigned again here before anything reads it, so "
        "the first value is lost.",
        "`{target}` 在第 {line} 行被赋值后，尚未读取就在此处再次赋值，前一个值因此丢失。",
    ),
    Phrase(
        "Assign one of the values to the target that was meant, or use the first before replacing it.",
        "请把其中一个值赋给本应使用的目标，或在覆盖之前先使用前一个值。",
    ),
)
STATUS = Rule(
    "cpp.unchecked-status",
    Priority.P2,
    0.75,
    Phrase(
        "The result of `{callee}` is stored in `{target}`, but nothing reads it before it is replaced at "
        "line {line}. A failure goes unnoticed.",
        "`{callee}` 的结果存入了 `{target}`，但在第 {line} 行被覆盖之前从未被读取，失败会被忽略。",
    ),
    Phrase("Check `{target}` after the call.", "请在调用之后检查 `{target}`。"),
)

_STATUS_NAMES = ("ret", "err", "rc", "status", "res", "r", "error", "retval")


def find(function: Function) -> Iterator[Finding]:
    for block in function.node.find("compound_statement") if function.parsed else ():
        pending: dict[str, tuple[Node, Node]] = {}
        for statement in block.children:
            node = expression_of(statement)
            stores = assignments(node) if node.kind in ("assignment_expression", "declaration") else []
            if len(stores) != 1 or (node.kind != "declaration" and node.operator != "="):
                pending = {} if node.kind != "declaration" or has_effects(node) else _unread(pending, node)
                continue
            target, value = stores[0]
            pending = _unread(pending, value)
            if first := pending.get(target.code):
                yield from _judge(function, *first, target, value)
            # Changing `i` makes `a[i]` another place, and `p->x` reads `p`.
            pending = {
                code: store
                for code, store in pending.items()
                if code not in target.code and not _mentions(code, last_name(target))
            }
            if not has_effects(target):
                pending[target.code] = target, value


def _mentions(code: str, name: str) -> bool:
    return name in code and name in re.findall(r"\w+", code)


def _unread(pending: dict[str, tuple[Node, Node]], reader: Node) -> dict[str, tuple[Node, Node]]:
    names = {each.code for each in reader.find("identifier", "field_identifier", "type_identifier")}
    calls = bool(reader.find("call_expression"))
    return {
        code: store
        for code, store in pending.items()
        if last_name(store[0]) not in names
        and not (
            re.split(r"\W", code.lstrip("*("))[0] in names
            and (calls or not last_name(store[0]) or "." in code)
        )
    }


def _judge(function: Function, first: Node, old: Node, second: Node, new: Node) -> Iterator[Finding]:
    variable = function.variable(first)
    if variable and first.code in _STATUS_NAMES and callee(old) and callee(new):
        yield STATUS.at(function.path, first.line, callee=callee(old), target=first.text, line=second.line)
    elif (
        not variable
        and first.kind != "identifier"
        and (old.code != new.code or first.kind == "subscript_expression")
    ):
        is_default = (is_constant(old) or old.code in (*NULLS, "false", "true")) and old.code != new.code
        if not is_default:
            yield RULE.at(function.path, second.line, target=second.text, line=first.line)
