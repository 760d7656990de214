"""In a child process: places the model's claims in the code, and fetches what is needed to verify them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from app.domain.review import Finding
from app.domain.text import Phrase
from app.review.cache import Cache
from app.review.context import ReviewContext, load_context
from app.review.findings import finish
from app.review.job import Job
from app.review.model.anchor import exact_places, likely_place
from app.review.model.disproof import is_disproved
from app.review.model.evidence import Evidence
from app.review.model.leads import Topic, find_leads
from app.review.model.listing import Listing, clip, safe_lines
from app.review.model.names import WORD, defined_names, is_telling
from app.review.model.outline import enclosing, outline
from app.review.model.search import Search
from app.review.model.shapes import Candidate, Claim
from app.review.secrets import masked_lines
from app.review.source import Source
from app.review.triage import path_matcher, triage

# Starting values, which the second call moves up or down. They rank findings; they are not measured rates.
ON_CHANGED_LINES = 0.6
ELSEWHERE = 0.5
MISQUOTED = 0.4

CODE_BYTES = 4500
CONTEXT_TOKENS = 700
# How near to a change a line must be to count as part of it, outside any function.
NEAR_LINES = 8
MAX_FLAGGED_LINES = 20


@dataclass(frozen=True)
class _Anchor:
    source: Source
    line: int
    end_line: int
    confidence: float


def examine(job: Job, claims: Sequence[Claim]) -> list[Candidate]:
    context = load_context(job.repository, job.change, Cache(job.cache_dir))
    ignored = path_matcher(job.ignore_paths)
    search = Search(context.head, ignored)
    examiner = _Examiner(context, search, {file.path for file in triage(context, ignored).written})
    anchors: dict[Claim, _Anchor] = {}
    for claim in sorted(claims, key=lambda claim: claim.priority):
        anchor = None if job.ignores_rule(f"model.{claim.kind}") else examiner.place(claim)
        if anchor and not is_disproved(claim, anchor.source, anchor.line, context):
            anchors[claim] = anchor
    # The gravest of several claims about one line stands for them all.
    distinct = {(anchor.source.path, anchor.line): claim for claim, anchor in reversed(anchors.items())}
    finished = finish(context, (_finding(claim, anchors[claim]) for claim in distinct.values()))
    kept = [distinct[finding.path, finding.line] for finding in finished]
    leads = find_leads([_topic(claim, anchors[claim], context) for claim in kept], context, search)
    evidence = Evidence(context, (lead for its_leads in leads for lead in its_leads))
    candidates = []
    for claim, finding, its_leads in zip(kept, finished, leads, strict=True):
        code, shown = examiner.code_around(anchors[claim])
        snippets = evidence.snippets(its_leads, CONTEXT_TOKENS, {finding.path: shown})
        candidates.append(
            Candidate(claim, replace(finding, rule=f"model.{claim.kind}"), code, tuple(snippets))
        )
    return candidates


class _Examiner:
    def __init__(self, context: ReviewContext, search: Search, read: set[str]) -> None:
        self._context = context
        self._search = search
        self._files = {file.path: file for file in context.files if file.path in read}
        self._listing = cache(lambda path: Listing(self._files[path], context.cache))
        # What the model saw, which is what it quotes.
        self._lines = cache(lambda source: masked_lines(source.path, source.text))

    def place(self, claim: Claim) -> _Anchor | None:
        """In the file that it names, or else in another. None if the change cannot be the cause."""
        if claim.path in self._files:
            anchor = self._in_head(claim, claim.path) or self._in_removed(claim) or self._roughly(claim)
        else:
            anchor = self._in_unchanged(claim)
        others = (self._in_head(claim, path) for path in self._files_quoted(claim) if not anchor)
        return anchor or next(
            (other for other in others if other and other.confidence == ON_CHANGED_LINES), None
        )

    def _files_quoted(self, claim: Claim) -> Iterator[str]:
        word = max(WORD.findall(claim.quote), key=len, default="")
        return (path for path, file in self._files.items() if word and file.new and word in file.new.text)

    def _in_head(self, claim: Claim, path: str) -> _Anchor | None:
        file = self._files[path]
        if not file.new:
            return None
        anchors = []
        for place in exact_places(claim.quote, self._lines(file.new)):
            if file.touches(place.start + 1, place.stop):
                anchors.append(_Anchor(file.new, place.start + 1, place.stop, ON_CHANGED_LINES))
            elif self._is_affected(file.new, place.start + 1, claim):
                anchors.append(_Anchor(file.new, place.start + 1, place.stop, ELSEWHERE))

        def is_named(anchor: _Anchor) -> bool:
            symbol = enclosing(self._listing(path).symbols, anchor.line)
            return bool(symbol and symbol.short_name in re.findall(r"\w+", claim.function))

        return max(anchors, key=lambda anchor: (is_named(anchor), anchor.confidence), default=None)

    def _in_removed(self, claim: Claim) -> _Anchor | None:
        """A line that is gone, such as a guard, is flagged where it stood."""
        file = self._files[claim.path]
        if not file.old:
            return None
        for place in exact_places(claim.quote, self._lines(file.old)):
            for hunk in file.diff.hunks:
                if hunk.old.start <= place.stop and place.start + 1 < hunk.old.stop and hunk.old:
                    line = max(min(hunk.new.start, len(file.new.lines)), 1) if file.new else place.start + 1
                    return _Anchor(file.new or file.old, line, line, ELSEWHERE)
        return None

    def _roughly(self, claim: Claim) -> _Anchor | None:
        file = self._files[claim.path]
        starts = [line - 1 for line in sorted(file.diff.added_lines)]
        place = file.new and likely_place(claim.quote, self._lines(file.new), starts)
        return _Anchor(file.new, place.start + 1, place.stop, MISQUOTED) if file.new and place else None

    def _in_unchanged(self, claim: Claim) -> _Anchor | None:
        """A caller that the change breaks."""
        source = self._context.head.read([claim.path]).get(claim.path)
        if not source or not self._search.may_show(claim.path) or not self._uses_a_changed_name(claim):
            return None
        places = exact_places(claim.quote, self._lines(source))
        return _Anchor(source, places[0].start + 1, places[0].stop, ELSEWHERE) if places else None

    def _is_affected(self, source: Source, line: int, claim: Claim) -> bool:
        listing = self._listing(source.path)
        owner = listing.section_at(line).owner
        near = range(owner.line, owner.end_line + 2) if owner else range(line - NEAR_LINES, line + NEAR_LINES)
        hunks = listing.file.diff.hunks
        touched = any(
            hunk.new.start < near.stop and near.start <= max(hunk.new, default=hunk.new.start)
            for hunk in hunks
        )
        return touched or self._uses_a_changed_name(claim)

    def _uses_a_changed_name(self, claim: Claim) -> bool:
        return any(self._changes_of(name) for name in WORD.findall(claim.quote))

    def _changes_of(self, name: str) -> list[tuple[Listing, list[range]]]:
        """The changed rows of the definitions of that name."""
        changes = []
        for path, file in self._files.items():
            if is_telling(name) and file.old and name in file.old.text:
                listing = self._listing(path)
                for section in listing.sections():
                    removed = "\n".join(
                        listing.rows[row][1:] for row in section.rows if listing.rows[row][0] == "-"
                    )
                    if (section.owner and section.owner.short_name == name) or name in defined_names(removed):
                        changes.append((listing, listing.spans(section, CODE_BYTES // 2)))
        return changes

    def code_around(self, anchor: _Anchor) -> tuple[str, list[range]]:
        """The function with its changes. For unchanged code, also the change that is said to break it."""
        path, lines = anchor.source.path, safe_lines(anchor.source)
        if path in self._files and self._files[path].new:
            listing = self._listing(path)
            spans = listing.spans(listing.section_at(anchor.line), CODE_BYTES)
            code = listing.excerpt(spans)
            shown = [range(listing.lines[span.start], listing.lines[span[-1]] + 1) for span in spans]
        else:
            shown = [range(max(anchor.line - NEAR_LINES, 1), min(anchor.line + NEAR_LINES, len(lines)) + 1)]
            sign = "-" if path in self._files else " "
            code = "\n".join(clip(sign + lines[line - 1]) for line in shown[0])
        if anchor.confidence == ELSEWHERE:
            names = dict.fromkeys(WORD.findall("\n".join(lines[anchor.line - 1 : anchor.end_line])))
            for listing, spans in [change for name in names for change in self._changes_of(name)][:1]:
                cause = " ".join(listing.file.path.split())
                code += f"\n@@ the change to {cause}\n{clip(listing.excerpt(spans), CODE_BYTES)}"
        return code, shown


def _finding(claim: Claim, anchor: _Anchor) -> Finding:
    return Finding(
        # The kind is added once it has its id, which must not change with the model's choice of word.
        "model",
        claim.priority,
        anchor.confidence,
        anchor.source.path,
        anchor.line,
        min(anchor.end_line, anchor.line + MAX_FLAGGED_LINES),
        Phrase(claim.problem, claim.problem),
        Phrase(claim.fix, claim.fix) if claim.fix else None,
    )


def _topic(claim: Claim, anchor: _Anchor, context: ReviewContext) -> Topic:
    """The names in the claim, and the callers of its function: one of them may hold the guard."""
    named = " ".join(
        f"{name}(" for span in re.findall(r"`([^`]+)`", claim.problem) for name in WORD.findall(span)
    )
    owner = enclosing(outline(anchor.source, context.cache), anchor.line)
    changed = [owner.short_name] if owner and is_telling(owner.short_name) else []
    return Topic(anchor.source, f"{claim.quote}\n{named}", changed)
