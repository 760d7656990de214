"""What passes between the engine and the child processes that analyse a change."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from app.domain.change import Change
from app.domain.errors import Fault
from app.domain.review import Finding, Summary
from app.domain.text import Phrase
from app.git.repository import Repository

# Goes by a name among the fast checks, so that it is limited and isolated like them.
SUMMARY = "summary"
# Begins the name of the check that holds a skill's rules.
SKILL = "skill."

Lane = Literal["fast", "slow"]

CRASHED = Phrase("`{check}` crashed", "`{check}` 异常退出")
OUT_OF_TIME = Phrase("`{check}` ran out of time", "`{check}` 超时")
TOO_LARGE = Phrase("not read, since the whole change is too large", "变更总量过大，未读取")
OUT_OF_MEMORY = Phrase("`{check}` ran out of memory", "`{check}` 超出内存上限")


@dataclass(frozen=True)
class Job:
    repository: Repository
    change: Change
    cache_dir: Path
    ignore_paths: tuple[str, ...] = ()
    ignore_rules: tuple[str, ...] = ()
    check_seconds: float = 60
    skills_dir: Path | None = None

    def ignores_rule(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.ignore_rules)


@dataclass
class Outcome:
    # For each lane, its checks and the paths that each is to read.
    plan: dict[Lane, dict[str, list[str]]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    skipped: dict[str, Phrase] = field(default_factory=dict)
    partial: dict[str, Phrase] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)
    summary: Summary | None = None
    skill_faults: tuple[Fault, ...] = ()

    def fail(self, check: str, paths: list[str], note: Phrase) -> None:
        self.failed.add(check)
        self.partial |= dict.fromkeys(paths, note.format(check=check))

    def absorb(self, other: "Outcome") -> None:
        self.findings += other.findings
        self.partial |= other.partial
        self.failed |= other.failed
        self.summary = self.summary or other.summary
