"""Findings as inline comments: each is posted once for the life of the pull request."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

import structlog

from app.config.policy import Policy
from app.domain.event import Event, EventKind
from app.domain.pull import PullRef, PullRequest
from app.domain.review import Review
from app.forges.errors import Rejected
from app.forges.forge import InlineComment
from app.review import report
from app.service.ingest import ingest
from app.service.runtime import Runtime
from app.store import reviews
from app.store.deliveries import Arrival
from app.store.reviews import FindingRecord

SENDING, POSTED, RESOLVED = "sending", "posted", "resolved"
log = structlog.get_logger()


def update(
    runtime: Runtime, pull: PullRequest, policy: Policy, review: Review, records: Sequence[FindingRecord]
) -> None:
    ref, forge = pull.ref, runtime.forge_of(pull.ref.repository)
    sent = {record.id for record in records if record.inline in (POSTED, RESOLVED)}
    unsure = {record.id for record in records if record.inline == SENDING}
    done_with = {r.id for r in records if r.inline == POSTED and (r.fixed or r.dismissed_by)}
    if not forge.capabilities.threads_block:
        done_with.clear()
    # Each comment shows its finding's id, for `/review dismiss`.
    for comment in forge.own_inline_comments(ref) if unsure or done_with else ():
        sent.update(key for key in unsure if key in comment.body)
        if not comment.resolved and any(key in comment.body for key in done_with):
            forge.resolve_thread(ref, comment)
    _mark(runtime, ref, unsure & sent, POSTED)
    _mark(runtime, ref, done_with, RESOLVED)

    dismissed = {record.id for record in records if record.dismissed_by}
    due = [
        finding
        for finding in report.inline_findings(review, policy.review, dismissed)
        # Where an open thread blocks the merge, advice stays in the review comment.
        if finding.id not in sent
        and (report.is_blocking(finding, policy.review) or not forge.capabilities.threads_block)
    ]
    if not due:
        return
    overrides, suggestions = runtime.settings.templates_dir, forge.capabilities.suggestions
    comments = [
        InlineComment(
            finding.path,
            finding.inline_line or finding.line,
            finding.inline_line or finding.line,
            report.finding_comment(finding, policy.language, overrides, suggestions=suggestions),
        )
        for finding in due
    ]
    ids = [finding.id for finding in due]
    _mark(runtime, ref, ids, SENDING)
    try:
        forge.post_inline_comments(ref, review.head, comments)
    except Rejected as error:  # the review comment has them all the same
        log.warning("the forge refused the inline comments", error=str(error))
    _mark(runtime, ref, ids, POSTED)


def _mark(runtime: Runtime, ref: PullRef, ids: Collection[str], state: str) -> None:
    if ids:
        with runtime.database.write() as connection:
            reviews.mark(connection, ref, ids, inline=state)
            if state == RESOLVED:  # the merge may have waited for this, and its webhook is only an echo
                now = datetime.now(UTC)
                event = Event(
                    f"resolved:{ref}:{now}",
                    EventKind.PULL,
                    ref.repository.name,
                    number=ref.number,
                    vague=True,
                )
                ingest(connection, [Arrival(ref.repository.forge, event, now)])
