"""What the pipelines' states mean for the merge, the labels and the author."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from app.config.policy import Ci, PipelineLabels
from app.domain.ci import JobState, PipelineState, PipelineStatus
from app.domain.facts import Facts
from app.domain.text import Message, message
from app.domain.verdict import Awaited, Blocker, Notice
from app.gate.ci.status import pipelines_of
from app.gate.labels import LabelPlan, remove_forged, setting_of
from app.gate.parser import start_command

MAX_NAMED = 8
_NO_RESULT = (PipelineState.WAITING, PipelineState.RUNNING, PipelineState.TIMED_OUT, PipelineState.EXPIRED)


def blockers(statuses: Sequence[PipelineStatus], ci: Ci) -> Iterator[Blocker]:
    gating = [status for status in statuses if status.gates]
    if ci.required and not gating:
        yield Blocker(Awaited.CI, message("blocker.no_ci"))
    for status in gating:
        silent = status.state is PipelineState.WAITING and all(job.finished for job in status.jobs)
        if silent and not ci.pipelines:
            if ci.required:
                yield Blocker(Awaited.CI, message("blocker.no_ci"))
        elif not status.state.satisfied:
            yield _blocker(status, ci)


def settles_at(statuses: Sequence[PipelineStatus], facts: Facts, ci: Ci) -> datetime | None:
    """Where no jobs are named, a check that has not reported yet cannot be told from no check."""
    pipelines = pipelines_of(ci)
    open_ended = any(
        status.gates and status.state is PipelineState.PASSED
        for status in statuses
        if pipelines[status.name].runner == "checks" and not pipelines[status.name].jobs
    )
    seen_at = facts.ci.newest_check_seen_at
    return seen_at + ci.settle if open_ended and seen_at else None


def set_labels(statuses: Sequence[PipelineStatus], facts: Facts, ci: Ci, plan: LabelPlan) -> None:
    """Pipelines that share labels show the state of the one that is furthest from passing."""
    groups: dict[PipelineLabels, list[PipelineState]] = defaultdict(list, {PipelineLabels(): []})
    theirs: set[str] = set()
    for status in statuses:
        pipeline = pipelines_of(ci)[status.name]
        labels = pipeline.labels
        groups[labels] += [status.state] if status.gates or labels != PipelineLabels() else []
        if pipeline.runner == "labels":
            for name in (labels.running, labels.passed, labels.failed):
                theirs.add(name)
                remove_forged(name, pipeline.accounts, facts, plan)
            # Setting a label that is still on leaves no record, so the next result would go unseen.
            outdated = {labels.passed, labels.failed} if status.state in _NO_RESULT else ()
            plan.off.update(name for name in outdated if setting_of(name, facts))
    for labels, states in groups.items():
        shown = _label_for(states, labels)
        for name in {name for _, name in labels} - theirs:
            plan.set(name, name == shown)


def failure_notices(statuses: Sequence[PipelineStatus], facts: Facts, ci: Ci) -> Iterator[Notice]:
    for status in statuses:
        runner = pipelines_of(ci)[status.name].runner
        if status.state in (PipelineState.FAILED, PipelineState.TIMED_OUT) and runner != "labels":
            # The forge's checks fail one by one, and the author hears only of the first.
            attempt = facts.pull.head if runner == "checks" else status.attempt
            yield Notice(
                f"ci-{status.name}-{attempt[:20]}", (facts.pull.author,), (_blocker(status, ci).message,)
            )


def commands_for(name: str, ci: Ci) -> tuple[str, str, str]:
    """What to type to start, retry and stop a pipeline. Another system hears only the bare words."""
    if name in ci.pipelines and ci.pipelines[name].runner == "labels":
        return name, "retry", "stop"
    return start_command(name) if ci.pipelines else "/compile", "/retry", "/stop"


def _label_for(states: Sequence[PipelineState], labels: PipelineLabels) -> str | None:
    if any(state.unsuccessful for state in states):
        return labels.failed
    if PipelineState.RUNNING in states:
        return labels.running
    if PipelineState.EXPIRED in states:
        return labels.expired
    return labels.passed if states and all(state.satisfied for state in states) else None


def _blocker(status: PipelineStatus, ci: Ci) -> Blocker:
    pipeline = pipelines_of(ci)[status.name]
    failed = tuple(job.name for job in status.jobs if job.state is JobState.FAILED)[:MAX_NAMED]
    unfinished = tuple(job.name for job in status.jobs if not job.finished)[:MAX_NAMED]
    start, retry, _ = commands_for(status.name, ci)

    def say(key: str) -> Message:
        jobs = (failed if status.state is PipelineState.FAILED else unfinished) or (status.name,)
        return message(f"blocker.{key}", pipeline=status.name, command=start, retry=retry, jobs=jobs)

    if status.state is PipelineState.RUNNING:
        return Blocker(Awaited.CI, say("ci_running"))
    if status.state is PipelineState.WAITING and pipeline.runner == "checks":
        return Blocker(Awaited.CI, say("ci_missing"))
    if pipeline.runner == "docs":
        return Blocker(Awaited.AUTHOR, say("docs_failed"))
    by_hand = "" if status.startable or status.state is PipelineState.STOPPED else "_on_forge"
    awaited = Awaited.CI if status.state in (PipelineState.WAITING, PipelineState.EXPIRED) else Awaited.AUTHOR
    return Blocker(awaited, say(f"ci_{status.state}{by_hand}"))
