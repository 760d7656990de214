"""Lenient reading of the YAML ownership files, in which each value knows its own line."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from app.config.documents import Document, load_document
from app.domain.errors import Fault, FaultyFile

LOGIN = re.compile(r"[a-z0-9_][a-z0-9_.-]*(\[bot\])?")
BLANKS: tuple[object, ...] = (None, "", "~", "null", "NA", "N/A", [], {})


@dataclass(slots=True)
class Value:
    data: Any
    location: tuple[str | int, ...]
    document: Document
    warnings: list[Fault]

    @classmethod
    def load(cls, path: str, content: bytes, warnings: list[Fault]) -> "Value":
        document = load_document(path, content, text_only=True)
        return cls(document.data, (), document, warnings)

    def __bool__(self) -> bool:
        return self.data not in BLANKS

    def fault(self, problem: str) -> Fault:
        return self.document.fault(self.location, problem)

    def error(self, problem: str) -> FaultyFile:
        return FaultyFile(self.fault(problem))

    def warn(self, problem: str) -> None:
        self.warnings.append(self.fault(problem))

    def entries(self) -> dict[str, "Value"]:
        if not self:
            return {}
        if not isinstance(self.data, dict):
            raise self.error(f"{self._name} must hold `key: value` lines")
        entries = {key: self._child(key, data) for key, data in self.data.items()}
        if (merged := entries.pop("<<", None)) is not None:
            for other in merged.items() if isinstance(merged.data, list) else [merged]:
                entries = other.entries() | entries
        return entries

    def fields(self, known: Collection[str], vital: Collection[str]) -> dict[str, "Value"]:
        """A value, blank if absent, for each known key.

        Other keys are ignored with a warning. But a vital key that is misspelt or misplaced is an
        error, since without it the files that it guards would pass to other people.
        """
        found: dict[str, Value] = {}
        for written, value in self.entries().items():
            key = written.lower()
            if key in found:
                raise value.error(f"the key {key} appears twice")
            if key in known:
                found[key] = value
            elif close := get_close_matches(key, vital, n=1, cutoff=0.85):
                advice = f"did you mean {close[0]}?" if close[0] in known else "check its indentation"
                raise value.error(f"the key {written} is not known here; {advice}")
            else:
                value.warn(f"the key {written} is not known and has no effect")
        return {key: found[key] if key in found else self._child(key, None) for key in known}

    def items(self) -> list["Value"]:
        if not self:
            return []
        if not isinstance(self.data, list):
            raise self.error(f"{self._name} must be a list, with `- ` before each item")
        return [self._child(index, data) for index, data in enumerate(self.data) if data != ""]

    def text(self) -> str:
        if not isinstance(self.data, str):
            raise self.error(f"{self._name} must hold plain text here")
        return self.data.strip()

    def flag(self) -> bool:
        word = self.text().lower() if self else "false"
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise self.error(f"{self._name} must be true or false")
        return word in ("true", "yes", "on")

    def _child(self, step: str | int, data: object) -> "Value":
        return Value(data, (*self.location, step), self.document, self.warnings)

    @property
    def _name(self) -> str:
        return next((step for step in reversed(self.location) if isinstance(step, str)), "the file")


def fold_name(written: str) -> str:
    """Logins, aliases and repositories ignore case, and the full-width forms of a Chinese keyboard."""
    return unicodedata.normalize("NFKC", written).strip().removeprefix("@").lower()
