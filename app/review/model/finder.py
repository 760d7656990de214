"""The first stage: one call for each bundle, and what to do when it asks for more or goes wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from app.domain.model import Prompt
from app.domain.review import Finding
from app.review.model.anchor import exact_places
from app.review.model.answers import Report, invents_names, read_report
from app.review.model.calls import Calls, NoAnswer, Trouble
from app.review.model.memory import Memory, Reading
from app.review.model.names import WORD
from app.review.model.prompts import Prompts
from app.review.model.shapes import Bundle, Claim, Piece, Snippet

FETCHED_TOKENS = 2500


@dataclass
class Finder:
    calls: Calls
    prompts: Prompts
    memory: Memory
    # What the checks found, which the model need not repeat.
    known: Sequence[Finding]
    look_up: Callable[[str, Sequence[str], int], list[Snippet]]
    follow_ups: int
    prompt_tokens: int
    # Of the budget, kept for verifying and summing up.
    spare: int
    # By piece.
    troubles: dict[str, Trouble] = field(default_factory=dict)

    def read(self, bundle: Bundle, *, again: bool = False) -> None:
        """Leaves each piece with a reading in the memory, or with a trouble."""
        try:
            self._converse(bundle, again)
            trouble = Trouble.NONSENSE
        except NoAnswer as failure:
            trouble = failure.trouble
        left = tuple(piece for piece in bundle.pieces if not self.memory.is_settled(piece.key))
        self.troubles |= {piece.key: trouble for piece in left}
        if trouble in (Trouble.TOO_LONG, Trouble.CUT_OFF) and len(left) > 1:
            for half in (left[: len(left) // 2], left[len(left) // 2 :]):
                self.read(_narrowed(bundle, half), again=again)
        elif trouble is Trouble.TOO_LONG and left and bundle.snippets:
            self.read(replace(bundle, snippets=()), again=again)
        elif trouble is Trouble.NONSENSE and left and not again:
            self.read(_narrowed(bundle, left), again=True)

    def _converse(self, bundle: Bundle, again: bool) -> None:
        asked: list[str] = []
        fetched: list[Snippet] = []
        best: tuple[Report, Prompt] | None = None
        try:
            for turns_left in range(0 if again else self.follow_ups, -1, -1):
                prompt = self.prompts.find(
                    bundle, self.known, may_ask=bool(turns_left), asked=asked, fetched=fetched, again=again
                )
                report = self.calls.ask(
                    "find", prompt, lambda text: read_report(text, bundle.paths), self.spare
                )
                best = (report, prompt) if report.notes or not best else best
                wishes = [wish for wish in report.wishes if wish not in asked]
                if not wishes or not turns_left:
                    break
                room = min(FETCHED_TOKENS, self.prompt_tokens - prompt.tokens - 100)
                new = [s for s in self.look_up(bundle.paths[0], wishes, room) if s.text not in prompt.user]
                if not new and report.notes:
                    break
                asked, fetched = asked + wishes, fetched + new
        finally:
            # If the follow-up fails, the first answer is still worth what it cost.
            if best:
                self._keep(bundle, *best)

    def _keep(self, bundle: Bundle, report: Report, prompt: Prompt) -> None:
        pieces = [piece for piece in bundle.pieces if piece.path in report.notes]
        if not pieces:
            return
        homes = {claim: _home(claim, pieces) for claim in report.claims}
        words = set(WORD.findall(prompt.system + prompt.user))
        readings = {}
        for piece in pieces:
            note = report.notes[piece.path]
            change, verdict = (
                "" if invents_names(text, words) else text for text in (note.change, note.verdict)
            )
            readings[piece.key] = Reading(change, verdict, tuple(c for c in homes if homes[c] is piece))
        self.memory.keep_readings(readings)


def _home(claim: Claim, pieces: Sequence[Piece]) -> Piece:
    """The piece that a claim is remembered with, and so goes away with."""

    def fit(piece: Piece) -> tuple[bool, bool, int]:
        quoted = exact_places(claim.quote, [row[1:] for row in piece.text.split("\n")])
        shared = sum(word in piece.text for word in set(WORD.findall(claim.quote)))
        return bool(quoted), piece.path == claim.path, shared

    return max(pieces, key=fit)


def _narrowed(bundle: Bundle, pieces: tuple[Piece, ...]) -> Bundle:
    paths, words = {piece.path for piece in pieces}, set(WORD.findall("\n".join(p.text for p in pieces)))
    snippets = tuple(
        snippet for snippet in bundle.snippets if words.intersection(WORD.findall(snippet.reason)[1:2])
    )
    return Bundle(
        pieces, snippets, tuple(guide for guide in bundle.guides if paths.intersection(guide.paths))
    )
