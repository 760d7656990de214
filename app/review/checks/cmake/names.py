"""CMake variables and functions, followed through every CMake file of the repository."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cmake import parse
from app.review.syntax.comments import without_comments

UNUSED = Rule(
    "cmake.unused-variable",
    Priority.P3,
    0.6,
    Phrase(
        "`{name}` is computed here, but no build file of the repository reads it.",
        "此处计算了 `{name}`，但仓库中没有任何构建文件读取它。",
    ),
    Phrase("Use it where it was meant to go, or delete it.", "请在本应使用它的地方用上它，或将其删除。"),
)
MISSPELT = Rule(
    "cmake.undefined-variable",
    Priority.P2,
    0.7,
    Phrase(
        "No build file sets `{name}`, so it expands to nothing. This file has `{close}`.",
        "没有任何构建文件设置 `{name}`，它会展开为空；本文件中有相近的 `{close}`。",
    ),
    Phrase("Correct the name.", "请修正变量名。"),
)
REMOVED = Rule(
    "cmake.removed-name",
    Priority.P1,
    0.8,
    Phrase(
        "This still uses `{name}`, whose only definition the change removes from `{origin}`.",
        "此处仍在使用 `{name}`，而本次改动删除了它在 `{origin}` 中的唯一定义。",
    ),
    Phrase("Update this use, or keep the definition.", "请同步修改此处，或保留定义。"),
)

MAX_NAMES = 60
MAX_FILES_READ = 200
_BUILD_FILES = ("*CMakeLists.txt", "*.cmake", "*.in", "*.sh", "*CMakePresets.json", "*setup.py")
# CMake and its modules read and set these themselves.
_BUILT_IN = re.compile(
    r"_?(CMAKE|CPACK|CTEST|PROJECT|BUILD|FETCHCONTENT|CUDA|ARG[CVN])|.*_(FOUND|ROOT|SOURCE_DIR|BINARY_DIR)$"
)
_READ = re.compile(r"\$\{(\w+)\}")


@check("cmake.names", "cmake", slow=True)
def cmake_names(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    idle = [each for file in files for each in _idle(file)]
    unset = [each for file in files for each in _unset(file)]
    gone = {name: file.path for file in files for name in _defined(file.old) - _defined(file.new)}
    wanted = [*(name for _, _, name in idle), *(name for _, _, name, _ in unset), *sorted(gone)][:MAX_NAMES]
    paths = context.head.paths_mentioning(wanted, _BUILD_FILES)
    if len(paths) > MAX_FILES_READ:
        return
    sources = context.head.read(paths)
    texts = {path: without_comments(source) for path, source in sources.items()}
    for path, line, name in idle:
        if name in wanted and not any(_is_read(name, text) for text in texts.values()):
            yield UNUSED.at(path, line, name=name)
    for path, line, name, close in unset:
        if name in wanted and not any(_may_set(name, text) for text in texts.values()):
            yield MISSPELT.at(path, line, name=name, close=close)
    for name in sorted(gone.keys() & wanted):
        if not any(_may_set(name, text) for text in texts.values()):
            uses = (use for source in sources.values() for use in _uses(name, source))
            for path, line in list(uses)[:1]:
                yield REMOVED.at(path, line, name=name, origin=gone[name])


def _defined(source: Source | None) -> set[str]:
    commands = parse(source).commands if source and not parse(source).stuck_at else ()
    names = (c.words[0] for c in commands if c.name in ("set", "function", "macro") and c.words)
    return {name for name in names if name.isidentifier() and not _BUILT_IN.match(name)}


def _idle(file: ChangedFile) -> Iterator[tuple[str, int, str]]:
    """New variables made from others. A constant may be a switch for a project that is fetched later."""
    if not file.new:
        return
    text, seen = without_comments(file.new), _defined(file.old)
    # Such a variable could be read under a name that is put together, as in `${${prefix}_DIR}`.
    endings = tuple(re.findall(r"\}(\w+)\}", text))
    beginnings = tuple(re.findall(r"\$\{(\w+)\$\{", text))
    for command in parse(file.new).commands:
        if command.name == "set" and len(words := command.words) > 1 and (name := words[0]) not in seen:
            computed = "${" in "".join(words[1:]) and not {"CACHE", "PARENT_SCOPE"} & {*words}
            plain = name.isidentifier() and not (_BUILT_IN.match(name) or name.endswith(endings))
            if (
                computed
                and plain
                and not name.startswith(beginnings)
                and not _is_read(name, text)
                and file.old
            ):
                seen.add(name)
                yield file.path, command.line, name


def _unset(file: ChangedFile) -> Iterator[tuple[str, int, str, str]]:
    """New references to a name that is one slip away from a name that the file does set."""
    if not file.new:
        return
    text, known = without_comments(file.new), _defined(file.new)
    counts = Counter(_READ.findall(text))
    for number, line in enumerate(text.split("\n"), start=1):
        for name in _READ.findall(line) if file.touches(number) else ():
            if counts.pop(name, 0) and not _BUILT_IN.match(name) and not (file.old and name in file.old.text):
                close = difflib.get_close_matches(name, known, n=1, cutoff=0.92)
                if (
                    close
                    and not _may_set(name, text)
                    and re.sub(r"\d", "", name) != re.sub(r"\d", "", close[0])
                ):
                    yield file.path, number, name, close[0]


def _is_read(name: str, text: str) -> bool:
    return len(re.findall(rf"\b{name}\b", text)) > len(re.findall(rf"(?i:set)\s*\(\s*{name}\b", text))


def _may_set(name: str, text: str) -> bool:
    """Almost any command can set a variable that it is given by name."""
    prefixes = re.findall(r"cmake_parse_arguments\s*\(\s*(?:PARSE_ARGV \d+ )?(\w+)", text, re.IGNORECASE)
    bare = rf"(?<![\w{{])(?:-D)?{name}\b(?!\s*\()"
    return bool(re.search(bare, text)) or name.startswith(tuple(f"{prefix}_" for prefix in prefixes))


def _uses(name: str, source: Source) -> Iterator[tuple[str, int]]:
    for command in parse(source).commands if source.language == "cmake" else ():
        if command.name == name.lower():
            yield source.path, command.line
        elif command.name not in ("message", "if", "elseif"):
            yield from ((source.path, each.line) for each in command.arguments if f"${{{name}}}" in each.text)
