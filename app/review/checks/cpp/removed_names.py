"""A name or a header that the change removes or renames while other code still uses it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import changed_definitions
from app.review.checks.cpp._search import (
    ALL_FILES,
    MAX_FILES,
    MAX_NAMES,
    files_using,
    is_compiled_alone,
    line_at,
    names_in,
)
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_expressions import is_macro
from app.review.syntax.cpp_headers import Declarations, headers_of
from app.review.syntax.cpp_text import bare_code

NAME = Rule(
    "cpp.removed-name",
    Priority.P1,
    0.85,
    Phrase(
        "This change removes the definition of `{name}` from `{origin}`, but it is still used here, and "
        "nothing else in the repository defines it.",
        "本次变更从 `{origin}` 中删除了 `{name}` 的定义，但此处仍在使用它，仓库中也没有其他定义。",
    ),
    Phrase("Update this use, or keep the definition.", "请同步修改此处，或保留该定义。"),
)
HEADER = Rule(
    "cpp.removed-header",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` meant `{origin}`, which this change removes or moves. No file in the repository "
        "matches it now.",
        "`{name}` 原本指向 `{origin}`，该文件已被本次变更删除或移动，仓库中不再有与之匹配的文件。",
    ),
    Phrase("Update the include.", "请同步修改这条 include。"),
)

_MIN_LENGTH = 5
_MAX_PER_NAME = 2
_MEMBER = re.compile(r"(?:\.|->)\s*\Z")
_INCLUDED = re.compile(r'#[ \t]*include[ \t]*"([^"\n]+)"')


@check("cpp.removed-names", "cpp")
def removed_names(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    removed = _removed(files)
    shared = [name for name, (file, each) in removed.items() if _is_shared(file, each)]
    users = files_using(context.head, shared)
    for name, (file, definition) in removed.items():
        assert file.old
        own = [file.new] if file.new and name in names_in(file.new) else []
        sources = users.get(name, []) if name in shared else own
        if sources and not _is_defined(context, name, sources):
            uses = ((source, line) for source in sources if (line := _use(context, source, file, definition)))
            for source, line in islice(uses, _MAX_PER_NAME):
                yield NAME.at(source.path, line, name=name, origin=file.old.path)
    yield from _removed_headers(context, files)


def _removed(files: Sequence[ChangedFile]) -> dict[str, tuple[ChangedFile, Definition]]:
    """What the old files defined on lines that are gone, and no changed file defines now."""
    removed = {}
    for file in files:
        if file.old and file.diff.removed_lines:
            for each in changed_definitions(file.old, (hunk.old for hunk in file.diff.hunks if hunk.old)):
                name = each.short_name
                if (
                    name.isidentifier()
                    and len(name) >= _MIN_LENGTH
                    and each.kind != "test"
                    and not _is_fallback(file.old, each)
                    and not (is_macro(name) and each.declarator)
                ):
                    removed[name] = file, each
    for file in files:
        if file.new and not names_in(file.new).isdisjoint(removed):
            for each in parse(file.new).definitions:
                removed.pop(each.short_name, None)
    return removed


def _is_fallback(source: Source, definition: Definition) -> bool:
    """A macro defined only where the system's headers have not."""
    return (
        definition.kind == "macro"
        and re.search(rf"(?:ifndef|defined)[\s(]+{definition.name}\b", source.text) is not None
    )


def _is_shared(file: ChangedFile, definition: Definition) -> bool:
    """Whether other files can see it."""
    return not is_compiled_alone(file.path) or (definition.has_body and not definition.is_internal)


def _is_defined(context: ReviewContext, name: str, sources: list[Source]) -> bool:
    """Errs towards yes: by a parsed definition, as an enumerator or a local, or through a macro's argument."""
    for source in headers_of(context.head).seen_from(sources[:1])[sources[0].path] + sources[1:]:
        if name in source.text:
            code = bare_code(source.text)
            if any(each.short_name == name for each in parse(source).definitions) or Declarations(
                [source]
            ).declares(name):
                return True
            if re.search(
                rf"\b(?:enum\b[^;]*|using\s[^;]*|template\s*<[^;{{]*|[A-Z_]{{4}}\([^;()]*){name}\b\s*[,;=)>}}]",
                code,
            ) and not _is_only_in_functions(source, name):
                return True
    return False


def _is_only_in_functions(source: Source, name: str) -> bool:
    return sum(each.raw.text().count(name) for each in parse(source).functions) >= bare_code(
        source.text
    ).count(name)


def _use(context: ReviewContext, user: Source, origin: ChangedFile, definition: Definition) -> int | None:
    """The first line of a file that used to get the name from the file that has lost it."""
    assert origin.old
    changed = next((file for file in context.files if file.path == user.path), None)
    before = changed.old if changed else user
    if not before or (changed and set(_INCLUDED.findall(user.text)) - set(_INCLUDED.findall(before.text))):
        return None
    if origin.new and set(_INCLUDED.findall(origin.new.text)) - set(_INCLUDED.findall(origin.old.text)):
        return None  # the definition may now come from a library's header
    seen = headers_of(context.base).seen_from([before], depth=4)[before.path]
    if origin.old.path not in {source.path for source in seen}:
        return None
    code, name = bare_code(user.text), definition.short_name
    for found in re.finditer(rf"\b{name}\b", code):
        line_start = code.rfind("\n", 0, found.start()) + 1
        before_it = code[line_start : found.start()]
        is_member = definition.kind in ("property", "method")
        if (is_member or not _MEMBER.search(before_it)) and not re.match(
            r"\s*#\s*(?:if|elif|undef)", before_it
        ):
            return line_at(code, found.start())
    return None


def _removed_headers(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    gone = {
        file.old.path
        for file in files
        if file.old and (not file.new or file.diff.renamed) and not is_compiled_alone(file.old.path)
    }
    names = sorted({posixpath.basename(path) for path in gone})[:MAX_NAMES]
    includers = context.head.read(context.head.paths_mentioning(names, ALL_FILES)[:MAX_FILES])
    for source in includers.values():
        for found in _INCLUDED.finditer(source.text):
            if posixpath.basename(found[1]) in names and bare_code(source.text)[found.start()] == "#":
                origin = headers_of(context.base).resolve(source.path, found[1])
                is_near = origin == posixpath.normpath(
                    posixpath.join(posixpath.dirname(source.path), found[1])
                )
                moved = any(
                    posixpath.basename(file.path) == posixpath.basename(found[1])
                    for file in files
                    if file.new
                )
                if (
                    origin in gone
                    and (is_near or moved)
                    and not headers_of(context.head).resolve(source.path, found[1])
                ):
                    yield HEADER.at(
                        source.path, line_at(source.text, found.start()), name=found[1], origin=origin
                    )
