"""A name or a header that the change removes or renames while other code still uses it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import replaced_definitions
from app.review.checks.cpp._search import (
    files_mentioning,
    files_using,
    is_compiled_alone,
    line_at,
    names_in,
    outside_functions,
)
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_expressions import is_macro, words
from app.review.syntax.cpp_headers import INCLUDE, Declarations, headers_of, path_beside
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
_ASKS_IF_DEFINED = re.compile(r"\s*#\s*(?:if|elif|undef)")
_MAY_DECLARE = r"\b(?:enum\b[^;]*|using\s[^;]*|template\s*<[^;{]*|[A-Z_]{4}\([^;()]*)"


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
            for each in replaced_definitions(file):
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
    """Errs towards yes: an enumerator, a local or the argument of a macro counts as well."""
    visible = headers_of(context.head).seen_from(sources[:1])[sources[0].path]
    mentioning = [source for source in (*visible, *sources[1:]) if name in source.text]
    return Declarations(mentioning).declares(name) or any(
        any(each.short_name == name for each in parse(source).definitions)
        or re.search(rf"{_MAY_DECLARE}{name}\b\s*[,;=)>}}]", outside_functions(source))
        for source in mentioning
    )


def _use(context: ReviewContext, user: Source, origin: ChangedFile, definition: Definition) -> int | None:
    """The first line of a file that used to get the name from the file that has lost it."""
    assert origin.old
    changed = next((file for file in context.files if file.path == user.path), None)
    before = changed.old if changed else user
    # With a new include, the definition may now come from a library's header.
    if not before or _gains_include(origin) or (changed and _gains_include(changed)):
        return None
    seen = headers_of(context.base).seen_from([before], depth=4)[before.path]
    if origin.old.path not in {source.path for source in seen}:
        return None
    # `x.name` may belong to any class, so it counts only in a file that names this one.
    code, owner = bare_code(user.text), definition.name.partition("::")[0]
    is_member = (
        definition.kind in ("property", "method")
        and owner in names_in(user)
        and len(words(definition.short_name)) > 1
    )
    for found in re.finditer(rf"\b{definition.short_name}\b", code):
        line_start = code[code.rfind("\n", 0, found.start()) + 1 : found.start()]
        if (is_member or not _MEMBER.search(line_start)) and not _ASKS_IF_DEFINED.match(line_start):
            return line_at(code, found.start())
    return None


def _gains_include(file: ChangedFile) -> bool:
    old, new = (set(INCLUDE.findall(side.text if side else "")) for side in (file.old, file.new))
    return bool(new - old)


def _removed_headers(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    olds = (file.old.path for file in files if file.old and (not file.new or file.diff.renamed))
    gone = {path for path in olds if not is_compiled_alone(path)}
    names = {posixpath.basename(path) for path in gone}
    moved = {posixpath.basename(file.path) for file in files if file.new}
    for name, sources in files_mentioning(context.head, names).items():
        for source in sources:
            for found in INCLUDE.finditer(source.text):
                if posixpath.basename(found[1]) != name or bare_code(source.text)[found.start()] != "#":
                    continue
                origin = headers_of(context.base).resolve(source.path, found[1])
                # A deleted header that was found by its name alone may now be supplied by a library.
                is_certain = name in moved or origin == path_beside(source.path, found[1])
                if (
                    origin in gone
                    and is_certain
                    and not headers_of(context.head).resolve(source.path, found[1])
                ):
                    yield HEADER.at(
                        source.path, line_at(source.text, found.start()), name=found[1], origin=origin
                    )
