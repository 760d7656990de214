"""The model's review of one change, in a thread beside the checks."""

import importlib
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from app.config.model_settings import ModelSettings
from app.domain.errors import MenshenError, Unavailable
from app.domain.model import Account, Model, Superseded, estimate_tokens
from app.domain.review import Finding, ModelUse, Review, Summary
from app.domain.text import Language
from app.review.job import Job
from app.review.model.calls import Calls, Trouble
from app.review.model.finder import Finder
from app.review.model.memory import Memory, Reading
from app.review.model.outcome import ModelOutcome, awaiting, failed, joined
from app.review.model.prompts import Prompts
from app.review.model.shapes import Candidate, Claim, Plan, Request, digest
from app.review.model.summariser import summarise
from app.review.model.verifier import Verifier

# An answer that comes this soon after the checks, as a remembered one does, saves the forge a write.
PATIENCE_SECONDS = 0.5
# Of a pull request's budget, the part that finding leaves for verifying.
SPARE_SHARE = 0.1
# Of a prompt, for the description, the other files' names and the checks' findings.
FRAME_SHARE = 0.15

# Runs a function in one of the engine's child processes.
InChild = Callable[..., Any]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelReader:
    settings: ModelSettings
    model: Model
    account: Account
    language: Language = "zh"
    templates_dir: Path | None = None
    # Changes when somebody asks for the review again, which makes the model read everything again.
    round: str = ""
    # False once there is a newer head. Asked often, and from several threads.
    wanted: Callable[[], bool] = lambda: True
    # For a backport, the paths in which it differs from its original.
    only: frozenset[str] | None = None

    def begin(self, job: Job, in_child: InChild, closed: Callable[[], bool]) -> "ModelRun":
        return ModelRun(self, job, in_child, closed)


class ModelRun:
    """Plans while the checks run, and calls the model once it has their findings."""

    def __init__(self, reader: ModelReader, job: Job, in_child: InChild, closed: Callable[[], bool]) -> None:
        self._closed = closed
        self._reader = reader
        self._settings = settings = reader.settings
        self._in_child = in_child
        self._job = job
        self._abandoned = False
        self._calls = Calls(reader.model, reader.account, settings.longest_answer, self._is_wanted)
        self._known: Future[Sequence[Finding]] = Future()
        self._threads = ThreadPoolExecutor(settings.concurrency + 1, thread_name_prefix="model")
        self._outcome = self._threads.submit(self._run)

    def take(self, findings: Sequence[Finding]) -> None:
        self._known.set_result(tuple(findings))

    def awaited_by(self, review: Review) -> Review:
        return awaiting(review)

    def complete(self, review: Review, on_early: Callable[[Review], None] | None, patience: float) -> Review:
        """Whatever goes wrong with the model, the checks' review stands. Raises Superseded."""
        if on_early and not wait([self._outcome], max(patience, PATIENCE_SECONDS)).done:
            on_early(awaiting(review))
        # A newer head must not wait for a call that is under way: that one breaks off by itself.
        while self._is_wanted() and not wait([self._outcome], PATIENCE_SECONDS).done:
            pass
        if self._closed():
            raise MenshenError("the reviewer was closed during a review")
        if not self._reader.wanted():
            raise Superseded("the pull request has moved on")
        try:
            outcome = self._outcome.result()
        except Unavailable:  # our own database, since the model's failures are not raised
            raise
        except Exception:
            log.exception("the model's review failed")
            outcome = failed(review)
        return joined(
            review, outcome, ModelUse(self._settings.name, self._calls.usage, self._calls.retry_after)
        )

    def close(self) -> None:
        self._abandoned = True
        self._known.cancel()
        self._threads.shutdown(wait=False)

    def _child(self, module: str, function: str, *arguments: object) -> Any:
        return self._in_child(_call, module, function, self._job, *arguments)

    def _is_wanted(self) -> bool:
        return not (self._abandoned or self._closed()) and self._reader.wanted()

    def _run(self) -> ModelOutcome:
        reader, settings = self._reader, self._settings
        memory = Memory(reader.account, reader.round)
        prompts = Prompts(self._job.change, reader.language, reader.templates_dir, settings.prompt_tokens)
        instructions = prompts.instructions("find", guides=())
        room = int(settings.prompt_tokens * (1 - FRAME_SHARE)) - estimate_tokens(instructions)
        version, budget = digest(settings.name, instructions), settings.tokens_per_pull
        plan: Plan = self._child(
            "plan", "plan", Request(version, room, budget, memory.answered, memory.settled, reader.only)
        )
        finder = Finder(
            self._calls,
            prompts,
            memory,
            self._known.result(),
            partial(self._child, "plan", "look_up"),
            settings.follow_ups,
            settings.prompt_tokens,
            spare=int(min(budget, settings.tokens_per_day) * SPARE_SHARE),
        )
        list(self._threads.map(finder.read, plan.bundles))
        readings = {piece.key: reading for piece in plan.pieces if (reading := memory.reading(piece.key))}
        summary = self._threads.submit(self._summarise, plan, readings, prompts, memory, room)
        verifier = Verifier(self._calls, prompts, memory, self._claim_keys(plan, readings))
        candidates = self._child("claims", "examine", list(verifier.keys)) if verifier.keys else []
        list(self._threads.map(verifier.verify, verifier.batches(candidates, room)))
        outcome = _outcome(plan, readings, finder.troubles, candidates, verifier)
        outcome.summary = summary.result()
        return outcome

    def _summarise(
        self, plan: Plan, readings: dict[str, Reading], prompts: Prompts, memory: Memory, room: int
    ) -> Summary | None:
        changes: dict[str, dict[str, None]] = defaultdict(dict)
        for piece in plan.pieces:
            if piece.key in readings and readings[piece.key].change:
                changes[piece.path][readings[piece.key].change] = None
        # From a few of the files, it would tell less than the model-free summary does.
        if self._reader.only is not None or len(changes) * 2 <= len(
            {piece.path for piece in plan.pieces}
        ) + len(plan.unreached):
            return None
        notes = {path: " ".join(list(texts)[:4]) for path, texts in changes.items()}
        return summarise(notes, self._calls, prompts, memory, room)

    def _claim_keys(self, plan: Plan, readings: dict[str, Reading]) -> dict[Claim, str]:
        """A claim is verified again when its file or a related one changes, or a file joins or leaves."""
        keys = defaultdict(list)
        for piece in plan.pieces:
            keys[piece.path].append(piece.key)
        files = digest(sorted(file.path for file in self._job.change.files))
        return {
            claim: digest(
                claim, files, [keys[path] for path in sorted({piece.path, *plan.related.get(piece.path, ())})]
            )
            for piece in plan.pieces
            for claim in (readings[piece.key].claims if piece.key in readings else ())
        }


def _outcome(
    plan: Plan,
    readings: dict[str, Reading],
    troubles: dict[str, Trouble],
    candidates: Sequence[Candidate],
    verifier: Verifier,
) -> ModelOutcome:
    findings = {
        candidate.claim: finding for candidate in candidates if (finding := verifier.finding(candidate))
    }
    unverified = {candidate.claim for candidate in candidates if not verifier.has_verdict(candidate)}
    outcome = ModelOutcome(findings=list(findings.values()))
    for path in plan.unreached:
        outcome.files[path].unread = Trouble.PULL_BUDGET
    for piece in plan.pieces:
        file = outcome.files[piece.path]
        file.clipped |= piece.clipped
        if not (reading := readings.get(piece.key)):
            file.unread = troubles[piece.key]
            continue
        file.read += 1
        file.verdicts.append(reading.verdict)
        outcome.skills += plan.guides[piece.path]
        for claim in reading.claims:
            file.dropped_claims |= claim not in findings
            if claim in unverified:
                file.unverified = verifier.troubles[claim]
    return outcome


def _call(module: str, name: str, *arguments: object) -> Any:
    """By name, so that only a child ever imports the parsers."""
    return getattr(importlib.import_module(f"app.review.model.{module}"), name)(*arguments)
