"""Look at a pull request again: gather the facts, decide, store the decision, and publish the difference."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import structlog
from sqlalchemy import Connection

from app.config.forge_settings import Mode
from app.domain.event import Event, EventKind
from app.domain.jobs import JobKind, Urgency
from app.domain.pull import PullRef, PullRequest, PullState
from app.domain.text import message
from app.domain.verdict import Action, AuditRecord, Decision, Order, Verdict
from app.forges.budget import calls_at
from app.gate.decide import decide
from app.service.backports import take_orders
from app.service.fetch_ahead import fetching_ahead
from app.service.gather import Gathered, gather
from app.service.observe import Observation, observe
from app.service.runtime import Runtime
from app.store import audit, deliveries, jobs, posts, pulls, reviews, runs
from app.store.deliveries import Pending
from workers import closed, errands, publish

CATCH_UP = timedelta(seconds=2)
HEADS_REMEMBERED = 50
# Each poll that finds nothing waits this much longer, up to so many sweep intervals.
POLL_GROWTH, LONGEST_POLL = 1.3, 60
_REVIEW_REPLIES = ("reply.review_rate", "reply.unknown_finding", "reply.blocking_finding", "reply.help")
log = structlog.get_logger()


@dataclass(frozen=True)
class Look:
    pull: PullRequest
    # None unless it is open and taken up.
    verdict: Verdict | None = None
    gathered: Gathered | None = None


def run(runtime: Runtime, key: str) -> None:
    ref = PullRef.from_key(key)
    if runtime.mode_of(ref.repository):
        with runtime.database.read() as connection:
            pending = deliveries.pending(connection, ref)
            stored = pulls.load(connection, ref)
        polling = bool(stored and stored.memory.poll_at and stored.memory.poll_at <= datetime.now(UTC))
        robots = runtime.forge_of(ref.repository).settings.bots
        with calls_at(_urgency([item.event for item in pending], polling, robots)):
            look(runtime, ref, pending)


def _urgency(events: list[Event], polling: bool, robots: frozenset[str]) -> Urgency:
    """Only somebody who wrote is waiting for an answer. Checks, labels and pushes can come by the hundred."""
    if any(event.comment and not event.sender_is_bot and event.sender not in robots for event in events):
        return Urgency.COMMAND
    idle = all(event.kind is EventKind.SWEEP for event in events) and (polling or bool(events))
    return Urgency.SWEEP if idle else Urgency.REVIEW


def look(runtime: Runtime, ref: PullRef, pending: list[Pending], *, fresh: bool = False) -> Look:
    """The caller holds the pull request's lease."""
    structlog.contextvars.bind_contextvars(deliveries=[item.event.id for item in pending[:20]])
    with fetching_ahead(runtime, ref, [item.event for item in pending]):
        seen = observe(runtime, ref, pending, fresh=fresh)
        taken_up = seen.take_up()
        if taken_up and seen.pull.state is PullState.OPEN:
            seen.read_conversation()
    if not taken_up:
        with runtime.database.write() as connection:
            seen.save(connection, "left_alone", verdict=None, awaited=None, merge_at=None)
        return Look(seen.pull)
    if seen.pull.state is not PullState.OPEN:
        closed.wind_up(runtime, seen)
        return Look(seen.pull)
    gathered = gather(runtime, seen)
    decision = decide(gathered.facts, gathered.rules.policy, seen.now)
    _remember(runtime, seen, gathered, decision)
    with runtime.database.write() as connection:
        _store(runtime, connection, seen, gathered, decision, for_merge=fresh)
    log.info(
        "decided", head=seen.pull.head, blockers=[item.message.key for item in decision.verdict.blockers]
    )
    publish.publish(runtime, seen, gathered, decision.verdict)
    errands.run_errands(runtime, seen.pull, gathered.rules.policy)
    return Look(seen.pull, decision.verdict, gathered)


def _remember(runtime: Runtime, seen: Observation, gathered: Gathered, decision: Decision) -> None:
    for key in decision.handled:
        seen.transcript.change(key, handled=True)
    memory = replace(seen.memory, objecting_owners=decision.objecting_owners)
    builds = {build for status in decision.verdict.pipelines for build in status.builds}
    tested = dict(memory.tested_against)
    known = tested.pop(seen.pull.head, {})
    tested[seen.pull.head] = {key: known.get(key, gathered.placement.tip) for key in builds}
    memory = replace(memory, tested_against=dict(list(tested.items())[-HEADS_REMEMBERED:]))
    if not decision.needs_polling:
        memory = replace(memory, poll_at=None, poll_seconds=0)
    elif seen.pending or seen.polling or memory.poll_at is None:
        interval = runtime.sweep_interval(seen.pull.ref.repository.forge).total_seconds()
        grown = min(memory.poll_seconds * POLL_GROWTH, interval * LONGEST_POLL)
        seconds = interval if seen.pending else max(interval, grown)
        memory = replace(memory, poll_at=seen.now + timedelta(seconds=seconds), poll_seconds=seconds)
    if memory.newcomer is None:
        memory = replace(memory, newcomer=publish.is_newcomer(runtime, seen.pull, gathered))
    seen.memory = memory


def _store(
    runtime: Runtime,
    connection: Connection,
    seen: Observation,
    gathered: Gathered,
    decision: Decision,
    for_merge: bool,
) -> None:
    """One transaction: a command is marked as handled together with all that it causes."""
    ref, verdict, before = seen.pull.ref, decision.verdict, seen.stored
    mode, base = runtime.mode_of(ref.repository), gathered.placement.base
    earlier = before.verdict if before else None
    # A check's webhook finds its pull request by the stored head. One that came during this look missed it.
    began = seen.now - seen.forge.clock_offset
    if seen.moved and deliveries.check_arrived(connection, ref.repository, verdict.head, began):
        seen.memory = replace(seen.memory, poll_at=seen.now)
    seen.save(
        connection,
        "processed",
        base=base,
        verdict=verdict,
        awaited=verdict.awaited,
        follows_target=decision.follows_target,
    )
    audit.add(connection, ref, *decision.records, *_changes(earlier, verdict))
    if verdict != earlier:
        pulls.save_wanted_voters(connection, ref, verdict.wanted_voters)
        runs.record_results(connection, seen.pull, verdict.pipelines)
    if (
        not (before and earlier)
        or (before.base, earlier.head) != (base, verdict.head)
        or before.memory.taken_up_for != seen.since
        or before.pull.state is PullState.CLOSED  # closing stopped its review
    ):
        jobs.wake(connection, JobKind.REVIEW, ref.key)
    _store_orders(connection, ref, decision, mode)
    if mode is Mode.GATE:
        runs.save(connection, ref, decision.runs)
    if mode is not Mode.GATE or not verdict.ready:
        pulls.queue_merge(connection, seen.pull, None)
    elif not for_merge and _worth_asking(connection, seen, verdict):
        # The merge reads the comments afresh, and would not find one that the API does not list yet.
        lag = seen.forge.capabilities.lag_seconds if EventKind.COMMENT in seen.kinds else 0
        pulls.queue_merge(connection, seen.pull, datetime.now(UTC) + timedelta(seconds=lag))
    times = [decision.changes_at, seen.memory.poll_at, seen.now + CATCH_UP if seen.forge_lags else None]
    if due := min(filter(None, times), default=None):
        jobs.wake(connection, JobKind.RECONCILE, ref.key, due - seen.forge.clock_offset)


def _worth_asking(connection: Connection, seen: Observation, verdict: Verdict) -> bool:
    """After a refusal the forge is asked again only when its turn comes, or when something has happened."""
    polled = seen.stored is not None and seen.stored.memory.poll_at not in (None, seen.memory.poll_at)
    if verdict.blockers:
        return polled or bool(seen.pending)
    return bool(seen.pending) or not pulls.is_queued(connection, seen.pull.ref)


def _store_orders(connection: Connection, ref: PullRef, decision: Decision, mode: Mode | None) -> None:
    forge_orders: list[Order] = []
    for order in decision.orders:
        if order.action is Action.REVIEW:
            audit.add(
                connection, ref, AuditRecord(order.actor, audit.REVIEW_REQUESTED, decision.verdict.head)
            )
            jobs.wake(connection, JobKind.REVIEW, ref.key)
        elif order.action is Action.DISMISS:
            reviews.dismiss(connection, ref, order.subjects[0], order.actor, datetime.now(UTC))
        else:
            forge_orders.append(order)
    if mode is Mode.GATE:
        posts.add_errands(connection, ref, [*decision.notices, *take_orders(connection, ref, forge_orders)])
    elif mode is Mode.REVIEW:
        # Another robot may be keeping the gate, so we answer only what was said to the reviewer.
        posts.add_errands(
            connection, ref, [n for n in decision.notices if n.messages[0].key in _REVIEW_REPLIES]
        )


def _changes(earlier: Verdict | None, verdict: Verdict) -> list[AuditRecord]:
    def gist(item: Verdict) -> object:
        return item.head, item.target, item.labels, item.blockers

    if earlier and gist(earlier) == gist(verdict):
        return []
    reasons = tuple(blocker.message for blocker in verdict.blockers) or (message("status.ready"),)
    return [AuditRecord("", "verdict", verdict.head, reasons)]
