"""A new field that a function which handles all of its siblings leaves out."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import edited_definitions
from app.review.checks.cpp._search import SOURCE_SUFFIXES, names_in
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse

UNSET = Rule(
    "cpp.field-not-initialised",
    Priority.P2,
    0.75,
    Phrase(
        "`{function}` (`{where}`) takes a `{record}` from `{allocator}`, which does not clear memory, "
        "and sets {count} of its fields, but not the new `{field}`.",
        "`{function}`（`{where}`）用不会清零内存的 `{allocator}` 分配 `{record}`，设置了其中 {count} "
        "个字段，却没有设置新增的 `{field}`。",
    ),
    Phrase("Initialise `{field}` there.", "请在该处初始化 `{field}`。"),
)
UNCOMPARED = Rule(
    "cpp.field-not-compared",
    Priority.P2,
    0.75,
    Phrase(
        "`{function}` (`{where}`) uses all {count} other fields of `{record}`, but not the new `{field}`.",
        "`{function}`（`{where}`）用到了 `{record}` 的其他全部 {count} 个字段，却没有用到新增的 `{field}`。",
    ),
    Phrase("Handle `{field}` there too.", "请在该处一并处理 `{field}`。"),
)

_MIN_FIELDS = 3
_SHARE_SET = 0.75
_MEMBERWISE = re.compile(r"(?i)operator(?:==?|<|\(\))$|hash|equal|copy|clone|dup$")


@check("cpp.new-fields", "cpp")
def new_fields(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        for record, fields, added in _grown_records(file):
            stem = posixpath.splitext(file.path)[0]
            beside = context.head.read(stem + suffix for suffix in SOURCE_SUFFIXES)
            sources = {each.path: each.new for each in files if each.new} | beside
            for source in (each for each in sources.values() if record in names_in(each)):
                for function in parse(source).functions:
                    text = function.raw.text()
                    if record in text or record in function.name:
                        yield from _left_out(file.path, record, fields, added, source, function)


def _grown_records(file: ChangedFile) -> Iterator[tuple[str, list[str], list[Definition]]]:
    """Each record's name, the fields that it had, and those that it gains."""
    if not (file.old and file.new):
        return
    gained = defaultdict(list)
    for each in edited_definitions(file):
        if (
            each.kind == "property"
            and each.short_name not in names_in(file.old)
            and not re.search(r"static|union", each.raw.text())
            and not _is_in_union(each)
        ):
            gained[each.name.rpartition("::")[0]].append(each)
    for record, added in gained.items():
        fields = [
            each.short_name
            for each in parse(file.new).definitions
            if each.kind == "property" and each.name.rpartition("::")[0] == record and each not in added
        ]
        if len(fields) >= _MIN_FIELDS:
            yield record.rpartition("::")[2], fields, added


def _is_in_union(field: Definition) -> bool:
    return any(each.kind() == "union_specifier" for each in field.raw.ancestors())


def _left_out(
    path: str, record: str, fields: list[str], added: list[Definition], source: Source, function: Definition
) -> Iterator[Finding]:
    text = function.raw.text()
    used = set(re.findall(r"\w+", text))
    values = {"function": function.name, "where": f"{source.path}:{function.line}", "record": record}
    allocated = re.search(
        rf"(\w+) = (?:\([\w ]+\*\) ?)?(\w*malloc)\(sizeof ?\((?:\*\1|(?:struct )?{record})\)\)", text
    )
    for field in (each for each in added if each.short_name not in used):
        if (
            allocated
            and re.search(rf"{record} ?\* ?{allocated[1]}\b", text)
            and not re.search(rf"mem(?:set|cpy)\({allocated[1]}\b|\*{allocated[1]} = [^(\n]*;", text)
        ):
            count = sum(f"{allocated[1]}->{each}" in text for each in fields)
            if count >= _SHARE_SET * len(fields):
                yield UNSET.at(
                    path, field.line, field=field.short_name, allocator=allocated[2], count=count, **values
                )
        elif _MEMBERWISE.search(function.short_name) and used.issuperset(fields):
            yield UNCOMPARED.at(path, field.line, field=field.short_name, count=len(fields), **values)
