"""Conflict markers left behind by a merge."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.context import ChangedFile

MARKER = Rule(
    "conflict.marker",
    Priority.P0,
    0.98,
    Phrase("A merge conflict marker was left in the file.", "文件中残留了合并冲突标记。"),
    Phrase("Resolve the conflict and delete its markers.", "请解决冲突并删除标记。"),
)

# A row of `=` alone proves nothing: it also underlines a heading.
_MARKER = re.compile(r"(<{7}|>{7})(?: [^<>]*)?$")


@file_check("conflicts")
def conflicts(file: ChangedFile) -> Iterator[Finding]:
    if not file.new or not ("<<<<<<<" in file.new.text or ">>>>>>>" in file.new.text):
        return
    opened, in_example = None, False
    for number, line in enumerate(file.new.lines, start=1):
        if file.new.language == "markdown" and line.lstrip().startswith(("```", "~~~")):
            in_example = not in_example
        if in_example or number not in file.diff.added_lines or not _MARKER.match(line):
            continue
        if line[0] == "<":
            opened = opened or number
        else:
            yield MARKER.at(file.path, opened or number, number)
            opened = None
    if opened:
        yield MARKER.at(file.path, opened)
