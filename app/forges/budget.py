"""What an API client needs from a call budget, and how a job spends it."""

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from app.domain.errors import Postponed
from app.domain.jobs import Urgency

# A minute's window always opens within this time.
LONGEST_WAIT_SECONDS = 65
# Postponed jobs come back spread over so many seconds. All at once, the same few would win each time.
SPREAD_SECONDS = {Urgency.COMMAND: 0, Urgency.REVIEW: 20, Urgency.SWEEP: 240}


class Budget(Protocol):
    @property
    def limits(self) -> Mapping[int, int]:
        """With none, a wait is only for the end of a pause, and then there is room for all."""

    def take(self, urgency: Urgency, made: int, count: int = 1) -> float:
        """Takes `count` calls and returns 0, or returns the seconds until there may be room for them.

        `made` is how many the job has made so far.
        """

    def give_back(self, urgency: Urgency) -> None:
        """The forge did not count the last call."""

    def pause(self, seconds: float) -> None:
        """The forge asked every worker to wait."""


@dataclass
class _Spender:
    urgency: Urgency
    made: int = 0


_current: ContextVar[_Spender | None] = ContextVar("spender", default=None)


@contextmanager
def calls_at(urgency: Urgency) -> Iterator[None]:
    """Marks the calls within as those of one job."""
    token = _current.set(_Spender(urgency))
    try:
        yield
    finally:
        _current.reset(token)


def spend(budget: Budget, count: int = 1) -> None:
    """Pays for calls that are about to be made.

    A postponed job starts again from its beginning, and would spend each window on the same first calls.
    So only one that has not begun is postponed, and one that has begun waits for room.
    """
    spender = _spender()
    while seconds := budget.take(spender.urgency, spender.made, count):
        if not spender.made or seconds > LONGEST_WAIT_SECONDS:
            spread = random.uniform(0, SPREAD_SECONDS[spender.urgency]) if budget.limits else 0
            raise Postponed("waiting for the forge's rate limit", seconds + spread)
        time.sleep(seconds)
    spender.made += count


def refund(budget: Budget) -> None:
    budget.give_back(_spender().urgency)


def _spender() -> _Spender:
    """Outside a job, somebody is waiting for the answer."""
    return _current.get() or _Spender(Urgency.COMMAND)
