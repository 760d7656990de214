"""What goes with the code: tests, documentation, build scripts and configuration."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from app.domain.review import Point
from app.domain.text import Phrase
from app.review.summary.bodies import first_line, small_edit
from app.review.summary.files import FileStory, Role
from app.review.summary.sections import sections_changed
from app.review.summary.source_code import edited_symbols
from app.review.summary.wording import clauses, file_names, inside, names, say
from app.review.syntax.symbols import Symbol

TOLD_SINGLY = 3
# Among more files than this, no single one is worth picking out.
PICKED_FROM = 10
TEST_FILES_READ = 15
_LABELS: dict[Role, Phrase] = {
    "config": Phrase("Configuration and data", "配置与数据"),
    "build": Phrase("Build and scripts", "构建与脚本"),
    "example": Phrase("Examples", "示例"),
    "docs": Phrase("Documentation", "文档"),
}


def tests(every: Sequence[FileStory], subjects: Sequence[Symbol]) -> Iterator[Point]:
    """`subjects` are the product's symbols that the change adds or edits."""
    stories = every[:TEST_FILES_READ]
    added = [(story, s) for story in stories for s in story.symbols.added if s.kind == "test"]
    edited = [(story, new) for story in stories for _, new, _ in edited_symbols(story) if new.kind == "test"]
    removed = [s for story in stories for s in story.symbols.removed if s.kind == "test"]
    parts = [
        _cases(say("adds", "新增"), [test for _, test in added]),
        _cases(say("changes", "修改"), [test for _, test in edited]),
        _cases(say("removes", "删除"), removed),
    ]
    if any(parts):
        words = {word for story, test in added + edited for word in re.findall(r"\w+", story.new_text(test))}
        if covered := [symbol.name for symbol in subjects if _is_named(symbol, words)]:
            parts.append(say("using {names}", "用到本次改动的 {names}", names=names(covered, 3)))
        parts.append(say("in {files}", "位于 {files}", files=file_names([story.path for story in every])))
    if every:
        yield Point(say("Tests", "测试"), clauses(parts) if any(parts) else _file_by_file(every))


def other_files(stories: Sequence[FileStory]) -> Iterator[Point]:
    for role, label in _LABELS.items():
        if group := [story for story in stories if story.role == role]:
            yield Point(label, _file_by_file(group))


def _is_named(symbol: Symbol, words: set[str]) -> bool:
    """A method with a plain name, such as `run`, needs its class beside it."""
    distinct = not symbol.owner or symbol.owner in words or "_" in symbol.short_name.strip("_")
    return distinct and symbol.kind != "variable" and symbol.short_name in words


def _cases(verb: Phrase, cases: Sequence[Symbol]) -> Phrase | None:
    shown = names((case.short_name for case in cases), 2)
    return say("{verb} {names}", "{verb}用例 {names}", verb=verb, names=shown) if cases else None


def _file_by_file(stories: Sequence[FileStory]) -> Phrase:
    new = [story.path for story in stories if not story.file.old]
    edited = sorted((story for story in stories if story.file.old), key=lambda story: -story.size)
    parts = [say("adds {files}", "新增 {files}", files=file_names(new))] if new else []
    alike = defaultdict(list)
    for story in edited if len(edited) <= PICKED_FROM else ():
        alike[_gist(story)].append(story)
    singly = list(alike.items())[: TOLD_SINGLY - (len(alike) > TOLD_SINGLY)]
    parts += (inside(names((story.name for story in group), 2), gist) for gist, group in singly)
    if rest := [story.path for story in edited if not any(story in group for _, group in singly)]:
        parts.append(say("changes {files}", "修改 {files}", files=file_names(rest)))
    return clauses(parts)


def _gist(story: FileStory) -> Phrase:
    if edit := small_edit(story.pieces):
        return edit
    if functions := [new.name for _, new, _ in edited_symbols(story)]:
        return say("edits {names}", "更新 {names}", names=names(functions, 3))
    if story.role != "docs" and story.size <= 6:
        return first_line(story.pieces)
    return sections_changed(story) or first_line(story.pieces)
