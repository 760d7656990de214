"""Merging into one branch: one pull request at a time, each checked afresh."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import structlog
from jinja2 import Environment

from app.config.forge_settings import Mode
from app.domain.errors import Postponed
from app.domain.event import EventKind
from app.domain.jobs import JobKind
from app.domain.pull import PullRef, PullRequest, PullState
from app.domain.verdict import Verdict
from app.forges.errors import MergeRefused
from app.render.templates import new_environment
from app.service import lag
from app.service.gather import Gathered
from app.service.runtime import Runtime
from app.store import deliveries, jobs, pauses, pulls
from app.store.deliveries import Pending
from workers import leases
from workers.reconcile import look

# After the last of these, a passing refusal counts as a lasting one.
RETRY_SECONDS = (0.3, 0.5, 1, 1, 2, 3, 5, 10, 20, 30, 60)
# For so many it keeps its turn: each merge that overtook it would make the forge check it anew.
TURNS_KEPT = 7
FIRST_IN_LINE = datetime.fromtimestamp(0, UTC)
MAX_DESCRIPTION, MAX_CREDITS = 10_000, 100
_CREDIT = re.compile(r"(?:signed-off|co-authored)-by: ", re.IGNORECASE)
_NOT_FOR_HISTORY = re.compile(r"<!--.*?(?:-->|\Z)|^(?:approved|reviewed)-by:[^\n]*", re.I | re.M | re.S)
log = structlog.get_logger()


def run(runtime: Runtime, key: str) -> None:
    with runtime.database.read() as connection:
        queue = pulls.merge_queue(connection, key)
    failure: Exception | None = None
    queue.sort(key=lambda entry: (entry[1] != FIRST_IN_LINE, not _keeps_turn(runtime, entry[0])))
    for ref, due_at in queue:
        if due_at > datetime.now(UTC):
            _come_back(runtime, key, due_at)
        elif runtime.mode_of(ref.repository) is Mode.GATE:
            try:
                with leases.borrowed(runtime, JobKind.RECONCILE, ref.key):
                    _merge_if_ready(runtime, ref, key)
            except Exception as error:  # it must not hold up the others
                if _is_unconfirmed(runtime, ref):  # unless it may have gone in, and is unchecked
                    raise
                log.warning("cannot merge now", pull=ref.key, error=str(error))
                if isinstance(error, Postponed):  # its turn must not wait for another's retries
                    _come_back(runtime, key, datetime.now(UTC) + timedelta(seconds=error.seconds))
                else:
                    failure = error
                continue
        if _keeps_turn(runtime, ref):
            # In case it leaves the queue meanwhile, which wakes nobody.
            _come_back(runtime, key, datetime.now(UTC) + timedelta(seconds=RETRY_SECONDS[TURNS_KEPT]))
            break
    if failure:
        raise failure


def _keeps_turn(runtime: Runtime, ref: PullRef) -> bool:
    with runtime.database.read() as connection:
        stored = pulls.load(connection, ref) if pulls.is_queued(connection, ref) else None
    return stored is not None and 0 < stored.memory.merge_attempts <= TURNS_KEPT


def _come_back(runtime: Runtime, key: str, at: datetime) -> None:
    with runtime.database.write() as connection:
        jobs.wake(connection, JobKind.MERGE, key, at)


def _merge_if_ready(runtime: Runtime, ref: PullRef, key: str) -> None:
    seen = look(runtime, ref, _pending(runtime, ref), fresh=True)
    pull, verdict = seen.pull, seen.verdict
    if verdict is None or seen.gathered is None or not verdict.ready:
        return
    forge = runtime.forge_of(ref.repository)
    title, _, body = _commit_message(runtime, pull, verdict, seen.gathered).partition("\n")
    unguarded = not forge.capabilities.merges_by_commit
    if unguarded and runtime.mirror_of(ref.repository).remote_head(ref.number) != pull.head:
        raise Postponed("git shows another head than the API does", 60)
    with runtime.database.write() as connection:
        # What was said since the look began is heard first, and a retarget makes it another job's turn.
        news = any(item.event.kind is not EventKind.SWEEP for item in deliveries.pending(connection, ref))
        paused = pauses.reason_for(connection, ref.repository, pull.target) is not None
        if news or paused or pulls.branch_key(ref.repository, pull.target) != key:
            pulls.queue_merge(connection, pull, datetime.now(UTC))
            return
        memory = pulls.change_memory(
            connection, ref, merging=(pull.head, pull.target), merge_asked_at=datetime.now(UTC)
        )
        if unguarded:  # until what went in has been checked
            pulls.queue_merge(connection, pull, FIRST_IN_LINE)
        # If the answer is lost, this look finds out what happened.
        jobs.wake(connection, JobKind.RECONCILE, ref.key)
    try:
        forge.merge(pull, verdict.merge_method, title, body.strip())
    except MergeRefused as refusal:
        _refused(runtime, pull, refusal, memory.merge_attempts)
    else:
        if unguarded:  # what went in is checked before anything else follows it
            with runtime.database.write() as connection:
                pulls.change_memory(connection, ref, merge_asked_at=datetime.now(UTC))
            look(runtime, ref, [])
        else:
            with runtime.database.write() as connection:
                pulls.queue_merge(connection, pull, None)


def _refused(runtime: Runtime, pull: PullRequest, refusal: MergeRefused, attempts: int) -> None:
    log.info("the forge refused to merge", pull=pull.ref.key, reason=str(refusal), attempts=attempts + 1)
    with runtime.database.write() as connection:
        pulls.change_memory(connection, pull.ref, merge_asked_at=None)
        if refusal.passing and attempts < len(RETRY_SECONDS):
            pulls.change_memory(connection, pull.ref, merge_attempts=attempts + 1)
            pulls.queue_merge(
                connection, pull, datetime.now(UTC) + timedelta(seconds=RETRY_SECONDS[attempts])
            )
        else:
            pulls.change_memory(connection, pull.ref, merge_refusal=str(refusal))
            pulls.queue_merge(connection, pull, None)


def _is_unconfirmed(runtime: Runtime, ref: PullRef) -> bool:
    with runtime.database.read() as connection:
        stored = pulls.load(connection, ref)
    if stored is None or stored.pull.state is not PullState.OPEN:
        return False
    return lag.merge_is_unconfirmed(runtime.forge_of(ref.repository), stored.memory)


def _pending(runtime: Runtime, ref: PullRef) -> list[Pending]:
    with runtime.database.read() as connection:
        return deliveries.pending(connection, ref)


def _commit_message(runtime: Runtime, pull: PullRequest, verdict: Verdict, gathered: Gathered) -> str:
    commits = runtime.mirror_of(pull.ref.repository).repository.commits(gathered.placement.tip, pull.head)
    written = [commit for commit in commits if not commit.is_merge]
    sign_offs = (line for commit in written for line in commit.message.split("\n") if _CREDIT.match(line))
    approvers = dict.fromkeys(login for module in verdict.modules for login in module.approve.voters)
    reviewers = dict.fromkeys(login for module in verdict.modules for login in module.lgtm.voters)
    authors = (f"Co-authored-by: {commit.author_name} <{commit.author_email}>" for commit in written)
    template = _templates(runtime.settings.templates_dir).get_template("comments/merge_message.txt.j2")
    return template.render(
        pull=pull,
        title=" ".join(pull.title.split()),
        # The description cannot vouch for itself, and a template's hints have no place in history.
        description=_NOT_FOR_HISTORY.sub("", pull.body.replace("\r\n", "\n")).strip()[:MAX_DESCRIPTION],
        url=runtime.forge_of(pull.ref.repository).pull_url(pull.ref),
        credits=list(dict.fromkeys((*authors, *sign_offs)))[:MAX_CREDITS],
        reviewers=[login for login in reviewers if login not in approvers],
        approvers=list(approvers),
    )


@cache
def _templates(overrides: Path | None) -> Environment:
    return new_environment(overrides, autoescape=False)
