"""Folders and files that come, go or move as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from app.domain.change import SUBMODULE_MODE, FileChange
from app.domain.review import Point
from app.domain.text import Phrase
from app.review.context import Snapshot, folders_above
from app.review.summary.edits import Edit
from app.review.summary.files import FileStory, role_of
from app.review.summary.wording import (
    clauses,
    code,
    common_folder,
    file_count,
    file_names,
    inside,
    join,
    names,
    say,
    some,
)

MIN_FOLDER_FILES = 3
FOLDERS_TOLD_SINGLY = 2
# Reading the symbols of a whole new component would take long, and only a few are shown.
FILES_READ = 6

_ROLES = {
    "code": Phrase("source", "源码"),
    "test": Phrase("tests", "测试"),
    "docs": Phrase("docs", "文档"),
    "example": Phrase("examples", "示例"),
    "build": Phrase("build", "构建"),
    "config": Phrase("configuration or data", "配置或数据"),
}


def whole_folders(paths: Iterable[str], other_side: Snapshot) -> dict[str, list[str]]:
    """The topmost folders that the other side lacks, each with its paths. Largest first."""
    groups = defaultdict(list)
    exists: dict[str, bool] = {}
    for path in paths:
        for folder in folders_above(path)[1:]:
            if folder not in exists:
                exists[folder] = bool(other_side.paths_under(folder))
            if not exists[folder]:
                groups[folder].append(path)
                break
    large = sorted(
        (group for group in groups.values() if len(group) >= MIN_FOLDER_FILES), key=len, reverse=True
    )
    return {common_folder(group): group for group in large}


def added_folders(folders: dict[str, list[str]], stories: dict[str, FileStory]) -> Iterator[Point]:
    if len(folders) > FOLDERS_TOLD_SINGLY:
        yield _many_folders(say("New folders", "新增目录"), folders)
        return
    for folder, paths in folders.items():
        sources = [stories[path] for path in paths if path in stories and stories[path].role == "code"]
        largest = sorted(sources, key=lambda story: -len(story.file.diff.added_lines))[:FILES_READ]
        symbols = [s for story in largest for s in story.symbols.added if s.kind in ("class", "function")]
        main = sorted(symbols, key=lambda symbol: symbol.line - symbol.end_line)[:4]
        defines = say("defines {names}", "主要定义 {names}", names=names(s.name for s in main))
        label = say("New folder {folder}", "新增目录 {folder}", folder=code(folder))
        yield Point(label, clauses([_contents(paths), _parts(folder, paths), defines if main else None]))


def removed_folders(folders: dict[str, list[str]]) -> Iterator[Point]:
    if folders:
        yield _many_folders(say("Folders removed", "删除目录"), folders)


def moves(files: Sequence[FileChange]) -> Iterator[Point]:
    """Renames that share a pattern, such as one folder for another, are said once."""
    patterns = defaultdict(list)
    for file in files:
        if file.old and file.renamed:
            patterns[_differing_parts(file.old.path, file.path)].append((file.old.path, file.path))
    commonest = sorted(patterns, key=lambda pattern: -len(patterns[pattern]))[:3]
    shown = [_move(*pattern, patterns[pattern]) for pattern in commonest]
    if shown:
        total = file_count(sum(map(len, patterns.values())))
        yield Point(say("Moves {files}", "移动或重命名 {files}", files=total), some(shown, len(patterns)))


def submodules(files: Sequence[FileChange]) -> Iterator[Point]:
    moved = [
        inside(code(file.path), Edit(file.old.blob[:8], file.new.blob[:8]).in_words())
        for file in files
        if file.old and file.new and file.old.mode == file.new.mode == SUBMODULE_MODE
    ]
    if moved:
        yield Point(say("Submodules updated", "更新子模块"), some(moved[:3], len(moved)))


def removed_files(paths: Sequence[str]) -> Iterator[Point]:
    if paths:
        yield Point(say("Files removed", "删除文件"), file_names(paths, 4))


def _move(old: str, new: str, pairs: list[tuple[str, str]]) -> Phrase:
    if len(pairs) == 1:
        shared = len(common_folder(pairs[0]))
        return Edit(pairs[0][0][shared:], pairs[0][1][shared:]).in_words()
    starts = {before.partition(old)[0] for before, _ in pairs}
    start = starts.pop() if len(starts) == 1 else "…/"
    edit = Edit(start + old, start + new).in_words()
    return say("{edit} ({files})", "{edit}（{files}）", edit=edit, files=file_count(len(pairs)))


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    before, after = old.split("/"), new.split("/")
    suffix = ""
    while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
        before.pop()
        after.pop()
        suffix = "/"
    while len(before) > 1 and len(after) > 1 and before[0] == after[0]:
        del before[0], after[0]
    return "/".join(before) + suffix, "/".join(after) + suffix


def _many_folders(label: Phrase, folders: dict[str, list[str]]) -> Point:
    paths = [path for group in folders.values() for path in group]
    return Point(label, clauses([names(folders), _contents(paths)]))


def _contents(paths: Sequence[str]) -> Phrase:
    roles = Counter(map(role_of, paths)).most_common()
    parts = join(
        say("{role} {count}", "{role} {count}", role=_ROLES[role], count=count) for role, count in roles
    )
    return say("{files} ({parts})", "共 {files}（{parts}）", files=file_count(len(paths)), parts=parts)


def _parts(folder: str, paths: Sequence[str]) -> Phrase | None:
    inside = (path.removeprefix(folder) for path in paths if role_of(path) == "code")
    children = [path.partition("/")[0] + "/" for path in inside if "/" in path]
    return say("source in {names}", "源码位于 {names}", names=names(children, 5)) if children else None
