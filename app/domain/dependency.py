"""A pull request that must merge before another."""

from dataclasses import dataclass
from enum import StrEnum


class Standing(StrEnum):
    MERGED = "merged"
    OPEN = "open"
    CLOSED = "closed"
    MISSING = "missing"


@dataclass(frozen=True)
class Dependency:
    # As the description spells it. Our own spelling would show that a private repository exists.
    name: str
    standing: Standing
    # Whoever can read the dependant may be told its standing.
    visible: bool = False
    # The pull requests through which it leads back to the dependant, itself first and the dependant last.
    cycle: tuple[str, ...] = ()
