"""An edit to an existing function that narrows a variable."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import edited_definitions, functions_of, replaced_definitions
from app.review.context import ChangedFile, ReviewContext
from app.review.syntax.cpp import Definition
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import headers_of
from app.review.syntax.cpp_types import bits, type_of
from app.review.triage import is_test

NARROWED = Rule(
    "cpp.narrowed-type",
    Priority.P2,
    0.65,
    Phrase(
        "`{name}` was `{old}` and is now `{new}`, but it still receives the 64-bit `{value}`.",
        "`{name}` 的类型由 `{old}` 改成了 `{new}`，但它接收的 `{value}` 仍是 64 位的值。",
    ),
    Phrase("Keep the wider type, or check the range first.", "请保留原来的宽类型，或先检查取值范围。"),
)


@check("cpp.edited-functions", "cpp")
def edited_functions(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    edited = [file for file in files if file.old and file.new and not is_test(file.path)]
    edited = [file for file in edited if _may_narrow(file)]
    seen = headers_of(context.head).seen_from(file.new for file in edited if file.new)
    for file in edited:
        assert file.old and file.new
        before: dict[str, list[Definition]] = defaultdict(list)
        for each in replaced_definitions(file):
            before[each.name] += [each] if each.has_body else []
        after = edited_definitions(file)
        names = Counter(each.name for each in after if each.has_body)
        for new in functions_of(
            seen[file.path],
            [each for each in after if each.has_body and len(before[each.name]) == names[each.name] == 1],
        ):
            (old,) = functions_of([file.old], before[new.definition.name])
            if old.parsed and new.parsed:
                yield from _narrowed(old, new)


def _may_narrow(file: ChangedFile) -> bool:
    """Far quicker than reading both versions of each function."""
    removed, added = (re.findall(r"\w+", " ".join(lines)) for lines in (file.removed_text, file.added_text))
    return any(bits(word) == 64 for word in removed) and any(0 < bits(word) < 64 for word in added)


def _narrowed(old: Function, new: Function) -> Iterator[Finding]:
    types = defaultdict(set)
    for each in old.variables:
        types[each.name].add(each.type)
    for each in new.variables:
        was = next(iter(types[each.name])) if len(types[each.name]) == 1 else ""
        if (
            bits(was) == 64 > bits(each.type) > 0
            and each.value
            and bits(type_of(new, each.value)) == 64
            and each.value.bare.operator not in ("%", "&")
        ):
            yield NARROWED.at(
                new.path, each.node.line, name=each.name, old=was, new=each.type, value=each.value.text
            )
