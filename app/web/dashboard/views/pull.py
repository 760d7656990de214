"""One pull request: why it is not merged, and what CI and the review found."""

from dataclasses import dataclass, replace
from datetime import datetime

from app.domain.backport import BackportState
from app.domain.ci import Cause, Job, PipelineState, PipelineStatus
from app.domain.model import Usage
from app.domain.pull import PullRef, PullState
from app.domain.review import FileStatus, FileVerdict, Finding, Priority, Review, Risk, Summary
from app.domain.verdict import Awaited, DiscountedVote, ModuleVerdict, Verdict
from app.gate.requests import SUMMARY
from app.service.interventions import Refusal
from app.store import backports, operations, pulls, reviews, runs, timeline, tokens
from app.store.pull_lists import Listed
from app.store.pulls import StoredPull
from app.store.reviews import FindingRecord
from app.web.dashboard.views.common import (
    AuditEntry,
    Page,
    PageNumber,
    PullSummary,
    Reason,
    audit_entry,
    page_of,
    reason,
    slice_of,
    summarise,
)
from app.web.dashboard.visit import VisiblePull, Visit, Visiting

FINDINGS, FILES, ENTRIES, RUNS = 20, 100, 25, 20
_FILE_ORDER = (FileStatus.FINDINGS, FileStatus.PARTIAL, FileStatus.CLEAN, FileStatus.SKIPPED)


@dataclass(frozen=True)
class Obstacle:
    awaited: Awaited
    reason: Reason


@dataclass(frozen=True)
class LostVote:
    voter: str
    vote: str
    reason: Reason


@dataclass(frozen=True)
class PipelineReport:
    name: str
    state: PipelineState
    gates: bool
    note: Reason | None
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class RunReport:
    pipeline: str
    head: str
    cause: Cause
    requested_by: str
    requested_at: datetime
    stopped_at: datetime | None
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class BackportReport:
    target: str
    state: BackportState
    number: int | None


@dataclass(frozen=True)
class FindingReport:
    finding: Finding
    # The file on the forge, at the commit that was reviewed.
    url: str
    dismissed_by: str | None


@dataclass(frozen=True)
class ReviewReport:
    head: str
    summary: Summary
    summary_dismissed_by: str | None
    risk: Risk
    # Of those that have not been dismissed.
    counts: dict[Priority, int]
    findings: Page[FindingReport]
    fixed: list[Finding]
    file_count: int
    files: Page[FileVerdict]
    running: tuple[str, ...]
    failed: tuple[str, ...]
    skills: tuple[str, ...]
    model: str | None
    model_usage: Usage


@dataclass(frozen=True)
class PullDetail:
    pull: PullSummary
    head: str
    mode: str
    labels: list[str]
    # Work on it is failing, so what is shown may be out of date.
    stuck: bool
    blockers: list[Obstacle]
    modules: list[ModuleVerdict]
    lost_votes: list[LostVote]
    cla: Reason | None
    pipelines: list[PipelineReport]
    runs: list[RunReport]
    backports: list[BackportReport]
    review: ReviewReport | None
    timeline: Page[AuditEntry]


def pull_detail(
    visit: Visiting,
    ref: VisiblePull,
    findings: PageNumber = 1,
    files: PageNumber = 1,
    history: PageNumber = 1,
) -> PullDetail:
    """Blockers, votes, CI, the review and the audit trail. The three numbers choose a page of each list."""
    stored = stored_pull(visit, ref)
    pull, verdict = stored.pull, stored.verdict
    with visit.runtime.database.read() as connection:
        entries = timeline.of_pull(connection, ref, ENTRIES + 1, (history - 1) * ENTRIES)
        started = runs.of_pull(connection, ref)[::-1][:RUNS]
        stuck = any(failure.set_aside for failure in operations.failures(connection, 1, ref.key))
        reviewed, records = reviews.load(connection, ref), reviews.records(connection, ref)
        usage, carried = tokens.usage_of(connection, ref), backports.of_original(connection, ref)
    listed = Listed(
        ref, pull.title, pull.author, pull.state, pull.target, pull.created_at, pull.updated_at, verdict
    )
    blockers = verdict.blockers if verdict and pull.state is PullState.OPEN else ()
    return PullDetail(
        pull=summarise(visit, listed),
        head=pull.head,
        mode=str(visit.runtime.mode_of(ref.repository)),
        labels=sorted(_labels(pull.labels, verdict)),
        stuck=stuck,
        blockers=[Obstacle(item.awaited, reason(visit, item.message)) for item in blockers],
        modules=sorted(verdict.modules, key=lambda module: module.met) if verdict else [],
        lost_votes=[lost_vote(visit, vote) for vote in verdict.discounted] if verdict else [],
        cla=reason(visit, verdict.cla) if verdict and verdict.cla else None,
        pipelines=[_pipeline(visit, status) for status in verdict.pipelines] if verdict else [],
        runs=[
            RunReport(r.pipeline, r.head, r.cause, r.requested_by, r.requested_at, r.stopped_at, r.reports)
            for r in started
        ],
        backports=[BackportReport(item.target, item.state, item.number) for item in carried],
        review=_review(visit, ref, reviewed.review, records, usage, findings, files) if reviewed else None,
        timeline=page_of([audit_entry(visit, entry) for entry in entries], history, ENTRIES),
    )


def stored_pull(visit: Visit, ref: PullRef) -> StoredPull:
    with visit.runtime.database.read() as connection:
        if (stored := pulls.load(connection, ref)) is None:
            raise Refusal(404, "not_found")
    return stored


def lost_vote(visit: Visit, vote: DiscountedVote) -> LostVote:
    return LostVote(vote.voter, vote.vote, reason(visit, vote.reason))


def _labels(seen: frozenset[str], verdict: Verdict | None) -> frozenset[str]:
    """Those on the forge were read before the verdict was published."""
    return (seen - verdict.unwanted_labels) | verdict.labels if verdict else seen


def _pipeline(visit: Visit, status: PipelineStatus) -> PipelineReport:
    note = reason(visit, status.note) if status.note else None
    return PipelineReport(status.name, status.state, status.gates, note, status.jobs)


def _review(
    visit: Visit,
    ref: PullRef,
    review: Review,
    records: list[FindingRecord],
    usage: Usage,
    findings: int,
    files: int,
) -> ReviewReport:
    forge = visit.runtime.forge_of(ref.repository)
    dismissed = {record.id: record.dismissed_by for record in records if record.dismissed_by}
    standing = replace(review, findings=tuple(item for item in review.findings if item.id not in dismissed))

    def report(item: Finding) -> FindingReport:
        url = forge.file_url(ref.repository.name, review.head, item.path)
        return FindingReport(item, f"{url}#L{item.line}", dismissed.get(item.id))

    return ReviewReport(
        head=review.head,
        summary=review.summary,
        summary_dismissed_by=dismissed.get(SUMMARY),
        risk=standing.risk,
        counts={level: sum(item.priority is level for item in standing.findings) for level in Priority},
        findings=slice_of(review.findings, findings, FINDINGS).map(report),
        fixed=[record.finding for record in records if record.fixed and record.finding][:FILES],
        file_count=len(review.files),
        files=slice_of(sorted(review.files, key=lambda file: _FILE_ORDER.index(file.status)), files, FILES),
        running=review.running,
        failed=review.failed,
        skills=review.skills,
        model=review.model.name if review.model else None,
        model_usage=usage,
    )
