"""What every kind of ownership file becomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from app.domain.ownership import Module


class Rules(Protocol):
    def modules_of(self, path: str) -> Sequence[Module]:
        """Never empty. The path "" stands for a change with no files."""


@dataclass(frozen=True)
class OneModule:
    module: Module

    def modules_of(self, path: str) -> Sequence[Module]:
        return (self.module,)
