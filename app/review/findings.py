"""Making a check's findings fit to show: each gets its id, its quotation and its place in the diff."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from app.domain.review import Finding
from app.domain.text import Phrase
from app.review.context import ReviewContext
from app.review.secrets import mask_fragments, mask_secrets, masked_lines

QUOTE_LINES = 6
AROUND = 3
QUOTE_WIDTH = 240
MAX_SENTENCE = 1000
MAX_SUGGESTION = 2000
ID_LENGTH = 6


def finish(context: ReviewContext, findings: Iterable[Finding]) -> list[Finding]:
    ordered = sorted(dict.fromkeys(findings), key=lambda f: (f.path, f.line, f.rule, f.message.en))
    sources = {file.path: file.new for file in context.files if file.new}
    sources |= context.head.read({finding.path for finding in ordered} - sources.keys())
    added = {file.path: file.added_lines for file in context.change.files}
    masked = {
        path: masked_lines(path, sources[path].text)
        for path in {finding.path for finding in ordered} & sources.keys()
    }
    seen: Counter[tuple[str, ...]] = Counter()
    finished = []
    for finding in ordered:
        span = range(finding.line, finding.end_line + 1)
        lines = sources[finding.path].lines if finding.path in sources else []
        # No line number and no wording, so that the id outlives a rebase.
        identity = (finding.rule, finding.path, *"".join(lines[span.start - 1 : span.start]).split())
        seen[identity] += 1
        shown = masked.get(finding.path, [])
        quoted = shown[span.start - 1 : span.stop - 1][:QUOTE_LINES]
        above = shown[max(0, span.start - 1 - AROUND) : span.start - 1]
        below = shown[span.start - 1 + len(quoted) :][:AROUND]
        flagged = "\n".join(lines[span.start - 1 : span.stop - 1])
        finished.append(
            replace(
                finding,
                id=hashlib.sha256(repr((identity, seen[identity])).encode()).hexdigest()[:ID_LENGTH],
                quote="\n".join(shorten(line, QUOTE_WIDTH) for line in quoted),
                above=tuple(shorten(line, QUOTE_WIDTH) for line in above),
                below=tuple(shorten(line, QUOTE_WIDTH) for line in below),
                inline_line=next((line for line in span if line in added.get(finding.path, ())), None),
                message=presentable(finding.message, flagged),
                remedy=finding.remedy and presentable(finding.remedy, flagged),
                suggestion=finding.suggestion if _can_show(finding.suggestion) else None,
            )
        )
    return finished


def presentable(phrase: Phrase, quoting: str = "") -> Phrase:
    masked = (mask_fragments(mask_secrets(text), quoting) for text in (phrase.en, phrase.zh))
    return Phrase(*(shorten(text, MAX_SENTENCE) for text in masked))


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _can_show(suggestion: str | None) -> bool:
    return (
        suggestion is not None
        and len(suggestion) <= MAX_SUGGESTION
        and mask_secrets(suggestion) == suggestion
    )
