"""What the reviewer says about a change."""

from dataclasses import dataclass
from enum import StrEnum

from app.domain.errors import Fault
from app.domain.model import Usage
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
    # The first flagged line that the change added: a forge takes an inline comment there.
    inline_line: int | None = None
    # A few lines on either side of the quotation, for the dashboard.
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()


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
    # What the model checked in it.
    remark: Phrase | None = None


@dataclass(frozen=True)
class Point:
    """One of a summary's main changes."""

    label: Phrase
    detail: Phrase


@dataclass(frozen=True)
class Summary:
    paragraph: Phrase
    changes: tuple[Point, ...] = ()


@dataclass(frozen=True)
class ModelUse:
    name: str
    # Of this run. Answers that were remembered cost nothing.
    usage: Usage
    # Set if the model was down or rate limited, so that a later run may read more.
    retry_after: float | None = None
    files_read: int = 0
    files_unread: int = 0


class Risk(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Review:
    base: str
    head: str
    summary: Summary
    # The gravest first.
    findings: tuple[Finding, ...]
    files: tuple[FileVerdict, ...]
    # Checks that an early review is still waiting for.
    running: tuple[str, ...] = ()
    # Checks that crashed or passed a limit.
    failed: tuple[str, ...] = ()
    # The skills whose rules ran or whose guidance the model got, and what is wrong with any others.
    skills: tuple[str, ...] = ()
    skill_faults: tuple[Fault, ...] = ()
    model: ModelUse | None = None

    @property
    def complete(self) -> bool:
        """False for an early review, which a later one will replace."""
        return not self.running

    @property
    def risk(self) -> Risk:
        gravest = min((finding.priority for finding in self.findings), default=Priority.P3)
        if gravest <= Priority.P1:
            return Risk.HIGH
        if gravest == Priority.P2:
            return Risk.MEDIUM
        return Risk.UNKNOWN if self.running or self.failed else Risk.LOW
