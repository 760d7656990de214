"""The named definitions in a file, in one shape for every language."""

import importlib
from dataclasses import dataclass
from typing import Literal

from app.review.source import Source, language_of

Kind = Literal["function", "method", "property", "class", "type", "macro", "variable", "test"]

# Each module has `symbols(source)`. They are imported on demand, since most changes need only one.
_READERS = {"python": "python", "cpp": "cpp"} | dict.fromkeys(
    ("go", "java", "javascript", "typescript", "tsx", "rust"), "outline"
)


@dataclass(frozen=True)
class Symbol:
    # Qualified as the language writes it: `Class.method`, `Class::method`. Overloads share a name.
    name: str
    kind: Kind
    line: int
    end_line: int
    # What a caller depends on, on one line, such as `(x, y=1) -> int`. Empty for what is not called.
    signature: str = ""

    @property
    def short_name(self) -> str:
        return self.name.replace("::", ".").rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.name.removesuffix(self.short_name).rstrip(".:")


def has_symbols(path: str) -> bool:
    return language_of(path) in _READERS


def symbols_of(source: Source) -> list[Symbol]:
    """Empty for a language that has no reader, or a file that does not parse."""
    reader = _READERS.get(source.language or "")
    return importlib.import_module(f"app.review.syntax.{reader}").symbols(source) if reader else []
