"""One changed file as the summary sees it: its role, its real edits, and what became of its symbols."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from app.review.cache import Cache
from app.review.context import ChangedFile
from app.review.secrets import masked_lines
from app.review.source import Source, split_words
from app.review.summary.edits import squeezed
from app.review.syntax import python
from app.review.syntax.comments import without_comments
from app.review.syntax.symbols import Symbol, has_symbols, symbols_of
from app.review.triage import is_test

Role = Literal["code", "test", "docs", "example", "build", "config"]

_DOCS = re.compile(
    r"\.(md|markdown|rst|adoc)$|(^|/)(docs?/.*\.txt|README|LICEN[CS]E|NOTICE|CHANGE(S|LOG))$", re.I
)
_EXAMPLE = re.compile(r"(^|/)(examples?|samples?|demos?)/")
_BUILD = re.compile(
    r"\.(cmake|mk|sh|bash|bat|gradle|bazel|bzl|ac|am|m4)$|(^|/)(\.github|\.gitcode|\.ci|ci)/"
    r"|(^|/)(CMakeLists\.txt|Makefile|Dockerfile[^/]*|setup\.(py|cfg)|pyproject\.toml|requirements[^/]*\.txt"
    r"|package\.json|Cargo\.toml|go\.mod|pom\.xml|tox\.ini|\.pre-commit-config\.yaml)$"
)


def role_of(path: str) -> Role:
    if _DOCS.search(path):
        return "docs"
    if _EXAMPLE.search(path):
        return "example"
    if is_test(path):
        return "test"
    if _BUILD.search(path):
        return "build"
    return "code" if has_symbols(path) else "config"


@dataclass(frozen=True)
class Piece:
    """A hunk's lines that hold more than comments and blanks, with their numbers."""

    old: dict[int, str]
    new: dict[int, str]

    @property
    def size(self) -> int:
        return len(self.old) + len(self.new)

    def without(self, old: range, new: range) -> "Piece":
        return Piece(
            {n: line for n, line in self.old.items() if n not in old},
            {n: line for n, line in self.new.items() if n not in new},
        )

    def within(self, old: Symbol, new: Symbol) -> "Piece":
        return Piece(
            {n: line for n, line in self.old.items() if old.line <= n <= old.end_line},
            {n: line for n, line in self.new.items() if new.line <= n <= new.end_line},
        )


@dataclass
class SymbolChanges:
    added: list[Symbol] = field(default_factory=list)
    removed: list[Symbol] = field(default_factory=list)
    # Each as it was and as it is.
    renamed: list[tuple[Symbol, Symbol]] = field(default_factory=list)
    changed: list[tuple[Symbol, Symbol]] = field(default_factory=list)


class FileStory:
    def __init__(self, file: ChangedFile, name: str, cache: Cache) -> None:
        self.file = file
        self.path = file.path
        # As much of the path as tells it from the other changed files.
        self.name = name
        self.role = role_of(file.path)
        self._cache = cache

    @cached_property
    def old_lines(self) -> list[str]:
        return without_comments(self.file.old).split("\n") if self.file.old else []

    @cached_property
    def new_lines(self) -> list[str]:
        return without_comments(self.file.new).split("\n") if self.file.new else []

    @cached_property
    def pieces(self) -> list[Piece]:
        """Those not yet told: what a signature or a repeated edit explains is taken out."""

        def filled(lines: list[str], numbers: range) -> dict[int, str]:
            numbered = zip(numbers, lines[numbers.start - 1 : numbers.stop - 1], strict=False)
            return {number: line for number, line in numbered if line.strip()}

        old, new = (masked_lines(self.path, "\n".join(lines)) for lines in (self.old_lines, self.new_lines))
        pieces = [Piece(filled(old, h.old), filled(new, h.new)) for h in self.file.diff.hunks]
        real = [p for p in pieces if squeezed("".join(p.old.values())) != squeezed("".join(p.new.values()))]
        return real or [piece for piece in pieces if piece.size]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)

    @cached_property
    def is_cosmetic(self) -> bool:
        """Only layout or comments differ."""
        old, new = self.file.old, self.file.new
        if not old or not new:
            return False
        if new.language == "python":
            return self._same_python()
        if has_symbols(self.path) or new.language in ("json", "cmake"):
            return _tokens(self.old_lines) == _tokens(self.new_lines)
        return _trimmed(self.old_lines) == _trimmed(self.new_lines)

    @cached_property
    def old_symbols(self) -> list[Symbol]:
        return self._symbols(self.file.old)

    @cached_property
    def new_symbols(self) -> list[Symbol]:
        return self._symbols(self.file.new)

    @cached_property
    def symbols(self) -> SymbolChanges:
        """Members of a class that came or went whole are left out."""
        old, new = _by_name(self.old_symbols), _by_name(self.new_symbols)
        changes = SymbolChanges()
        for name in new | old:
            before = {self.old_text(symbol, bare=True): symbol for symbol in old.get(name, ())}
            after = {self.new_text(symbol, bare=True): symbol for symbol in new.get(name, ())}
            gone = [symbol for text, symbol in before.items() if text not in after]
            come = [symbol for text, symbol in after.items() if text not in before]
            # Overloads pair up by signature first.
            gone.sort(
                key=lambda symbol: (all(symbol.signature != c.signature for c in come), symbol.signature)
            )
            come.sort(
                key=lambda symbol: (all(symbol.signature != g.signature for g in gone), symbol.signature)
            )
            changes.changed += zip(gone, come, strict=False)
            changes.added += come[len(gone) :]
            changes.removed += gone[len(come) :]
        changes.added, changes.removed = _outermost(changes.added), _outermost(changes.removed)
        self._pair_renames(changes)
        return changes

    def old_text(self, symbol: Symbol, *, bare: bool = False) -> str:
        return _text(self.old_lines, symbol, bare)

    def new_text(self, symbol: Symbol, *, bare: bool = False) -> str:
        return _text(self.new_lines, symbol, bare)

    def enclosing(self, line: int) -> Symbol | None:
        around = (symbol for symbol in self.new_symbols if symbol.line <= line <= symbol.end_line)
        return min(around, key=lambda symbol: symbol.end_line - symbol.line, default=None)

    def _pair_renames(self, changes: SymbolChanges) -> None:
        bodies = {self.old_text(s, bare=True).replace(s.short_name, ""): s for s in changes.removed}
        for symbol in list(changes.added):
            body = self.new_text(symbol, bare=True).replace(symbol.short_name, "")
            if symbol.end_line > symbol.line and (former := bodies.pop(body, None)):
                changes.renamed.append((former, symbol))
                changes.added.remove(symbol)
                changes.removed.remove(former)

    def _symbols(self, source: Source | None) -> list[Symbol]:
        if not source:
            return []
        return self._cache.get("symbols", (source.path, source.blob), lambda: symbols_of(source))

    def _same_python(self) -> bool:
        """Formatters also change quotes, commas and brackets, and indentation is not layout."""
        words = [split_words("\n".join(lines)) for lines in (self.old_lines, self.new_lines)]
        if words[0] != words[1]:
            return False
        trees = [python.parse(side) for side in (self.file.old, self.file.new) if side]
        return len({_without_docstrings(tree) if tree else str(n) for n, tree in enumerate(trees)}) == 1


def _without_docstrings(tree: ast.Module) -> str:
    return re.sub(r"""Expr\(value=Constant\(value=(['"])(?:\\.|(?!\1).)*+\1\)\)(, )?""", "", ast.dump(tree))


def _text(lines: list[str], symbol: Symbol, bare: bool) -> str:
    text = "\n".join(lines[symbol.line - 1 : symbol.end_line])
    return re.sub(r"""[\s'",\\]+""", "", text) if bare else text


def _tokens(lines: list[str]) -> list[str]:
    return re.findall(r'"(?:[^"\\\n]|\\.)*"|\w+|[^\s\\]', "\n".join(lines))


def _trimmed(lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]


def _by_name(symbols: list[Symbol]) -> dict[str, list[Symbol]]:
    groups = defaultdict(list)
    for symbol in symbols:
        groups[symbol.name].append(symbol)
    return groups


def _outermost(symbols: list[Symbol]) -> list[Symbol]:
    classes = {symbol.name for symbol in symbols if symbol.kind in ("class", "type")}
    return [symbol for symbol in symbols if symbol.kind == "test" or symbol.owner not in classes]
