"""The child processes. Parsing would starve the service's threads, and a parser can crash or never return."""

import gc
import multiprocessing
import multiprocessing.connection
import os
import resource
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

from pebble import CONSTS, ProcessPool

from app.domain.errors import MenshenError

IDLE_SECONDS = 180
MEMORY_BYTES = 4 * 1024**3
NICENESS = 10
# A review takes two, and a long one must not keep all others waiting.
MIN_PROCESSES = 3
MAX_PROCESSES = 6
# A child that has done this many tasks is replaced, which returns the memory of its caches.
TASKS_PER_PROCESS = 500
# About 100 MiB of objects.
KEPT_BLOCKS = 1_000_000

Value = TypeVar("Value")
_CACHED = type(cache(print))


class Pool:
    """Starts on first use, and ends when it has been idle for a while."""

    def __init__(self, *, one_shot: bool, idle_seconds: float = IDLE_SECONDS) -> None:
        self._one_shot = one_shot
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._processes: ProcessPool | None = None
        self._users = 0
        self._timer: threading.Timer | None = None
        self._closed = False

    @contextmanager
    def borrow(self) -> Iterator[ProcessPool]:
        with self._lock:
            if self._closed:
                raise MenshenError("the reviewer is closed")
            if self._timer:
                self._timer.cancel()
            if not self._processes or not self._processes.active:
                self._stop()
                self._processes = self._start()
            self._users += 1
            processes = self._processes
        try:
            yield processes
        finally:
            with self._lock:
                self._users -= 1
                if not self._users and not self._closed:
                    self._timer = threading.Timer(self._idle_seconds, self._stop_if_idle)
                    self._timer.daemon = True
                    self._timer.start()

    @property
    def is_shared(self) -> bool:
        return self._users > 1

    @property
    def closed(self) -> bool:
        return self._closed

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._timer:
                self._timer.cancel()
            self._stop()

    def _start(self) -> ProcessPool:
        # Or a child would import the reviewed repository's own signal.py from the working directory.
        os.environ["PYTHONSAFEPATH"] = "1"
        if self._one_shot:
            CONSTS.sleep_unit = 0.01  # closing waits this long
        # Forking saves each child its imports, but is safe only in a process that has no threads yet.
        context = multiprocessing.get_context("fork" if self._one_shot else "forkserver")
        context.set_forkserver_preload(["app.review.preload"])
        size = 2 if self._one_shot else min(max(os.cpu_count() or 0, MIN_PROCESSES), MAX_PROCESSES)
        return ProcessPool(size, TASKS_PER_PROCESS, initializer=_confine, context=context)

    def _stop_if_idle(self) -> None:
        with self._lock:
            if not self._users:
                self._stop()

    def _stop(self) -> None:
        if self._processes:
            self._processes.stop()  # type: ignore[no-untyped-call]
            self._processes.join()
            self._processes = None


def tidily(function: Callable[..., Value], *arguments: object) -> Value:
    """In a child. Parse trees are cached by their number, and those of a large change come to gigabytes."""
    try:
        return function(*arguments)
    finally:
        if sys.getallocatedblocks() > KEPT_BLOCKS:
            modules = [module for name, module in sys.modules.items() if name.startswith("app.review.")]
            for member in (member for module in modules for member in vars(module).values()):
                if isinstance(member, _CACHED) and member.cache_parameters()["maxsize"]:
                    member.cache_clear()
            gc.collect()


def _confine() -> None:
    # A group of its own lets a child take the tools that it started with it.
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, _end_group)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(NICENESS)
    gc.set_threshold(500_000)  # parsing makes many objects and few cycles
    # Not the address space, of which git's mapped packs take a great deal. A lower limit may be set already.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        multiprocessing.connection.wait([parent.sentinel])
        _end_group()


def _end_group(*_: object) -> None:
    os.killpg(0, signal.SIGKILL)
