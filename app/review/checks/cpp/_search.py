"""Finding C and C++ names across the repository. A search reads every source file, so names are batched."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from posixpath import commonprefix

from app.git.repository import decode
from app.review.context import Snapshot
from app.review.source import Source
from app.review.syntax.cpp import parse
from app.review.syntax.cpp_text import DIRECTIVE, bare_code

# A name that so many files use belongs to a library outside the repository, or to a change too wide to judge.
MAX_FILES = 60
MAX_NAMES = 150
SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")
_HEADERS = ("*.h", "*.hh", "*.hpp", "*.hxx", "*.cuh", "*.inl", "*.inc", "*.def", "*.in")
_SOURCES = (*(f"*{suffix}" for suffix in SOURCE_SUFFIXES), "*.cu")
_ALL_FILES = (*_HEADERS, *_SOURCES)
_NAME = re.compile(r"[A-Za-z_]\w*")


def files_using(
    snapshot: Snapshot, names: Iterable[str], pathspecs: Sequence[str] = _ALL_FILES, near: Sequence[str] = ()
) -> dict[str, list[Source]]:
    """For each name, the files that have it outside comments and strings."""
    found = files_mentioning(snapshot, names, pathspecs, near)
    return {name: [each for each in sources if name in names_in(each)] for name, sources in found.items()}


def files_mentioning(
    snapshot: Snapshot, names: Iterable[str], pathspecs: Sequence[str] = _ALL_FILES, near: Sequence[str] = ()
) -> dict[str, list[Source]]:
    """One search for all names. Too common a name is left out, or gets the files `near` some path."""
    wanted = sorted(set(names))[:MAX_NAMES]
    if not wanted:
        return {}
    pattern = rf"\b(?:{'|'.join(map(re.escape, wanted))})\b"
    # A user's own settings could add to what is printed.
    grep = ("grep", "-zoIP", "--no-color", "--no-column", "--no-line-number")
    output = snapshot.repository.run(*grep, pattern, snapshot.revision, "--", *pathspecs, accept=(0, 1))
    paths: dict[str, set[str]] = {name: set() for name in wanted}
    for record in decode(output).split("\n")[:-1]:
        path, _, name = record.rpartition("\0")
        paths.get(name, set()).add(path.removeprefix(f"{snapshot.revision}:"))

    def distance(path: str) -> tuple[int, str]:
        return -max((len(commonprefix([path, each])) for each in near[:1]), default=0), path

    rare = {
        name: sorted(found, key=distance)[:MAX_FILES]
        for name, found in paths.items()
        if near or len(found) <= MAX_FILES
    }
    sources = snapshot.read({path for found in rare.values() for path in found})
    return {name: [sources[path] for path in found if path in sources] for name, found in rare.items()}


@lru_cache(maxsize=512)
def outside_functions(source: Source) -> str:
    """The code in which a file can declare a name for others to see."""
    code, position, pieces = bare_code(source.text), 0, []
    for each in parse(source).functions:
        parameters = each.declarator.field("parameters") if each.declarator else None
        pieces.append(code[position : (parameters or each.raw).range().start.index])
        position = each.raw.range().end.index
    return ";".join([*pieces, code[position:], *(found[0] for found in DIRECTIVE.finditer(code))])


@lru_cache(maxsize=1024)
def names_in(source: Source) -> frozenset[str]:
    return frozenset(_NAME.findall(bare_code(source.text)))


def names_on(source: Source, lines: Iterable[int]) -> set[str]:
    code = bare_code(source.text).split("\n")
    return {name for line in lines for name in _NAME.findall(code[line - 1])}


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def is_compiled_alone(path: str) -> bool:
    return path.endswith(SOURCE_SUFFIXES)
