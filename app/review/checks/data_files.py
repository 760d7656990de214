"""JSON, YAML, TOML and XML that no longer parse, or that give one key two values."""

import re
from collections import Counter
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.data import Broken, RepeatedKey, faults
from app.review.triage import is_test

BROKEN = Rule(
    "data.syntax",
    Priority.P1,
    0.95,
    Phrase("The file is not valid {format}: {problem}.", "文件不是合法的 {format}：{problem}。"),
    Phrase("Look at this line and the one before it.", "请检查该行及其上一行。"),
)
REPEATED = Rule(
    "data.duplicate-key",
    Priority.P2,
    0.9,
    Phrase(
        "The key `{key}` is given on line {other} too, and a reader keeps only one of the two.",
        "键 `{key}` 与第 {other} 行重复，解析时只会保留其中一个。",
    ),
    Phrase("Merge the two, or rename one.", "请合并两处，或修改其中一个键名。"),
)

MAX_PER_FILE = 5
_TEMPLATE = re.compile(r"(?<!\$)\{\{|\{%|<%|@[A-Z_]{3,}@|[:=] *\$\{?[A-Za-z_]+\}?,?$|^<{7} ", re.MULTILINE)
_BROKEN_ON_PURPOSE = re.compile(
    r"invalid|bad|broken|malformed|corrupt|error|fail|wrong|dup|illegal", re.IGNORECASE
)


@file_check("data", "json", "yaml", "toml", "xml")
def data_files(file: ChangedFile) -> Iterator[Finding]:
    new = file.new
    if not new or not new.text.strip() or (is_test(file.path) and _BROKEN_ON_PURPOSE.search(file.path)):
        return
    found = faults(new)
    earlier = faults(file.old) if found and file.old and file.old.language == new.language else []
    if any(isinstance(fault, Broken) for fault in earlier):
        return
    if broken := [fault for fault in found if isinstance(fault, Broken)]:
        if not _is_template(new, broken[0].line):
            line = min(broken[0].line, len(new.lines))
            yield BROKEN.at(file.path, line, format=(new.language or "").upper(), problem=broken[0].problem)
        return
    repeats = [fault for fault in found if isinstance(fault, RepeatedKey)]
    fresh = Counter(r.key for r in repeats) - Counter(r.key for r in earlier if isinstance(r, RepeatedKey))
    ours = [r for r in repeats if fresh[r.key] and (file.touches(r.line) or file.touches(r.first_line))]
    for repeat in (ours or [r for r in repeats if fresh[r.key]])[:MAX_PER_FILE]:
        line, other = sorted((repeat.line, repeat.first_line), key=lambda number: not file.touches(number))
        yield REPEATED.at(file.path, line, key=repeat.key, other=other)


def _is_template(source: Source, line: int) -> bool:
    """A conflict marker counts too, since it has its own finding."""
    return bool(_TEMPLATE.search("\n".join(source.lines[max(line - 3, 0) : line + 1])))
