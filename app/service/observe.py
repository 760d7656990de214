"""Reading a pull request from its forge, with no more calls than the events make necessary."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from app.config.policy import Policy
from app.domain.event import EventKind
from app.domain.memory import Memory
from app.domain.pull import Comment, HistoryEntry, HistoryKind, PullRef, PullRequest, PullState
from app.forges.forge import Forge
from app.gate import commands, sightings
from app.gate.conversation import commands_in
from app.gate.labels import outside_labels
from app.gate.proof import prove, written_after
from app.gate.remarks import Transcript
from app.service import lag
from app.service.backports import with_true_author
from app.service.comments import key_of
from app.service.runtime import Runtime
from app.store import backports, deliveries, dependencies, posts, pulls
from app.store.deliveries import Pending
from app.store.pulls import StoredPull

_RECHECKS = {commands.CHECK_PR, commands.CHECK_CLA, commands.CHECK_ISSUE}


@dataclass
class Observation:
    """One look in progress. `now` is by the forge's clock, as is every time that the gate sees."""

    forge: Forge
    pull: PullRequest
    now: datetime
    stored: StoredPull | None
    pending: list[Pending]
    memory: Memory
    transcript: Transcript
    # When the repository came under its present mode, by our own clock.
    since: datetime
    # Trust nothing that is cached.
    fresh: bool
    _own_comments: dict[str, str] = field(default_factory=dict)
    _listed: bool = False
    _reviews_listed: bool = False

    @property
    def kinds(self) -> set[EventKind]:
        return {item.event.kind for item in self.pending}

    @property
    def moved(self) -> bool:
        return self.stored is None or self.stored.memory.sighting.since != self.memory.sighting.since

    @property
    def whole(self) -> bool:
        """Anything may have changed."""
        first = self.stored is None or self.stored.verdict is None
        # A vague event that left the head alone was about a label or a title, and those we have just read.
        kinds = {item.event.kind for item in self.pending if not item.event.vague}
        return self.fresh or first or self.moved or not kinds.isdisjoint((EventKind.PULL, EventKind.SWEEP))

    @property
    def polling(self) -> bool:
        return self.memory.poll_at is not None and self.memory.poll_at <= self.now

    @property
    def forge_lags(self) -> bool:
        """A webhook told of something that the API does not show yet."""
        return self.memory.announced is not None or self._awaits_listing

    @property
    def _awaits_listing(self) -> bool:
        recent = self.now - timedelta(seconds=self.forge.capabilities.lag_seconds * 2)
        return any(
            r.missing and not r.deleted and r.stored_at > recent for r in self.transcript.remarks.values()
        )

    def take_up(self) -> bool:
        """A pull request from before our time is left alone until a person acts on it."""
        if self.memory.taken_up_for != self.since:
            if not self._someone_acted():
                return False
            self.memory = replace(self.memory, taken_up_for=self.since)
        return True

    def read_conversation(self) -> None:
        self._read_lists()
        new = (remark for remark in self.transcript.remarks.values() if not remark.handled)
        if any(_RECHECKS.intersection(commands_in(remark, Policy())) for remark in new):
            self.fresh = True
            self._read_lists()

    def read_comments(self) -> None:
        if not self._listed:
            self._listed = self._reviews_listed = True
            comments = self.forge.comments(self.pull.ref)
            ours = (item for item in comments if item.author == self.forge.own_login())
            self._own_comments = {key: item.id for item in ours if (key := key_of(item.body))}
            self.transcript.compare_with([*comments, *self.forge.reviews(self.pull.ref)])

    def _read_lists(self) -> None:
        """Each at most once in a look."""
        if self.whole or self._awaits_listing:
            self.read_comments()
            lag.await_listing(self.forge, self.transcript.remarks.values(), self.now)
        if EventKind.REVIEW in self.kinds and not self._reviews_listed:
            self._reviews_listed = True
            self.transcript.compare_with(self.forge.reviews(self.pull.ref), only_reviews=True)

    def save(self, connection: Connection, outcome: str, **columns: Any) -> None:
        ref = self.pull.ref
        pulls.save(connection, self.pull, self.memory, **columns)
        pulls.save_remarks(connection, ref, self.transcript.changed)
        posts.adopt(connection, ref, self._own_comments)
        deliveries.close(connection, self.pending, outcome)
        if self.stored is None or self.stored.pull.state is not self.pull.state:
            backports.note_state(connection, self.pull)
            dependencies.note_state(connection, self.pull)

    def read_checks_and_history(self, policy: Policy) -> None:
        pull, ref = self.pull, self.pull.ref
        unproved = self._provable(policy)
        delivered = {item.event.comment.id for item in self.pending if item.event.comment}
        # A comment that only the list showed may be younger than our reading of the head.
        if any(comment.id not in delivered for comment in unproved):
            again = self.forge.pull(ref)
            unproved = unproved if (again.head, again.target) == (pull.head, pull.target) else []
        if self.whole or self.polling or EventKind.CHECK in self.kinds:
            self.memory = replace(
                self.memory, checks=tuple(self.forge.checks(ref.repository.name, pull.head))
            )
        followed = outside_labels(policy)
        relabelled = (pull.labels ^ self.memory.labels) & followed or EventKind.LABELS in self.kinds
        if unproved or self._history_may_matter() or (followed and (relabelled or self.whole)):
            history = self.forge.history(ref)
            self.memory = sightings.note_history(self.memory, history, self._saw_retarget(history), self.now)
        for comment in unproved:
            self.transcript.change(
                comment.id, comment=prove(comment, self.memory.sighting, self.memory.history)
            )
        sighting = replace(
            self.memory.sighting, comments_listed=self.memory.sighting.comments_listed or self._listed
        )
        self.memory = sightings.note_checks_seen(
            replace(self.memory, sighting=sighting, labels=pull.labels), self.now
        )

    def _provable(self, policy: Policy) -> list[Comment]:
        return [
            remark.comment
            for remark in self.transcript.new
            if remark.comment.head is None
            and commands_in(remark, policy)
            and written_after(remark.comment, self.memory.sighting)
        ]

    def _history_may_matter(self) -> bool:
        """A retarget and its undoing leave no other trace."""
        nothing_to_void = not (self.memory.checks or self.transcript.remarks or self.stored)
        return not nothing_to_void and (self.fresh or self.moved or EventKind.PULL in self.kinds)

    def _saw_retarget(self, history: list[HistoryEntry]) -> bool:
        if self.stored and self.stored.memory.sighting.target != self.pull.target:
            return True
        named_another = any(item.event.target not in (None, self.pull.target) for item in self.pending)
        return named_another and not any(entry.kind is HistoryKind.RETARGETED for entry in history)

    def _someone_acted(self) -> bool:
        since, robots = (
            (self.since + self.forge.clock_offset).replace(microsecond=0),
            self.forge.settings.bots,
        )
        events = (item.event for item in self.pending if item.event.kind is not EventKind.CHECK)
        if any(event.sender and not event.sender_is_bot and event.sender not in robots for event in events):
            return True
        if self.pull.created_at >= since and self.memory.taken_up_for is None:
            return True
        if self.stored and self.stored.pull.head != self.pull.head:
            return True
        if self.pull.updated_at >= since:
            self.read_conversation()
        comments = (remark.comment for remark in self.transcript.remarks.values())
        return any(comment.created_at >= since and not comment.by_bot for comment in comments)


def observe(runtime: Runtime, ref: PullRef, pending: list[Pending], *, fresh: bool) -> Observation:
    """`pending` must have been read first, so that the head is seen after every comment in it."""
    forge = runtime.forge_of(ref.repository)
    lag.await_changes(forge, pending)
    since = runtime.repository(ref.repository).since
    with runtime.database.read() as connection:
        stored = pulls.load(connection, ref)
        remarks = pulls.load_remarks(connection, ref)
    if stored and stored.pull.state is PullState.MERGED and stored.pull.merge_commit:
        pull = stored.pull  # it changes no more
    else:
        pull = with_true_author(runtime, forge.pull(ref))
    if stored and pull.state is PullState.OPEN:
        lag.await_merge(forge, stored.memory)
    if stored and not pull.head:  # its fork has been deleted
        pull = replace(pull, head=stored.pull.head)
    offset = forge.clock_offset
    now = datetime.now(UTC) + offset
    events = [(item.event, item.received_at + offset) for item in pending]
    memory = sightings.sight(stored.memory if stored else None, pull, events, now)
    transcript = Transcript(remarks, forge.own_login(), forge.settings.bots, since + offset, now)
    for item in pending:
        transcript.hear(item.event)
    return Observation(forge, pull, now, stored, pending, memory, transcript, since, fresh)
