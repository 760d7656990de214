"""Each pull request's latest review, and what became of every finding."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select, update

from app.domain.jobs import JobKind
from app.domain.pull import PullRef
from app.domain.review import FileStatus, Finding, Review
from app.store import jobs
from app.store.tables import findings, reviews
from app.store.upsert import insert_new, upsert


@dataclass(frozen=True)
class StoredReview:
    review: Review
    started_at: datetime


@dataclass(frozen=True)
class FindingRecord:
    id: str
    finding: Finding | None
    fixed: bool
    dismissed_by: str | None
    inline: str | None


def load(connection: Connection, ref: PullRef) -> StoredReview | None:
    row = connection.execute(
        select(reviews.c.review, reviews.c.started_at).where(reviews.c.pull == ref.key)
    ).first()
    return StoredReview(*row) if row else None


def save(connection: Connection, ref: PullRef, review: Review, started_at: datetime) -> None:
    upsert(connection, reviews, {"pull": ref.key, "review": review, "started_at": started_at})
    insert_new(
        connection, findings, *(_new_row(ref, item.id, item.rule, started_at) for item in review.findings)
    )
    for item in review.findings:
        mark(connection, ref, [item.id], finding=item, fixed=False)
    # A finding that is absent is known to be fixed only if its file was read to the end.
    unread = {file.path for file in review.files if file.status is FileStatus.PARTIAL}
    present = {item.id for item in review.findings}
    gone = [
        record.id
        for record in records(connection, ref)
        if record.finding and record.id not in present and record.finding.path not in unread
    ]
    if review.complete:
        mark(connection, ref, gone, fixed=True)


def forget_withdrawn(connection: Connection, ref: PullRef, earlier: Review, review: Review) -> None:
    """For two reviews of one head. What the model no longer says was not fixed, so is not shown as fixed."""
    gone = {item.id for item in earlier.findings} - {item.id for item in review.findings}
    withdrawn = [record.id for record in records(connection, ref) if record.id in gone and record.fixed]
    mark(connection, ref, withdrawn, finding=None)


def records(connection: Connection, ref: PullRef) -> list[FindingRecord]:
    columns = (
        findings.c.id,
        findings.c.finding,
        findings.c.fixed,
        findings.c.dismissed_by,
        findings.c.inline,
    )
    found = select(*columns).where(findings.c.pull == ref.key).order_by(findings.c.found_at, findings.c.id)
    return [FindingRecord(*row) for row in connection.execute(found)]


def dismissed(connection: Connection, ref: PullRef) -> frozenset[str]:
    found = select(findings.c.id).where(findings.c.pull == ref.key, findings.c.dismissed_by.is_not(None))
    return frozenset(connection.scalars(found))


def dismiss(connection: Connection, ref: PullRef, finding_id: str, login: str, now: datetime) -> None:
    """The summary has no row until it is dismissed, and its id serves as its rule."""
    insert_new(connection, findings, _new_row(ref, finding_id, finding_id, now))
    mark(connection, ref, [finding_id], dismissed_by=login)
    jobs.wake(connection, JobKind.REVIEW, ref.key)
    jobs.wake(connection, JobKind.RECONCILE, ref.key)


def mark(connection: Connection, ref: PullRef, ids: Collection[str], **columns: object) -> None:
    if ids:
        connection.execute(
            update(findings).where(findings.c.pull == ref.key, findings.c.id.in_(ids)).values(columns)
        )


def _new_row(ref: PullRef, finding_id: str, rule: str, now: datetime) -> dict[str, object]:
    return {
        "pull": ref.key,
        "id": finding_id,
        "repository": ref.repository.key,
        "rule": rule,
        "found_at": now,
    }
