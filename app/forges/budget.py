"""What an API client needs from a call budget, and how urgent the calls of this thread are."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from app.domain.jobs import Urgency

current_urgency: ContextVar[Urgency] = ContextVar("urgency", default=Urgency.COMMAND)


@contextmanager
def calls_at(urgency: Urgency) -> Iterator[None]:
    token = current_urgency.set(urgency)
    try:
        yield
    finally:
        current_urgency.reset(token)


class Budget(Protocol):
    def spend(self, urgency: Urgency) -> None:
        """Takes one call, or raises `Postponed`."""

    def pause(self, seconds: float) -> None:
        """The forge asked every worker to wait."""
