"""Reviewing a pull request's head, and keeping the summary and review comments up to date."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial

from app.config.forge_settings import Mode
from app.config.policy import Policy
from app.domain.change import Change
from app.domain.errors import Postponed
from app.domain.jobs import JobKind
from app.domain.model import Superseded
from app.domain.pull import PullRef, PullRequest, PullState
from app.domain.review import Review
from app.gate.requests import SUMMARY
from app.git.diff import changed_files
from app.render.translations import translate
from app.review import report
from app.review.engine import Reviewer
from app.review.model.outcome import MODEL, awaiting
from app.service.backports import likeness_of
from app.service.comments import put_comments
from app.service.neighbours import rules_of
from app.service.runtime import Runtime
from app.store import audit, jobs, pulls, reviews
from workers import inline, model

# How long slow checks may hold up the rest, before an early review is worth one more write to the forge.
EARLY_SECONDS, EARLY_WITH_LIMITS_SECONDS = 0.02, 5


@cache
def reviewer(runtime: Runtime) -> Reviewer:
    return Reviewer(runtime.settings.data_dir.absolute() / "cache", skills_dir=runtime.settings.skills_dir)


def run(runtime: Runtime, key: str) -> None:
    ref, started_at = PullRef.from_key(key), datetime.now(UTC)
    with runtime.database.read() as connection:
        stored, earlier = pulls.load(connection, ref), reviews.load(connection, ref)
        asked = earlier and audit.happened_since(connection, ref, audit.REVIEW_REQUESTED, earlier.started_at)
    if (
        not (stored and stored.base and runtime.mode_of(ref.repository))
        or stored.pull.state is PullState.CLOSED
    ):
        return
    pull, base, mirror = stored.pull, stored.base, runtime.mirror_of(ref.repository)
    tip = pull.target_head
    if not (mirror.has(pull.head) and mirror.has(tip)):
        tip = mirror.fetch_pull(ref.number, pull.head, pull.target)
    policy = rules_of(runtime, ref.repository, pull.target, tip).policy

    same = earlier if earlier and (earlier.review.base, earlier.review.head) == (base, pull.head) else None
    standing = same if same and same.review.complete and not asked else None
    if standing:
        _publish(runtime, pull, policy, standing.review)
        if not model.wants_retry(standing.review):
            return
        started_at = standing.started_at

    def deliver(review: Review) -> None:
        if standing and not review.complete:  # while the model is tried again, what is posted stays
            return
        with runtime.database.write() as connection:
            reviews.save(connection, ref, review, started_at)
            if same and review.complete:
                reviews.forget_withdrawn(connection, ref, same.review, review)
            if policy.review.blocks_at or any(item.runner == "docs" for item in policy.ci.pipelines.values()):
                jobs.wake(connection, JobKind.RECONCILE, key)
        _publish(runtime, pull, policy, review)

    files = changed_files(mirror.repository, base, pull.head)
    change = Change(base, pull.head, files, pull.title, pull.body, tip)
    calls_are_scarce = bool(runtime.forge_of(ref.repository).settings.call_limits)
    review_with = partial(
        reviewer(runtime).review,
        mirror.repository,
        change,
        policy.review,
        deliver,
        patience=EARLY_WITH_LIMITS_SECONDS if calls_are_scarce else EARLY_SECONDS,
    )
    only = frozenset(likeness.differing) if (likeness := likeness_of(runtime, pull, base)) else None
    if likeness and not only:
        deliver(review_with(None))
        return
    queued = same if same and same.review.running == (MODEL,) else None
    patience = 0 if queued else model.SEAT_PATIENCE_SECONDS
    with model.seated_reader(runtime, pull, policy.language, patience, only) as reader, suppress(Superseded):
        if reader or not model.may_read(runtime, ref):
            deliver(review := review_with(reader))
            model.schedule_retry(runtime, ref, review, started_at)
            return
        if queued:
            _publish(runtime, pull, policy, queued.review)
        elif not standing:
            deliver(awaiting(review_with(None)))
        raise Postponed("waiting for the model", model.SEAT_RETRY_SECONDS)


def _publish(runtime: Runtime, pull: PullRequest, policy: Policy, review: Review) -> None:
    ref, overrides = pull.ref, runtime.settings.templates_dir
    with runtime.database.read() as connection:
        latest, records = pulls.load(connection, ref), reviews.records(connection, ref)
    # After a push this job runs once more, and what it has now would only mislead.
    if runtime.mode_of(ref.repository) is Mode.SHADOW or (latest and latest.pull.head != review.head):
        return
    dismissed = {record.id: record.dismissed_by for record in records if record.dismissed_by}
    summary = report.summary_comment(review, policy.language, overrides)
    if SUMMARY in dismissed:
        summary = translate(policy.language, "status.summary_dismissed", who=dismissed[SUMMARY])
    body = report.review_comment(
        review,
        policy.review,
        policy.language,
        overrides,
        dismissed=dismissed,
        fixed=[record.finding for record in records if record.fixed and record.finding],
        details_url=runtime.page_url(ref),
        likeness=likeness_of(runtime, pull, review.base),
        max_chars=runtime.forge_of(ref.repository).capabilities.max_comment_characters - 1000,
    )
    put_comments(runtime, ref, {"summary": summary, "review": body})
    inline.update(runtime, pull, policy, review, records)
