"""A review as comments, and what it means under a policy."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.domain.backport import Likeness
from app.domain.review import FileStatus, Finding, Priority, Review
from app.domain.text import Language
from app.render import markdown
from app.render.templates import render_comment

if TYPE_CHECKING:
    from app.config.review_policy import ReviewPolicy

MAX_CHARS = 60_000
# Past this, a longer list helps nobody, whatever the forge allows.
MAX_LISTED = 50
_FILE_ORDER = (FileStatus.FINDINGS, FileStatus.PARTIAL, FileStatus.CLEAN, FileStatus.SKIPPED)


def open_findings(review: Review, dismissed: Collection[str] = ()) -> list[Finding]:
    return [finding for finding in review.findings if finding.id not in dismissed]


def is_blocking(finding: Finding, policy: "ReviewPolicy") -> bool:
    return policy.blocks_at is not None and finding.priority <= policy.blocks_at


def blocking_findings(
    review: Review, policy: "ReviewPolicy", dismissed: Collection[str] = ()
) -> list[Finding]:
    return [finding for finding in open_findings(review, dismissed) if is_blocking(finding, policy)]


def blocks(review: Review, policy: "ReviewPolicy", dismissed: Collection[str] = ()) -> bool:
    """Where findings can block, so does a review with a check that has not given its answer."""
    unfinished = policy.blocks_at is not None and bool(review.running or review.failed)
    return unfinished or bool(blocking_findings(review, policy, dismissed))


def inline_findings(review: Review, policy: "ReviewPolicy", dismissed: Collection[str] = ()) -> list[Finding]:
    """Those to post on the diff, each at its `inline_line`."""
    findings = open_findings(review, dismissed)
    return [f for f in findings if f.priority <= Priority.P2 and f.inline_line][: policy.max_inline_comments]


def summary_comment(
    review: Review, language: Language, overrides: Path | None = None, *, commands: bool = True
) -> str:
    """`commands` adds the hint about `/review`, which means nothing away from a pull request."""
    return render_comment("summary", language, overrides, summary=review.summary, commands=commands)


def review_comment(
    review: Review,
    policy: "ReviewPolicy",
    language: Language,
    overrides: Path | None = None,
    *,
    dismissed: Collection[str] = (),
    fixed: Sequence[Finding] = (),
    details_url: str | None = None,
    likeness: Likeness | None = None,
    max_chars: int | None = MAX_CHARS,
    commands: bool = True,
) -> str:
    """Lists are cut until the comment fits `max_chars`; the totals always count everything."""
    findings = open_findings(review, dismissed)
    blocking = blocking_findings(review, policy, dismissed)
    per_file = Counter(finding.path for finding in findings)
    verdicts = (
        replace(file, status=FileStatus.CLEAN)
        if file.status == FileStatus.FINDINGS and not per_file[file.path]
        else file
        for file in review.files
    )
    values = {
        "review": replace(review, findings=tuple(findings)),
        "counts": {priority: sum(f.priority == priority for f in findings) for priority in Priority},
        "dismissed": [finding for finding in review.findings if finding.id in dismissed],
        "fixed": fixed,
        "files": sorted(verdicts, key=lambda file: _FILE_ORDER.index(file.status)),
        "per_file": per_file,
        "checks": _by_area({name for file in review.files for name in file.checks} - set(review.failed)),
        "blocking": len(blocking),
        "advisory": len(findings) - len(blocking),
        "blocks": blocks(review, policy, dismissed),
        "blocks_at": policy.blocks_at,
        "details_url": details_url,
        "likeness": likeness,
        "commands": commands,
    }
    limit = MAX_LISTED if max_chars else None
    while True:
        comment = render_comment("review", language, overrides, limit=limit, **values)
        if not limit or not max_chars or len(comment) <= max_chars:
            return comment[:max_chars]
        limit = limit * 2 // 3


def finding_comment(
    finding: Finding, language: Language, overrides: Path | None = None, *, suggestions: bool = False
) -> str:
    """`suggestions` says that the forge can apply a suggestion to the line that the comment is on."""
    fix = finding.suggestion or ""
    # Making a block safe can add invisible characters, and those must never be committed.
    applicable = suggestions and finding.line == finding.end_line and f"\n{fix}\n" in markdown.block(fix)
    return render_comment("finding", language, overrides, finding=finding, applicable=applicable)


def _by_area(checks: set[str]) -> list[str]:
    """Dozens of names would bury the verdicts: `cpp × 12` stands for all that start with `cpp.`."""
    areas = Counter(name.partition(".")[0] for name in sorted(checks))
    return [f"{area} × {count}" if count > 1 else area for area, count in areas.items()]
