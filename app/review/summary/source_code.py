"""The product's own code: what is new, what is gone, and what works differently."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from app.domain.review import Point
from app.domain.text import Phrase
from app.review.summary.bodies import what_changed
from app.review.summary.edits import Edit
from app.review.summary.files import FileStory, Piece
from app.review.summary.signatures import users
from app.review.summary.wording import clauses, code, file_names, inside, names, say, some
from app.review.syntax.symbols import Symbol

TOLD_SINGLY = 3
_KINDS = {"function": "函数", "method": "方法", "property": "属性", "class": "类", "type": "类型"}
# The first line of the docstring that follows the first colon to end a line.
_DOCSTRING = re.compile(r'(?:(?!:\n).)*:\n\s*r?"""\s*([^\n"]{8,100}?)[.。]?\s*(?:"""|\n\s*\n)', re.DOTALL)

Placed = tuple[FileStory, Symbol]
Edited = list[tuple[Symbol, Symbol, list[Piece]]]


def come_and_gone(
    stories: Sequence[FileStory], replaced: Set[Edit]
) -> tuple[list[Placed], list[Placed], list[Placed]]:
    """Symbols added, removed, and moved between files: the weightiest first, each name once."""
    added = _ranked([(story, symbol) for story in stories for symbol in story.symbols.added])
    removed = _ranked([(story, symbol) for story in stories for symbol in story.symbols.removed])
    for name, (_, symbol) in list(removed.items()):
        for edit in replaced:
            successor = name.removesuffix(edit.old) + edit.new
            if symbol.short_name == edit.old and name in removed and successor in added:
                del removed[name], added[successor]
    return (
        [placed for name, placed in added.items() if name not in removed],
        [placed for name, placed in removed.items() if name not in added],
        [placed for name, placed in added.items() if name in removed and removed[name][0] is not placed[0]],
    )


def additions(added: Sequence[Placed], stories: Sequence[FileStory]) -> Iterator[Point]:
    major = [placed for placed in added if _is_major(placed[1])]
    if len(major) <= TOLD_SINGLY:
        for story, symbol in major:
            yield _one_addition(story, symbol, stories)
        added = [placed for placed in added if placed not in major]
    if added:
        yield Point(say("New definitions", "新增定义"), _by_file(added))


def removals(
    removed: Sequence[Placed], moved: Sequence[Placed], stories: Sequence[FileStory]
) -> Iterator[Point]:
    if removed:
        yield Point(say("Definitions removed", "删除定义"), _by_file(removed))
    if moved:
        yield Point(say("Moved here from other files", "从其他文件移入"), _by_file(moved))
    if renamed := dict.fromkeys(
        Edit(old.name, new.name) for story in stories for old, new in story.symbols.renamed
    ):
        yield Point(say("Renamed", "重命名"), some([edit.in_words() for edit in renamed][:3], len(renamed)))


def modifications(stories: Sequence[FileStory], unparsed: Sequence[str], room: int) -> Iterator[Point]:
    """At most `room` points. Copies of a file that get the same edit share one."""
    edited = {
        story: found for story in stories if (found := edited_symbols(story)) or _has_loose_edits(story)
    }
    alike = defaultdict(list)
    for story in sorted(edited, key=lambda story: (not edited[story], -story.size)):
        alike[_inside_file(story, edited[story], room=3 if len(edited) <= 2 else 2)].append(story)
    groups = list(alike.items())
    singly = groups if len(groups) + bool(unparsed) <= room else groups[: room - 1]
    for detail, group in singly:
        yield Point(
            say("Changes in {files}", "修改 {files}", files=names((s.name for s in group), 2)), detail
        )
    rest = [story for _, group in groups[len(singly) :] for story in group]
    if paths := [*(story.path for story in rest), *unparsed]:
        symbols = [new.name for story in rest for _, new, _ in edited[story]]
        among = say("in {names}", "涉及 {names}", names=names(symbols, 3)) if symbols else None
        label = say("Other source changes", "其他源码改动") if singly else say("Source changes", "源码改动")
        yield Point(label, clauses([file_names(paths), among]))


def edited_symbols(story: FileStory) -> Edited:
    """Functions and values whose change is not yet told, the largest edit first."""
    found = []
    owners = {symbol.owner for symbol in story.new_symbols}
    for old, new in story.symbols.changed:
        pieces = [part for piece in story.pieces if (part := piece.within(old, new)).size]
        if pieces and new.name not in owners:
            found.append((old, new, pieces))
    return sorted(found, key=lambda each: -sum(piece.size for piece in each[2]))


def _inside_file(story: FileStory, edited: Edited, room: int) -> Phrase:
    if not edited:
        return what_changed(story.pieces, "\n".join(story.old_lines), "\n".join(story.new_lines))
    alike = defaultdict(list)
    for old, new, pieces in edited:
        alike[what_changed(pieces, story.old_text(old), story.new_text(new))].append(new.name)
    parts = [inside(names(group, 3), what) for what, group in list(alike.items())[:room]]
    if rest := [name for group in list(alike.values())[room:] for name in group]:
        parts.append(say("also {names}", "另修改 {names}", names=names(rest, 2)))
    return clauses(parts)


def _has_loose_edits(story: FileStory) -> bool:
    """Outside any symbol. Those that accompany symbols that came or went are imports and the like."""
    changes = story.symbols
    return bool(story.pieces) and not (changes.added or changes.removed or changes.renamed)


def _one_addition(story: FileStory, symbol: Symbol, stories: Sequence[FileStory]) -> Point:
    label = say(
        "New {en} {name}", "新增{zh} {name}", en=symbol.kind, zh=_KINDS[symbol.kind], name=code(symbol.name)
    )
    written = "\n".join(story.file.new.lines[symbol.line - 1 : symbol.end_line]) if story.file.new else ""
    docstring = _DOCSTRING.match(written, 0, 1500)
    used_by = users(symbol, stories)
    members = [s.short_name for s in story.new_symbols if s.owner == symbol.name and s.kind == "method"]
    parts = [
        say("“{text}”", "“{text}”", text=docstring[1]) if docstring else None,
        say("in {file}", "位于 {file}", file=code(story.name)),
        say("with {names}", "含 {names}", names=names(members, 3)) if members else None,
        say("used by {names}", "用于 {names}", names=names(used_by, 3)) if used_by else None,
    ]
    return Point(label, clauses(parts))


def _is_major(symbol: Symbol) -> bool:
    """A field or an alias on one line is not."""
    return symbol.kind in ("class", "function", "method") or (
        symbol.kind in _KINDS and symbol.end_line > symbol.line
    )


def _ranked(placed: list[Placed]) -> dict[str, Placed]:
    unique: dict[str, Placed] = {}
    for each in sorted(placed, key=lambda each: (not _is_major(each[1]), each[1].line - each[1].end_line)):
        unique.setdefault(each[1].name, each)
    return unique


def _by_file(placed: Sequence[Placed]) -> Phrase:
    groups = defaultdict(list)
    for story, symbol in placed:
        groups[story.name].append(symbol.name)
    paths, limit = list(groups), 4 if len(groups) < 3 else 2
    parts = [
        say("{names} in {file}", "{file} 中的 {names}", names=names(groups[path], limit), file=code(path))
        for path in paths[:3]
    ]
    if paths[3:]:
        parts.append(say("more in other files", "其他文件从略"))
    return clauses(parts)
