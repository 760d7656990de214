"""Bringing our memory of a pull request up to date with what the forge has just said."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from app.domain.ci import GATE_STATUS, Job
from app.domain.event import Event, EventKind
from app.domain.memory import Memory, Sighting
from app.domain.pull import HistoryEntry, HistoryKind, PullRequest

# How long a webhook may run ahead of the API.
CATCH_UP = timedelta(seconds=15)

# Each event with the time at which it reached us.
Timed = Sequence[tuple[Event, datetime]]


def sight(memory: Memory | None, pull: PullRequest, events: Timed, now: datetime) -> Memory:
    """The sighting goes on only while neither the API nor any event has shown another head or target."""
    since = memory.sighting.since if memory and _shows(pull, memory.sighting) else None
    announced = memory.announced if memory else None
    for event, received_at in events:
        if event.head and event.kind is not EventKind.CHECK:
            since = (since or received_at) if _shows(pull, event) else None
            announced = (event.head, received_at) if event.kind is EventKind.PULL else announced
    if announced and (announced[0] == pull.head or now > announced[1] + CATCH_UP):
        announced = None
    sighting = Sighting(pull.head, pull.target, since or now)
    if memory is None:
        return Memory(sighting, announced=announced)
    if _shows(pull, memory.sighting) and since == memory.sighting.since:
        sighting = memory.sighting
    if pull.head != memory.sighting.head:
        reported = tuple(check for check in valid_checks(memory) if check.finished or check.id)
        memory = replace(_without_results(memory), previous_checks=reported or memory.previous_checks)
    return replace(memory, sighting=sighting, announced=announced)


def note_history(
    memory: Memory, history: Sequence[HistoryEntry], saw_retarget: bool, now: datetime
) -> Memory:
    """`saw_retarget` covers a forge whose history leaves retargets out, or has not caught up."""
    recorded = [entry.at for entry in history if entry.kind is HistoryKind.RETARGETED]
    newer = [at for at in recorded if memory.retargeted_at is None or at > memory.retargeted_at]
    memory = replace(memory, history=tuple(history))
    if _left_and_came_back(memory.sighting, history):
        memory = replace(memory, sighting=Sighting(memory.sighting.head, memory.sighting.target, now))
    if not newer and not saw_retarget:
        return memory
    at = max(newer, default=now)
    return replace(
        _without_results(memory),
        checks=memory.checks,
        sighting=replace(memory.sighting, since=max(memory.sighting.since, at)),
        retargeted_at=at,
        checks_at_retarget=frozenset(check.id for check in memory.checks),
        previous_checks=(),
    )


def note_checks_seen(memory: Memory, now: datetime) -> Memory:
    return replace(
        memory, checks_first_seen={c.name: now for c in valid_checks(memory)} | memory.checks_first_seen
    )


def valid_checks(memory: Memory) -> tuple[Job, ...]:
    """A status outlives a retarget on the forge, but it tested the change against another branch."""

    def is_valid(check: Job) -> bool:
        began = check.started_at or check.reported_at
        if memory.retargeted_at is None or began is None or began > memory.retargeted_at:
            return True
        return began == memory.retargeted_at and check.id not in memory.checks_at_retarget

    return tuple(check for check in memory.checks if check.name != GATE_STATUS and is_valid(check))


def _left_and_came_back(sighting: Sighting, history: Sequence[HistoryEntry]) -> bool:
    """By a force-push to an ancestor and then an ordinary push, whose time no history gives."""
    forced = [entry for entry in history if entry.kind is HistoryKind.FORCE_PUSHED]
    elsewhere = bool(forced) and forced[-1].subject not in ("", sighting.head)
    return elsewhere and forced[-1].at >= sighting.since.replace(microsecond=0)


def _shows(pull: PullRequest, seen: Sighting | Event) -> bool:
    return seen.head == pull.head and seen.target in (None, pull.target)


def _without_results(memory: Memory) -> Memory:
    return replace(
        memory,
        checks=(),
        checks_first_seen={},
        poll_seconds=0,
        merge_attempts=0,
        merge_refusal=None,
    )
