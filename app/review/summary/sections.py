"""Where an edit lies in a file that has no symbols: under which heading, key or function."""

import re
from collections.abc import Iterator

from app.domain.text import Phrase
from app.review.summary.files import FileStory
from app.review.summary.wording import join, names, say

_TABLE = re.compile(r"\[+([^\]]{1,60})\]+\s*$")
_OPENINGS = {
    ".md": re.compile(r"#{1,6} +(.{1,60}?)\s*(?:<a .*)?$"),
    ".rst": re.compile(r"\.\. (?:class|function|method|setting):: ([\w.]+)"),
    ".toml": _TABLE,
    ".ini": _TABLE,
    ".cfg": _TABLE,
    ".sh": re.compile(r"(?:function +(?=\w)|(?=[\w-]+ *\(\)))([\w-]+)"),
    ".cmake": re.compile(r"(?:function|macro) *\( *(\w+)", re.IGNORECASE),
    # An entry of a list goes by its first value, and anything else by its key.
    ".yaml": re.compile(r" {0,6}- \w+: *[\"']?([\w./-]{2,60})| {0,2}([\w./-]{1,60}):"),
    ".json": re.compile(r'[ \t]{1,4}"([^"]{1,60})" *:'),
}
_ALIASES = {".yml": ".yaml", "CMakeLists.txt": ".cmake"}
_CLOSING = re.compile(r"\}\s*$|end(function|macro)\b", re.IGNORECASE)


def sections_changed(story: FileStory) -> Phrase | None:
    before, after = dict(_titles(story.path, story.old_lines)), dict(_titles(story.path, story.new_lines))
    old_titles, new_titles = set(before.values()), set(after.values())
    touched = [after[n] for piece in story.pieces for n in piece.new if n in after]
    touched += [before[n] for piece in story.pieces for n in piece.old if n in before]
    noun = "章节" if story.role == "docs" else ""
    groups = (
        ("adds {names}", "新增{noun} {names}", [title for title in touched if title not in old_titles]),
        ("removes {names}", "删除{noun} {names}", [title for title in touched if title not in new_titles]),
        (
            "edits {names}",
            "更新{noun} {names}",
            [title for title in touched if title in old_titles and title in new_titles],
        ),
    )
    parts = [say(en, zh, noun=noun, names=names(titles, 3)) for en, zh, titles in groups if titles]
    return join(parts[:2], Phrase(", ", "，")) if parts else None


def _titles(path: str, lines: list[str]) -> Iterator[tuple[int, str]]:
    """For each line, the section that it is in."""
    name = path.rpartition("/")[2]
    suffix = "." + name.rpartition(".")[2].lower()
    suffix = _ALIASES.get(name) or _ALIASES.get(suffix, suffix)
    opening = _OPENINGS.get(suffix)
    title, in_code = "", False
    for number, line in enumerate(lines if opening else (), start=1):
        in_code ^= suffix == ".md" and line.lstrip().startswith("```")
        if opening and not in_code and (found := opening.match(line, 0, 300)):
            title = found[found.lastindex or 0]
        if title:
            yield number, title
        if suffix in (".sh", ".cmake") and _CLOSING.match(line):
            title = ""
