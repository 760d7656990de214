"""Copied code in which a name was replaced in some places and forgotten in one."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.cpp._twins import respelled, swapped_word
from app.review.syntax.cpp_expressions import callee, chains, is_constant, is_macro, words
from app.review.syntax.cpp_function import Function, is_overwritten
from app.review.syntax.cpp_tree import Node
from app.review.triage import is_test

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

# How far back the original may be, and how many statements a copy may span.
_REACH = 6
_NAMES = ("identifier", "field_identifier")
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\w+')


def find(function: Function) -> Iterator[Finding]:
    found: dict[int, Finding] = {}
    # A test's expectations repeat one shape with every mix of names.
    for original, copy in _copies(function) if not is_test(function.path) else ():
        before, after = ([name for each in part for name in each.find(*_NAMES)] for part in (original, copy))
        if len(before) == len(after):
            # Either may have been copied from the other.
            for slip in filter(None, (_slip(function, before, after), _slip(function, after, before))):
                found.setdefault(slip.line, slip)
    yield from found.values()


def _copies(function: Function) -> Iterator[tuple[list[Node], list[Node]]]:
    """Pairs of runs of statements, or of operands, that have the same shape."""
    groups = [block.children for block in function.node.find("compound_statement")]
    for group in groups + [parts for _, parts in chains(function.node, "&&", "||")]:
        shapes = [_TOKEN.sub("", each.code) for each in group] if len(group) > 1 else []
        for index, shape in enumerate(shapes):
            twins = [other for other in range(max(0, index - _REACH), index) if shapes[other] == shape]
            yield from (([group[other]], [group[index]]) for other in twins[-2:])
            for length in (index - other for other in twins if other < index - 1):
                if shapes[index - length : index] == shapes[index : index + length]:
                    yield group[index - length : index], group[index : index + length]
                    break
    for branch in function.node.find("if_statement"):
        if (other := branch.get("alternative")) and other.children:
            later = other.children[0]
            parts = ("condition", "consequence") if later.kind == "if_statement" else ()
            yield (
                [branch[part] for part in parts or ["consequence"]],
                [later[part] for part in parts] or [later],
            )


def _slip(function: Function, before: list[Node], after: list[Node]) -> Finding | None:
    pairs = list(zip(before, after, strict=True))
    swaps = [swapped_word(was.code, node.code) for was, node in pairs if was.code != node.code]
    if len(set(swaps)) != 1 or not swaps[0]:
        return None
    old, new = swaps[0]
    kept = [node for was, node in pairs if was.code == node.code and old in words(node.code)]
    # In the original the forgotten name agrees with all the others; in the copy it alone does not.
    if (
        len(kept) != 1
        or any(new in words(node.code) for node in before)
        or is_macro(callee(kept[0].user))
        or kept[0].user.kind == "subscript_argument_list"
        # Beyond a first and a second, numbered names are mostly temporaries that are mixed freely.
        or (old.isdigit() and ({old, new} != {"1", "2"} or is_constant(kept[0])))
    ):
        return None
    meant = respelled(kept[0].code, old, new)
    if not _is_likelier(function, kept[0], meant, len(swaps)):
        return None
    line = before[after.index(kept[0])].line
    return RULE.at(function.path, kept[0].line, line=line, old=old, new=new, kept=kept[0].code, meant=meant)


def _is_likelier(function: Function, kept: Node, meant: str, replacements: int) -> bool:
    if not (variable := function.variable(kept)):
        is_method = kept.kind == "field_identifier" and kept.user.user.kind == "call_expression"
        return (
            replacements > 1 and not is_method and re.search(rf"\b{meant}\b", function.unit.text) is not None
        )
    visible = (
        each for each in function.variables if each.node.end < kept.start and each.scope.contains(kept)
    )
    if not (twin := next((each for each in visible if each.name == meant), None)):
        return False
    statement = kept.enclosing("declaration", "expression_statement")
    if statement and statement.contains(twin.node):
        return False
    # After a single replacement the copy may well be right. It is suspect only if nothing reads the twin.
    if replacements == 1:
        return all(is_overwritten(use) for use in twin.uses)
    # A forgotten replacement leaves one of the pair used more often than the other.
    return len(twin.uses) < len(variable.uses)
