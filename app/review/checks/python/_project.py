"""What a repository's layout and metadata say about its Python code."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from app.review.context import Snapshot, folders_above
from app.review.source import Source, words_of

OLDEST_MINOR = 7
# Classifiers go stale and READMEs list past releases too, so neither vouches for anything older.
OLDEST_MINOR_MENTIONED = 9
MAX_CLOSURE_FILES = 3000
PYTHON_FILES = ("*.py", "*.pyi")

_REQUIRES = re.compile(
    r"""(?:requires-python|python_requires|^python)\s*=\s*["']?\s*(?:>=|~=|\^)\s*3\.(\d+)""", re.M
)
_CLASSIFIER = re.compile(r"Programming Language :: Python :: 3\.(\d+)")
_MENTION = re.compile(r"python\s?(?:>=?\s?)?3\.(\d+)", re.IGNORECASE)
IMPORT = re.compile(r"\n[ \t]*(?:from +([\w.]+) +import *(\([^)]*\)|(?:.*\\\n)*.*)|import +(.*))")
BASES = re.compile(r"class \w+\(([^)]*)\)")
_DOTTED = re.compile(r"[\w.]+")


@dataclass(frozen=True)
class OldestPython:
    minor: int
    # The file that says so.
    path: str


def oldest_python(snapshot: Snapshot, path: str) -> OldestPython | None:
    """From the nearest packaging file, read as text, or else from the README."""
    names = ("pyproject.toml", "setup.cfg", "setup.py")
    packaging = snapshot.read(posixpath.join(folder, name) for folder in ancestors_of(path) for name in names)
    readmes = snapshot.read(["README.md", "README.rst"])
    for pattern, sources, floor in (
        (_REQUIRES, packaging, OLDEST_MINOR),
        (_CLASSIFIER, packaging, OLDEST_MINOR_MENTIONED),
        (_MENTION, readmes, OLDEST_MINOR_MENTIONED),
    ):
        for source in sources.values():
            if minors := pattern.findall(source.text):
                return OldestPython(max(min(map(int, minors)), floor), source.path)
    return None


@lru_cache(maxsize=4096)
def ancestors_of(path: str) -> list[str]:
    """The folders with no slash at their end: the nearest first, and last the root, which is empty."""
    return [folder.rstrip("/") for folder in reversed(folders_above(path))]


def import_roots(snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    """The folders that absolute imports start from: the usual ones, then those above the files' packages."""

    def is_package(folder: str) -> bool:
        return f"{folder}/__init__.py" in snapshot.tree

    roots = [root for root in ("", "src", "python") if not is_package(root)]
    for path in paths:
        if packages := [folder for folder in ancestors_of(path) if is_package(folder)]:
            roots.append(posixpath.dirname(packages[-1]))
    return list(dict.fromkeys(roots))


def module_files(snapshot: Snapshot, stem: str) -> list[str]:
    candidates = (f"{stem}.py", f"{stem}.pyi", f"{stem}/__init__.py", f"{stem}/__init__.pyi")
    return [path for path in candidates if path in snapshot.tree]


def module_stems(module: str, importer: str, roots: Iterable[str]) -> list[str]:
    """Where an import such as `..a.b` may be found, as paths without a suffix."""
    name = module.lstrip(".")
    above = ancestors_of(importer)
    level = len(module) - len(name)
    starts = above[level - 1 : level] if level else dict.fromkeys([*roots, *above])
    return [f"{start}/{name.replace('.', '/')}".strip("/") for start in starts]


def import_closure(
    snapshot: Snapshot, sources: dict[str, Source], wanted: set[str], roots: list[str]
) -> dict[str, Source]:
    """The files, and as much of what they import from the repository as bears on the wanted names."""
    words = set(wanted)
    closure: dict[str, Source] = {}
    tried: set[str] = set()
    while sources and len(closure) < MAX_CLOSURE_FILES:
        closure |= sources
        stems = {folder for path in sources for folder in ancestors_of(path)}
        for path, source in sources.items():
            words.update(words_of(" ".join(BASES.findall(source.text))))
            for module in imported_names(source.text, words):
                stems.update(module_stems(module, path, roots))
        found = {path for stem in stems - tried for path in module_files(snapshot, stem)}
        tried |= stems
        sources = snapshot.read(sorted(found - closure.keys()))
    return closure


def imported_names(text: str, wanted: set[str] | None = None) -> Iterator[str]:
    """By pattern, which is many times faster than parsing. A name too many costs nothing."""
    for package, names, modules in IMPORT.findall(f"\n{text}"):
        listed = _DOTTED.findall(names or modules)
        if (
            wanted is None
            or "*" in names
            or any(name.rpartition(".")[2] in wanted for name in listed if name != "as")
        ):
            prefix = package if package.endswith(".") or not package else f"{package}."
            yield from filter(None, (package, *(prefix + name for name in listed)))
