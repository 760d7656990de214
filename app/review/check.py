"""What a check is. A module under checks/ that holds one is all it takes to add it."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review import checks
from app.review.context import ChangedFile, ReviewContext


@dataclass(frozen=True)
class Rule:
    """One kind of fault. `message` gives the evidence and `remedy` the way out; both may have {blanks}."""

    id: str
    priority: Priority
    confidence: float
    message: Phrase
    remedy: Phrase

    def at(
        self,
        path: str,
        line: int,
        end_line: int | None = None,
        /,
        suggestion: str | None = None,
        **values: object,
    ) -> Finding:
        return Finding(
            rule=self.id,
            priority=self.priority,
            confidence=self.confidence,
            path=path,
            line=line,
            end_line=end_line or line,
            message=self.message.format(**values),
            remedy=self.remedy.format(**values),
            suggestion=suggestion,
        )


CheckFunction = Callable[[ReviewContext, Sequence[ChangedFile]], Iterable[Finding]]


@dataclass(frozen=True)
class Check:
    name: str
    # Empty for a check that reads any text file.
    languages: frozenset[str]
    run: CheckFunction


def check(name: str, *languages: str) -> Callable[[CheckFunction], Check]:
    """The function gets the changed files in those languages, deleted ones too, and only if there are any."""
    return lambda function: Check(name, frozenset(languages), function)


@cache
def all_checks() -> tuple[Check, ...]:
    names = (module.name for module in pkgutil.walk_packages(checks.__path__, f"{checks.__name__}."))
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    return tuple(dict.fromkeys(member for member in members if isinstance(member, Check)))
