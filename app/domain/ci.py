"""Builds: what CI reports, the runs that we asked for, and where each pipeline stands."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from app.domain.text import Message

# The commit status that carries our own verdict. It never counts as CI.
GATE_STATUS = "menshen/gate"


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Job:
    """One job of a run, or one of the forge's checks and commit statuses."""

    name: str
    state: JobState
    started_at: datetime | None = None
    reported_at: datetime | None = None
    url: str | None = None
    # For a forge's check: an id that a re-run does not share, and who reported it.
    id: str = ""
    reporter: str = ""
    # What the forge needs to re-run or cancel it, if it can.
    handle: str | None = None

    @property
    def finished(self) -> bool:
        return self.state not in (JobState.WAITING, JobState.RUNNING)

    @property
    def seconds(self) -> int | None:
        if self.finished and self.started_at and self.reported_at:
            return max(0, round((self.reported_at - self.started_at).total_seconds()))
        return None


class Cause(StrEnum):
    COMMAND = "command"
    RETRY = "retry"
    PUSH = "push"
    EXPIRY = "expiry"

    @property
    def automatic(self) -> bool:
        return self in (Cause.PUSH, Cause.EXPIRY)


@dataclass(frozen=True)
class Run:
    """One request to a runner. A retry is a new run, which starts with the results that it keeps."""

    id: str
    pipeline: str
    runner: str
    head: str
    target: str
    target_head: str
    cause: Cause
    requested_by: str
    requested_at: datetime
    deadline_seconds: float
    # The jobs asked for. On the forge's checks these are the results that the run voids.
    requested: tuple[Job, ...]
    kept: tuple[Job, ...] = ()
    reports: tuple[Job, ...] = ()
    sent_at: datetime | None = None
    stopped_at: datetime | None = None
    # Why the runner has not taken it yet.
    error: str | None = None


class PipelineState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    STOPPED = "stopped"
    TIMED_OUT = "timed_out"
    EXPIRED = "expired"
    SKIPPED = "skipped"
    OVERRIDDEN = "overridden"

    @property
    def satisfied(self) -> bool:
        return self in (PipelineState.PASSED, PipelineState.SKIPPED, PipelineState.OVERRIDDEN)

    @property
    def unsuccessful(self) -> bool:
        return self in (PipelineState.FAILED, PipelineState.STOPPED, PipelineState.TIMED_OUT)


@dataclass(frozen=True)
class PipelineStatus:
    name: str
    state: PipelineState
    gates: bool = True
    jobs: tuple[Job, ...] = ()
    note: Message | None = None
    # Whether a comment can start it.
    startable: bool = False
    # When the state will change with no event: a deadline, or the end of a pass.
    changes_at: datetime | None = None
    # Tells one attempt from the next.
    attempt: str = ""
    # Names each build that a result comes from. Retrying one job leaves the others' as they were.
    builds: tuple[str, ...] = ()
