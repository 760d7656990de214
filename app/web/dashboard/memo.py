"""Keeping totals that were slow to add up. On a small database none is, and every figure is live."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import TTLCache

SLOW_SECONDS, KEEP_SECONDS = 0.025, 60
_Value = TypeVar("_Value")


class Memo:
    def __init__(self) -> None:
        self._values: TTLCache[Hashable, Any] = TTLCache(200, KEEP_SECONDS)
        self._lock = threading.Lock()

    def recall(self, key: Hashable, work_out: Callable[[], _Value]) -> _Value:
        """The key must name the repositories that went into the value."""
        with self._lock:
            value: _Value | None = self._values.get(key)
        if value is None:
            began = time.monotonic()
            value = work_out()
            if time.monotonic() - began > SLOW_SECONDS:
                with self._lock:
                    self._values[key] = value
        return value
