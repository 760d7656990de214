"""A branch's policy and owners for the web process, which may have to clone first and must not wait."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from cachetools import LRUCache

from app.domain.pull import RepositoryRef
from app.service.neighbours import rules_of
from app.service.rules import Rules
from app.service.runtime import Runtime

# After so long the branch is fetched again. The earlier reading is shown meanwhile, with its commit.
KEEP_SECONDS = 15
TOO_OLD_SECONDS = 300


@dataclass(frozen=True)
class Edition:
    tip: str
    rules: Rules


@dataclass(frozen=True)
class _Reading:
    began: float
    result: Future[Edition]
    earlier: Edition | None


class Rulebook:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._readings: LRUCache[tuple[RepositoryRef, str, str], _Reading] = LRUCache(256)
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(3, "rulebook")

    def read(self, ref: RepositoryRef, branch: str, patience: float, tip: str = "") -> Edition | None:
        """At `tip`, or else at the latest. None while it is being fetched; raises what the fetch raised."""
        with self._lock:
            reading = self._readings.get((ref, branch, tip))
            age = time.monotonic() - reading.began if reading else 0
            if reading is None or (reading.result.done() and age > KEEP_SECONDS):
                usable = reading and age < TOO_OLD_SECONDS and not reading.result.exception()
                earlier = reading.result.result() if reading and usable else None
                reading = _Reading(time.monotonic(), self._pool.submit(self._load, ref, branch, tip), earlier)
                self._readings[ref, branch, tip] = reading
        wait([reading.result], 0 if reading.earlier else patience)
        return reading.result.result() if reading.result.done() else reading.earlier

    def _load(self, ref: RepositoryRef, branch: str, tip: str) -> Edition:
        mirror = self._runtime.mirror_of(ref)
        if not (tip and mirror.has(tip)):
            tip = mirror.fetch_branch(branch)
        return Edition(tip, rules_of(self._runtime, ref, branch, tip))
