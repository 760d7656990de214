"""Joining what the model found to the checks' review. Statuses are computed here, never asked for."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from app.domain.review import FileStatus, FileVerdict, Finding, ModelUse, Review, Summary
from app.domain.text import Phrase
from app.review.engine import gravest_first
from app.review.model.calls import Trouble
from app.review.model.summariser import as_phrase

# Its name among the checks.
MODEL = "model"
MAX_VERDICTS = 3

_WAITING = Phrase("not yet read by the model", "模型尚未阅读")
_UNREAD = Phrase("not read by the model: {why}", "模型未阅读：{why}")
_PARTLY_READ = Phrase("only partly read by the model: {why}", "模型仅阅读了一部分：{why}")
_UNVERIFIED = Phrase("what the model suspected could not be verified: {why}", "模型的疑点未能复核：{why}")
_LONG_LINE = Phrase("a line is too long", "存在过长的行")
_DROPPED = Phrase(
    "What the model suspected here did not stand up to checking.", "模型在此提出的疑点经核实不成立。"
)


@dataclass
class FileOutcome:
    read: int = 0
    clipped: bool = False
    verdicts: list[str] = field(default_factory=list)
    # A verdict may lean on a claim that was dropped, and would then speak of a finding that is not there.
    dropped_claims: bool = False
    unread: Trouble | None = None
    unverified: Trouble | None = None

    @property
    def note(self) -> Phrase | None:
        if self.unread or self.clipped:
            return _because(
                _PARTLY_READ if self.read else _UNREAD, self.unread.value if self.unread else _LONG_LINE
            )
        return _because(_UNVERIFIED, self.unverified.value) if self.unverified else None

    @property
    def remark(self) -> Phrase | None:
        if self.unverified or self.dropped_claims:
            return None if self.unverified else _DROPPED
        verdicts = list(dict.fromkeys(filter(None, self.verdicts)))[:MAX_VERDICTS]
        return as_phrase(" ".join(verdicts)) if verdicts else None


@dataclass
class ModelOutcome:
    files: dict[str, FileOutcome] = field(default_factory=lambda: defaultdict(FileOutcome))
    findings: list[Finding] = field(default_factory=list)
    summary: Summary | None = None
    skills: list[str] = field(default_factory=list)


def awaiting(review: Review) -> Review:
    """The checks' review, as it is shown while the model reads."""
    files = (file if file.status == FileStatus.SKIPPED else _partial(file, _WAITING) for file in review.files)
    return replace(review, files=tuple(files), running=(*review.running, MODEL))


def failed(review: Review) -> ModelOutcome:
    paths = (file.path for file in review.files if file.status != FileStatus.SKIPPED)
    return ModelOutcome({path: FileOutcome(unread=Trouble.FAULT) for path in paths})


def joined(review: Review, outcome: ModelOutcome, use: ModelUse) -> Review:
    findings = [*review.findings, *(f for f in outcome.findings if not _repeats_a_check(f, review))]
    flagged = {finding.path for finding in findings}

    def verdict(file: FileVerdict) -> FileVerdict:
        if not (its := outcome.files.get(file.path)):
            return file
        if file.path in flagged and file.status == FileStatus.CLEAN:
            file = replace(file, status=FileStatus.FINDINGS)
        if its.read:
            remark = None if its.dropped_claims and file.path in flagged else its.remark
            file = replace(file, checks=(*file.checks, MODEL), remark=remark)
        return _partial(file, its.note) if its.note else file

    unread = sum(bool(file.unread or file.clipped) for file in outcome.files.values())
    return replace(
        review,
        summary=outcome.summary or review.summary,
        findings=tuple(sorted(findings, key=gravest_first)),
        files=tuple(map(verdict, review.files)),
        skills=tuple(dict.fromkeys([*review.skills, *outcome.skills])),
        model=replace(use, files_read=len(outcome.files) - unread, files_unread=unread),
    )


def _repeats_a_check(finding: Finding, review: Review) -> bool:
    return any(
        other.path == finding.path
        and finding.line <= other.line <= finding.end_line
        and other.priority <= finding.priority
        for other in review.findings
    )


def _partial(file: FileVerdict, note: Phrase) -> FileVerdict:
    both = Phrase(f"{file.note.en}; {note.en}", f"{file.note.zh}；{note.zh}") if file.note else note
    return replace(file, status=FileStatus.PARTIAL, note=both)


def _because(sentence: Phrase, why: Phrase) -> Phrase:
    return Phrase(sentence.en.format(why=why.en), sentence.zh.format(why=why.zh))
