"""A copied statement in which a name was replaced in some places and forgotten in one."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import chains, words
from app.review.syntax.cpp_function import Function, is_overwritten
from app.review.syntax.cpp_tree import Node

RULE = Rule(
    "cpp.half-edited-copy",
    Priority.P2,
    0.7,
    Phrase(
        "This mirrors line {line} with `{old}` replaced by `{new}`, but `{kept}` was left as it was. "
        "`{meant}` exists and seems to be meant.",
        "此处与第 {line} 行结构相同，并把 `{old}` 换成了 `{new}`，但 `{kept}` 没有随之修改；`{meant}` "
        "已存在，本意很可能是它。",
    ),
    Phrase(
        "Use `{meant}`, unless the two really share `{kept}`.",
        "请改用 `{meant}`，除非两处确实应共用 `{kept}`。",
    ),
)

_NEIGHBOURS = 4
_NAMES = ("identifier", "field_identifier")
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\w+')
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|_")


def find(function: Function) -> Iterator[Finding]:
    groups = [block.children for block in function.node.find("compound_statement")]
    groups += [parts for _, parts in chains(function.node, "&&", "||")]
    for group in groups:
        shapes = [_TOKEN.sub("", each.code) for each in group]
        for index, copy in enumerate(group):
            nearby = range(max(0, index - _NEIGHBOURS), min(len(group), index + _NEIGHBOURS + 1))
            twins = [group[other] for other in nearby if other != index and shapes[other] == shapes[index]]
            slips = (_slip(function, original, copy, twins) for original in reversed(twins))
            yield from [slip for slip in slips if slip][:1]


def _slip(function: Function, original: Node, copy: Node, twins: list[Node]) -> Finding | None:
    before, after = original.find(*_NAMES), copy.find(*_NAMES)
    if len(before) != len(after):
        return None
    pairs = list(zip(before, after, strict=True))
    swaps = {_swap(old.code, new.code) for old, new in pairs if old.code != new.code}
    if len(swaps) != 1 or not (swap := swaps.pop()):
        return None
    old, new = swap
    kept = [node for was, node in pairs if was.code == node.code and old in words(node.code)]
    # In the original, the forgotten name agrees with the others; in the copy it is the only one that does not.
    if len(kept) != 1 or any(new in words(node.code) for node in before):
        return None
    meant = _respelled(kept[0].code, old, new)
    changed = sum(was.code != node.code for was, node in pairs)
    variable = next(
        (
            each
            for each in function.variables
            if each.name == meant and each.node.end < copy.start and each.scope.contains(copy)
        ),
        None,
    )
    # With one replacement the copy may well be right. It is suspect only if nothing else uses the twin.
    unused = variable is not None and not any(
        use.start > original.start and not is_overwritten(use) for use in variable.uses
    )
    exists = variable is not None or (
        not function.variable(kept[0]) and re.search(rf"\b{meant}\b", function.unit.text)
    )
    if any(node.code == meant for node in after) and changed < 2 or not (unused or (exists and changed >= 2)):
        return None
    if sum(kept[0].code in {node.code for node in twin.find(*_NAMES)} for twin in twins) > 1:
        return None
    return RULE.at(
        function.path, kept[0].line, line=original.line, old=old, new=new, kept=kept[0].code, meant=meant
    )


def _swap(old: str, new: str) -> tuple[str, str] | None:
    """The one word in which two names differ."""
    one, other = words(old), words(new)
    different = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    return different[0] if len(one) == len(other) and len(different) == 1 else None


def _respelled(name: str, old: str, new: str) -> str:
    def swap(found: re.Match[str]) -> str:
        part = found[0]
        if part.lower() != old:
            return part
        return new if part.islower() else new.upper() if name.isupper() else new.capitalize()

    return _PART.sub(swap, name)
