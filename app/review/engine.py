"""Runs the analysis of a change in child processes, and puts the review together."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pebble import ProcessExpired, ProcessPool

from app.domain.change import Change
from app.domain.errors import MenshenError
from app.domain.review import FileStatus, FileVerdict, Finding, Review, Summary
from app.domain.text import Phrase
from app.git.repository import Repository
from app.review.job import CRASHED, OUT_OF_TIME, SKILL, SUMMARY, Job, Lane, Outcome
from app.review.pool import Pool, tidily

if TYPE_CHECKING:
    from app.config.review_policy import ReviewPolicy
    from app.review.model.reader import ModelReader

Value = TypeVar("Value")

# Each check has its own limit, in the child. This one is for whatever lies between them.
LANE_SECONDS = 900
# In a burst, early reviews would double the forge's writes and hold up the complete ones.
BUSY_PATIENCE_SECONDS = 3

_NO_SUMMARY = Phrase(
    "No summary could be made. Files changed: {count}.", "未能生成摘要。变更文件数：{count}。"
)
_WAITING = Phrase("`{check}` is still running", "`{check}` 仍在运行")


class Reviewer:
    """Safe to share between threads. `one_shot` starts faster, for a command that has no other thread."""

    def __init__(
        self,
        cache_dir: Path,
        *,
        one_shot: bool = False,
        check_seconds: float = 60,
        skills_dir: Path | None = None,
    ) -> None:
        self._skills_dir = skills_dir
        self._cache_dir = cache_dir
        self._check_seconds = check_seconds
        self._one_shot = one_shot
        self._pool = Pool(one_shot=one_shot)

    def review(
        self,
        repository: Repository,
        change: Change,
        policy: "ReviewPolicy | None" = None,
        on_early: Callable[[Review], None] | None = None,
        model: "ModelReader | None" = None,
        patience: float = 1,
    ) -> Review:
        """`on_early` is called in this thread if slow checks keep the rest waiting for `patience` seconds.

        It is called again if the model does.
        """
        job = Job(
            repository,
            change,
            self._cache_dir,
            check_seconds=self._check_seconds,
            skills_dir=self._skills_dir,
        )
        if policy:
            job = replace(job, ignore_paths=policy.ignore_paths, ignore_rules=policy.ignore_rules)
        if self._one_shot:
            _import_before_forking(change)
        with self._pool.borrow() as pool:
            fast, slow = _start(pool, job, "fast"), _start(pool, job, "slow")
            run = (
                model.begin(job, partial(self._in_child, pool), lambda: self._pool.closed)
                if model and not job.ignores_rule("model")
                else None
            )
            try:
                outcome = self._finish(pool, job, "fast", fast)
                if run:
                    run.take(outcome.findings)
                if self._pool.is_shared:
                    patience = max(patience, BUSY_PATIENCE_SECONDS)
                if on_early and outcome.plan["slow"] and not wait([slow], patience).done:
                    early = _assemble(change, outcome, early=True)
                    on_early(run.awaited_by(early) if run else early)
                if outcome.plan["slow"]:
                    outcome.absorb(self._finish(pool, job, "slow", slow))
                review = _assemble(change, outcome, early=False)
                return run.complete(review, on_early, patience) if run else review
            except BaseException:
                slow.cancel()
                raise
            finally:
                if run:
                    run.close()

    def close(self) -> None:
        self._pool.close()

    def _finish(self, pool: ProcessPool, job: Job, lane: Lane, whole: Future[Outcome]) -> Outcome:
        try:
            return self._result(whole)
        except (ProcessExpired, TimeoutError):
            # One check took the process down with it. Give each its own, so that only that one is lost.
            outcome = self._result(_start(pool, job, lane, only=frozenset()))
        for name, paths in outcome.plan[lane].items():
            try:
                outcome.absorb(self._result(_start(pool, job, lane, only=frozenset([name]))))
            except (ProcessExpired, TimeoutError) as error:
                if name != SUMMARY:
                    outcome.fail(name, paths, OUT_OF_TIME if _timed_out(error) else CRASHED)
        return outcome

    def _in_child(self, pool: ProcessPool, function: Callable[..., Value], *arguments: object) -> Value:
        future: Future[Value] = pool.schedule(tidily, (function, *arguments), timeout=self._check_seconds * 3)
        return self._result(future)

    def _result(self, future: Future[Value]) -> Value:
        # A pool that is stopped leaves its futures pending for ever.
        while not wait([future], timeout=0.5).done:
            if self._pool.closed:
                raise MenshenError("the reviewer was closed during a review")
        return future.result()


def _start(pool: ProcessPool, job: Job, lane: Lane, only: frozenset[str] | None = None) -> Future[Outcome]:
    return pool.schedule(tidily, (_analyse, job, lane, only), timeout=LANE_SECONDS)


def _analyse(job: Job, lane: Lane, only: frozenset[str] | None) -> Outcome:
    from app.review.analysis import analyse  # the service never imports the analysers

    return analyse(job, lane, only)


def _import_before_forking(change: Change) -> None:
    """Once here costs half as much as once in each child."""
    from app.review.check import all_checks
    from app.review.source import language_of

    all_checks({language_of(file.path) for file in change.files})


def _timed_out(error: Exception) -> bool:
    # The child's watchdog exits with 1; a crash ends it with a signal.
    return not isinstance(error, ProcessExpired) or error.exitcode == 1


def _assemble(change: Change, outcome: Outcome, *, early: bool) -> Review:
    running = outcome.plan["slow"] if early else {}
    waiting = {path: _WAITING.format(check=name) for name, paths in running.items() for path in paths}
    notes = waiting | outcome.partial
    checks = defaultdict(list)
    for name, paths in (outcome.plan["fast"] | outcome.plan["slow"]).items():
        for path in paths if name not in running else ():
            checks[path].append(name)
    flagged = {finding.path for finding in outcome.findings}

    def verdict(path: str) -> FileVerdict:
        if path in notes:
            status = FileStatus.PARTIAL
        elif path in flagged:
            status = FileStatus.FINDINGS
        else:
            status = FileStatus.SKIPPED if path in outcome.skipped else FileStatus.CLEAN
        return FileVerdict(path, status, tuple(checks[path]), notes.get(path) or outcome.skipped.get(path))

    return Review(
        change.base,
        change.head,
        outcome.summary or Summary(_NO_SUMMARY.format(count=len(change.files))),
        tuple(sorted(outcome.findings, key=gravest_first)),
        tuple(verdict(file.path) for file in change.files),
        running=tuple(running),
        failed=tuple(sorted(outcome.failed)),
        skills=tuple(name.removeprefix(SKILL) for name in outcome.plan["fast"] if name.startswith(SKILL)),
        skill_faults=outcome.skill_faults,
    )


def gravest_first(finding: Finding) -> tuple[str, float, str, int]:
    return finding.priority, -finding.confidence, finding.path, finding.line
