"""What passes between the threads that call the model and the child processes that read the repository."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from app.domain.model import estimate_tokens
from app.domain.review import Finding, Priority

# A finding's rule is `model.` and one of these.
KINDS = (
    "logic",
    "security",
    "concurrency",
    "resource",
    "api",
    "test",
    "docs",
    "undefined",
    "syntax",
    "missing",
)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Piece:
    """Some or all of one file's changes, with the functions around them. The unit that is remembered."""

    # From the changed lines and their neighbours, with no line number, so that a rebase keeps it.
    key: str
    path: str
    # "added", "deleted", "renamed from …", or empty.
    status: str
    text: str
    # Some of a changed line was too long to show.
    clipped: bool = False

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.path + self.text)


@dataclass(frozen=True)
class Snippet:
    """Code from elsewhere, which helps to judge a change."""

    path: str
    line: int
    # Why it is shown, such as "defines load".
    reason: str
    text: str

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.path + self.reason + self.text)


@dataclass(frozen=True)
class Guide:
    """A skill's text or an AGENTS.md, and the files of a bundle that it is for."""

    name: str
    paths: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Bundle:
    pieces: tuple[Piece, ...]
    snippets: tuple[Snippet, ...] = ()
    guides: tuple[Guide, ...] = ()

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(piece.path for piece in self.pieces))


@dataclass(frozen=True)
class Request:
    """What the planner must know besides the change."""

    # Stands for the model, the instructions and the language: another's answers do not count.
    version: str
    # The room in one prompt for code and guidance.
    room: int
    # The budget. No work is done on the files past it.
    max_tokens: int
    # Pieces that have an answer, and those of them that need no new one.
    answered: frozenset[str] = frozenset()
    settled: frozenset[str] = frozenset()
    # The only paths to read, if not all.
    only: frozenset[str] | None = None


@dataclass
class Plan:
    # Riskiest first.
    pieces: list[Piece] = field(default_factory=list)
    # Only what is not settled.
    bundles: list[Bundle] = field(default_factory=list)
    # For each file, the changed files that are its tests, headers, callers or callees.
    related: dict[str, set[str]] = field(default_factory=dict)
    # For each file, the names of the guides that go with it.
    guides: dict[str, list[str]] = field(default_factory=dict)
    # Files that the budget could not reach even if all of it were left.
    unreached: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Claim:
    """A defect in the model's words. It has no line: our code finds the quotation."""

    path: str
    quote: str
    kind: str
    priority: Priority
    problem: str
    fix: str = ""
    function: str = ""


@dataclass(frozen=True)
class Candidate:
    """A claim that has a place in the code and that the repository does not disprove."""

    claim: Claim
    finding: Finding
    code: str
    snippets: tuple[Snippet, ...]

    @property
    def tokens(self) -> int:
        said = self.claim.problem + self.finding.quote
        return estimate_tokens(said + self.code) + sum(snippet.tokens for snippet in self.snippets)
