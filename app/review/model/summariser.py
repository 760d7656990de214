"""The summary, written from the notes that the model made on each file."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import accumulate

from app.domain.model import estimate_tokens
from app.domain.review import Point, Summary
from app.domain.text import Phrase
from app.review.findings import presentable
from app.review.model.answers import invents_names, json_object, records, said
from app.review.model.calls import Calls, NoAnswer
from app.review.model.memory import Memory
from app.review.model.names import WORD
from app.review.model.prompts import Prompts
from app.review.model.shapes import digest

NOTES_TOKENS = 6000
MAX_POINTS = 8
SHORTEST = 10


def summarise(
    notes: Mapping[str, str], calls: Calls, prompts: Prompts, memory: Memory, room: int
) -> Summary | None:
    """`notes` come riskiest first. None leaves the model-free summary standing."""
    totals = accumulate(estimate_tokens(path + note) for path, note in notes.items())
    kept = [
        item for item, total in zip(notes.items(), totals, strict=True) if total <= min(NOTES_TOKENS, room)
    ]
    prompt = prompts.summary(dict(sorted(kept)))
    key, words = digest(prompt), set(WORD.findall(prompt.user))
    if not memory.is_settled(key):
        with suppress(NoAnswer):
            memory.keep({key: calls.ask("summary", prompt, lambda text: _read(text, words))})
    if not (stored := memory.get(key)):
        return None
    paragraph, points = stored
    return Summary(as_phrase(paragraph), tuple(Point(*map(as_phrase, point)) for point in points))


def as_phrase(text: str) -> Phrase:
    """The model writes in the repository's language only."""
    return presentable(Phrase(text, text))


def _read(text: str, words: set[str]) -> tuple[str, list[tuple[str, str]]] | None:
    data = json_object(text, "summary", "changes") or {}
    paragraph = said(data.get("summary"))
    if len(paragraph) < SHORTEST or invents_names(paragraph, words):
        return None
    points = (
        (said(item.get("label"))[:80], said(item.get("detail"))) for item in records(data.get("changes"))
    )
    return paragraph, [p for p in points if all(p) and not invents_names(" ".join(p), words)][:MAX_POINTS]
