"""The second stage: a fresh call, with only the claims and their code, tries to refute each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from app.domain.review import Finding, Priority
from app.review.model.answers import json_object, priority_of, records, said
from app.review.model.calls import Calls, NoAnswer, Trouble
from app.review.model.memory import Memory
from app.review.model.prompts import Prompts
from app.review.model.shapes import Candidate, Claim

BATCH_TOKENS = 8000
BATCH_CLAIMS = 5
# What each verdict adds to a finding's confidence. A refuted claim is no finding.
_WORTH = {"confirmed": 0.2, "unsure": -0.1, "refuted": None}


@dataclass
class Verifier:
    calls: Calls
    prompts: Prompts
    memory: Memory
    # Where each claim's verdict is remembered.
    keys: Mapping[Claim, str]
    troubles: dict[Claim, Trouble] = field(default_factory=dict)

    def batches(self, candidates: Sequence[Candidate], room: int) -> Iterator[list[Candidate]]:
        batch: list[Candidate] = []
        for candidate in sorted(candidates, key=lambda candidate: candidate.claim.priority):
            if not self.memory.is_settled(self.keys[candidate.claim]):
                size = candidate.tokens + sum(each.tokens for each in batch)
                if batch and (size > min(BATCH_TOKENS, room) or len(batch) == BATCH_CLAIMS):
                    yield batch
                    batch = []
                batch.append(candidate)
        if batch:
            yield batch

    def verify(self, batch: Sequence[Candidate], *, again: bool = False) -> None:
        try:
            verdicts = self.calls.ask("verify", self.prompts.verify(batch), _read_verdicts)
            trouble = Trouble.NONSENSE
        except NoAnswer as failure:
            verdicts, trouble = {}, failure.trouble
        numbered = {str(number): candidate for number, candidate in enumerate(batch, start=1)}
        self.memory.keep({self.keys[numbered[n].claim]: verdicts[n] for n in verdicts.keys() & numbered})
        for candidate in (numbered[number] for number in numbered if number not in verdicts):
            self.troubles[candidate.claim] = trouble
            if trouble in (Trouble.NONSENSE, Trouble.TOO_LONG, Trouble.CUT_OFF) and not again:
                self.verify([candidate], again=True)

    def has_verdict(self, candidate: Candidate) -> bool:
        return self.memory.get(self.keys[candidate.claim]) is not None

    def finding(self, candidate: Candidate) -> Finding | None:
        """None unless the claim was put to the test and stood. The second call can lower a priority only."""
        verdict, priority = self.memory.get(self.keys[candidate.claim]) or ("refuted", None)
        if (worth := _WORTH[verdict]) is None:
            return None
        finding = candidate.finding
        gravest = max(finding.priority, Priority(priority or "P0"), Priority.P2 if worth < 0 else Priority.P0)
        return replace(finding, priority=gravest, confidence=round(finding.confidence + worth, 1))


def _read_verdicts(text: str) -> dict[str, tuple[str, Priority | None]] | None:
    data = json_object(text, "verdicts") or {}
    return {
        str(item.get("claim")): (verdict, priority_of(item.get("priority")))
        for item in records(data.get("verdicts"))
        if (verdict := said(item.get("verdict")).lower()) in _WORTH
    } or None
