"""Failures that more than one package must tell apart."""

from dataclasses import dataclass


class MenshenError(Exception):
    """A failure whose text is fit to show to the operator as one line."""


class Unavailable(MenshenError):
    """Another service did not answer. The request may or may not have taken effect."""


class Postponed(MenshenError):
    """Nothing failed, but the work cannot go on yet: a rate limit, for example."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


@dataclass(frozen=True)
class Fault:
    """A mistake in a file that users write."""

    path: str
    line: int
    problem: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.problem}"


class FaultyFile(MenshenError):
    def __init__(self, fault: Fault) -> None:
        super().__init__(str(fault))
        self.fault = fault
