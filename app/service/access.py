"""Which repositories a viewer may see: those that the forge has just said they can read, and no others."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

import structlog
from cachetools import LRUCache

from app.domain.errors import MenshenError
from app.domain.jobs import Urgency
from app.domain.pull import RepositoryRef
from app.forges.budget import calls_at
from app.forges.visitors import Visitors
from app.service.access_sessions import Viewer
from app.service.runtime import Runtime
from app.store.repositories import StoredRepository

# How old the forge's answer may be: for a page about one repository, and for lists and totals.
PAGE_SECONDS, LIST_SECONDS = 5, 30
PATIENCE_SECONDS = 6
# On a forge that limits calls, one list of an owner's repositories stands in for more questions than this.
FEW = 10
_ANYONE = ""
log = structlog.get_logger()

# The names that may be read, or None if the forge did not say.
_Answer = Future[frozenset[str] | None]


@dataclass(frozen=True)
class Sight:
    repositories: tuple[StoredRepository, ...]
    # False if some are hidden because the forge did not answer.
    whole: bool = True


class Visibility:
    def __init__(self, runtime: Runtime, visitors: dict[str, Visitors]) -> None:
        self._runtime, self._visitors = runtime, visitors
        # By the token that asked and the repository. Requests that come meanwhile share one question.
        self._asked: LRUCache[tuple[str, RepositoryRef], tuple[float, _Answer]] = LRUCache(50_000)
        self._lock = threading.Lock()
        self._pools = {name: ThreadPoolExecutor(8, "visibility") for name in visitors}

    def among(self, viewer: Viewer, repositories: Sequence[StoredRepository], max_age: float) -> Sight:
        if viewer.admin:
            return Sight(tuple(repositories))
        refs = {RepositoryRef.from_key(item.key): item for item in repositories}
        answers: dict[RepositoryRef, bool | None] = {ref: True for ref in refs if _is_named(viewer, ref)}
        public = [ref for ref, item in refs.items() if not item.private and ref not in answers]
        answers |= self._answers(_ANYONE, public, max_age)
        rest = [ref for ref in refs if ref.forge == viewer.forge and not answers.get(ref)]
        answers |= self._answers(viewer.forge_token, rest, max_age)
        return Sight(
            tuple(item for ref, item in refs.items() if answers.get(ref)), None not in answers.values()
        )

    def _answers(
        self, token: str, refs: list[RepositoryRef], max_age: float
    ) -> dict[RepositoryRef, bool | None]:
        now, futures = time.monotonic(), {}
        stale: dict[tuple[str, str], list[RepositoryRef]] = {}
        with self._lock:
            for ref in refs:
                known = self._asked.get((token, ref))
                if known and (now - known[0] < max_age or not known[1].done()):
                    futures[ref] = known[1]
                else:
                    stale.setdefault((ref.forge, ref.owner), []).append(ref)
            for (forge, _), group in stale.items():
                for covered, question in self._questions(token, forge, group):
                    future = self._pools[forge].submit(_or_unknown, question)
                    for ref in covered:
                        self._asked[token, ref], futures[ref] = (now, future), future
        wait([future for future in futures.values() if not future.done()], PATIENCE_SECONDS)
        names = {ref: future.result() if future.done() else None for ref, future in futures.items()}
        return {ref: None if found is None else ref.name in found for ref, found in names.items()}

    def _questions(
        self, token: str, forge: str, group: list[RepositoryRef]
    ) -> list[tuple[list[RepositoryRef], Callable[[], list[str]]]]:
        if token == _ANYONE and len(group) > FEW and self._runtime.settings.forges[forge].call_limits:
            return [(group, partial(self._public_beside, group[0]))]
        return [([ref], partial(self._readable, token, ref)) for ref in group]

    def _readable(self, token: str, ref: RepositoryRef) -> list[str]:
        visitors = self._visitors[ref.forge]
        can_read = visitors.can_read(token, ref.name) if token else visitors.anyone_can_read(ref.name)
        return [ref.name] if can_read else []

    def _public_beside(self, ref: RepositoryRef) -> list[str]:
        with calls_at(Urgency.REVIEW):
            listed = self._runtime.forge_of(ref).repositories(ref.owner)
        public = [info.name for info in listed if not info.private]
        # One of them tells whether the forge lets strangers in at all.
        return public if any(map(self._visitors[ref.forge].anyone_can_read, public[:3])) else []


def _is_named(viewer: Viewer, ref: RepositoryRef) -> bool:
    return any(fnmatchcase(ref.key.lower(), pattern.lower()) for pattern in viewer.repositories)


def _or_unknown(question: Callable[[], list[str]]) -> frozenset[str] | None:
    try:
        return frozenset(question())
    except MenshenError as error:
        log.warning("cannot tell who may read a repository, so it is hidden", error=str(error))
        return None
