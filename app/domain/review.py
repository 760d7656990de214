"""What the reviewer says about a change."""

from dataclasses import dataclass
from enum import StrEnum

from app.domain.text import Phrase


class Priority(StrEnum):
    """Sorts from the gravest to the lightest."""

    P0 = "P0"
    P1 = "P1"
    P2 = "P2"
    P3 = "P3"


@dataclass(frozen=True)
class Finding:
    rule: str
    priority: Priority
    confidence: float
    path: str
    line: int
    end_line: int
    message: Phrase
    remedy: Phrase | None = None
    # Replaces lines `line` to `end_line`, where the fix is certain.
    suggestion: str | None = None
    # The flagged lines, with secrets masked.
    quote: str = ""
    # Short, and the same after a rebase: people type it in `/review dismiss`.
    id: str = ""


class FileStatus(StrEnum):
    CLEAN = "clean"
    FINDINGS = "findings"
    PARTIAL = "partial"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class FileVerdict:
    path: str
    status: FileStatus
    checks: tuple[str, ...] = ()
    # Why the file was skipped or only partly read.
    note: Phrase | None = None


@dataclass(frozen=True)
class Summary:
    paragraph: Phrase
    changes: tuple[Phrase, ...] = ()


@dataclass(frozen=True)
class Review:
    base: str
    head: str
    summary: Summary
    findings: tuple[Finding, ...]
    files: tuple[FileVerdict, ...]
