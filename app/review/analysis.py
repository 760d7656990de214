"""In a child process: runs one lane of checks, each within its limits."""

import faulthandler
import logging
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby

from app.domain.review import Finding
from app.domain.text import Phrase
from app.git.repository import GitError
from app.review.cache import Cache
from app.review.check import Check, Partial, all_checks
from app.review.context import ChangedFile, ReviewContext, load_context
from app.review.findings import finish
from app.review.job import CRASHED, OUT_OF_MEMORY, OUT_OF_TIME, SUMMARY, TOO_LARGE, Job, Lane, Outcome
from app.review.skills.checking import skill_checks
from app.review.skills.library import load_library
from app.review.source import language_of
from app.review.triage import Triage, path_matcher, triage

# One file may take this share of its check's time, so that it cannot starve the files after it.
FILE_SHARE = 0.25
# Both sides of so many fit in the parsers' caches.
FILES_AT_ONCE = 40

log = logging.getLogger(__name__)


class _OutOfTime(BaseException):
    """Not an Exception, which a check might catch."""


def analyse(job: Job, lane: Lane, only: frozenset[str] | None) -> Outcome:
    """Runs the lane's checks, or `only` those named. The plan in the outcome covers both lanes."""
    context = load_context(job.repository, job.change, Cache(job.cache_dir))
    ignored = path_matcher(job.ignore_paths)
    sorting = triage(context, ignored)
    outcome = Outcome(plan={"fast": {SUMMARY: []}, "slow": {}}, skipped=sorting.notes)
    if unread := [path for path in context.unread if not ignored(path)]:
        outcome.fail("reading", unread, TOO_LARGE)
    due: dict[Check, list[ChangedFile]] = {}
    library = load_library(job.repository, job.change.target or job.change.base, job.skills_dir)
    outcome.skill_faults = tuple(library.faults)
    languages = {language_of(file.path) for file in sorting.written}
    for check in (*all_checks(languages), *skill_checks(library.skills)):
        files = _files_for(check, sorting)
        if files and not job.ignores_rule(check.name):
            its_lane: Lane = "slow" if check.slow else "fast"
            outcome.plan[its_lane][check.name] = [file.path for file in files]
            if its_lane == lane and (only is None or check.name in only):
                due[check] = files
    signal.signal(signal.SIGALRM, _expire)
    with _watchdog(job.check_seconds) as wind_up:
        _run(due, context, job.check_seconds, outcome, wind_up)
        if lane == "fast" and (only is None or SUMMARY in only):
            wind_up()
            _attempt(SUMMARY, job.check_seconds, partial(_summarise, context, sorting, outcome))
    wanted = (f for f in outcome.findings if not job.ignores_rule(f.rule) and not ignored(f.path))
    outcome.findings = finish(context, wanted)
    context.cache.save()
    return outcome


def _files_for(check: Check, sorting: Triage) -> list[ChangedFile]:
    # A conflict marker or a secret is a fault in a generated file too.
    files = sorting.written if check.languages or not check.per_file else sorting.written + sorting.generated
    return [file for file in files if check.reads(file.path)]


def _summarise(context: ReviewContext, sorting: Triage, outcome: Outcome) -> None:
    from app.review.summary import summarise

    outcome.summary = summarise(context, {file.path for file in sorting.generated})


def _run(
    due: dict[Check, list[ChangedFile]],
    context: ReviewContext,
    seconds: float,
    outcome: Outcome,
    wind_up: Callable[[], None],
) -> None:
    def collect(check: Check, batch: Sequence[ChangedFile]) -> None:
        for result in check.run(context, batch):
            match result:
                case Finding():
                    outcome.findings.append(result)
                case Partial(path, note):
                    outcome.partial.setdefault(path, note)

    left = dict.fromkeys(due, seconds)
    for check, batch in _steps(due):
        allowed = min(left[check], seconds * FILE_SHARE if check.per_file else seconds)
        wind_up()
        started = time.monotonic()
        if (
            failure := _attempt(check.name, allowed, partial(collect, check, batch))
            if allowed > 0
            else OUT_OF_TIME
        ):
            outcome.fail(check.name, [file.path for file in batch], failure)
        left[check] -= time.monotonic() - started


def _steps(due: dict[Check, list[ChangedFile]]) -> Iterator[tuple[Check, list[ChangedFile]]]:
    """A few files go through all their checks before the next few, so that each is parsed only once."""
    paths = sorted({file.path for files in due.values() for file in files})
    turns = {path: index // FILES_AT_ONCE for index, path in enumerate(paths)}
    steps = []
    for check, files in due.items():
        if check.per_file:
            steps += [((turns[file.path], 0, file.path), check, [file]) for file in files]
        elif check.separable:
            batches = groupby(sorted(files, key=lambda file: file.path), lambda file: turns[file.path])
            steps += [((turn, 1, ""), check, list(batch)) for turn, batch in batches]
        else:
            steps.append(((len(paths), 0, ""), check, files))
    return (step[1:] for step in sorted(steps, key=lambda step: step[0]))


def _attempt(name: str, seconds: float, work: Callable[[], None]) -> Phrase | None:
    """Returns what went wrong, if anything did."""
    try:
        with _time_limit(seconds):
            work()
    except _OutOfTime:
        return OUT_OF_TIME
    except MemoryError:
        return OUT_OF_MEMORY
    except GitError as error:
        log.warning("%s could not read the repository: %s", name, error)
        return CRASHED
    except BaseException:  # a panic in ast-grep is no Exception
        log.exception("%s crashed", name)
        return CRASHED
    return None


def _expire(*_: object) -> None:
    raise _OutOfTime


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def _watchdog(seconds: float) -> Iterator[Callable[[], None]]:
    """Native code never sees the signal. This needs no interpreter lock, and ends the process.

    Yields what to call before each step. That starts a thread, so it is done at most twice a second.
    """
    wound_at = -1.0

    def wind_up() -> None:
        nonlocal wound_at
        if time.monotonic() > wound_at + 0.5:
            wound_at = time.monotonic()
            faulthandler.dump_traceback_later(seconds * 1.25 + 1, exit=True, file=2)

    try:
        yield wind_up
    finally:
        faulthandler.cancel_dump_traceback_later()
