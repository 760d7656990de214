"""Reviewing a pull request's head, and keeping the summary and review comments up to date."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from app.config.forge_settings import Mode
from app.config.policy import Policy
from app.domain.change import Change
from app.domain.jobs import JobKind
from app.domain.pull import PullRef, PullRequest, PullState
from app.domain.review import Review
from app.gate.requests import SUMMARY
from app.git.diff import changed_files
from app.render.translations import translate
from app.review import report
from app.review.engine import Reviewer
from app.service.comments import put_comment
from app.service.neighbours import rules_of
from app.service.runtime import Runtime
from app.store import audit, jobs, pulls, reviews
from workers import inline


@cache
def reviewer(data_dir: Path) -> Reviewer:
    return Reviewer(data_dir.absolute() / "cache")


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

    def deliver(review: Review) -> None:
        with runtime.database.write() as connection:
            reviews.save(connection, ref, review, started_at)
            if policy.review.blocks_at or any(item.runner == "docs" for item in policy.ci.pipelines.values()):
                jobs.wake(connection, JobKind.RECONCILE, key)
        _publish(runtime, pull, policy, review)

    if (
        earlier
        and not asked
        and earlier.review.complete
        and (earlier.review.base, earlier.review.head) == (base, pull.head)
    ):
        _publish(runtime, pull, policy, earlier.review)
        return
    change = Change(base, pull.head, changed_files(mirror.repository, base, pull.head), pull.title, pull.body)
    deliver(
        reviewer(runtime.settings.data_dir).review(mirror.repository, change, policy.review, on_early=deliver)
    )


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
    put_comment(runtime, ref, "summary", summary)
    body = report.review_comment(
        review,
        policy.review,
        policy.language,
        overrides,
        dismissed=dismissed,
        fixed=[record.finding for record in records if record.fixed and record.finding],
        details_url=runtime.page_url(ref),
        max_chars=runtime.forge_of(ref.repository).capabilities.max_comment_characters - 1000,
    )
    put_comment(runtime, ref, "review", body)
    inline.update(runtime, pull, policy, review, records)
