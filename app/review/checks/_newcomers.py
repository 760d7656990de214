"""Names that a change adds to a family."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.families import Family, families
from app.review.triage import is_test

# What the siblings have is a convention if at least this share of them has it.
MIN_SHARE = 0.9
# What is found in more places than this is common vocabulary, and no convention.
MAX_PLACES = 4
MAX_FINDINGS = 5


@dataclass(frozen=True)
class Newcomer:
    source: Source
    name: str
    family: Family
    # The members that the file had before.
    peers: frozenset[str]

    @property
    def line(self) -> int:
        return self.family.members[self.name]


def newcomers_of(file: ChangedFile) -> Iterator[Newcomer]:
    if not file.new or is_test(file.path) or file.new.language in (None, "markdown", "csv"):
        return
    fresh = _names("\n".join(file.added_text)) - _names(file.old.text if file.old else "")
    for family in families(file.new) if fresh else ():
        peers = frozenset(family.members.keys() - fresh)
        if peers or family.call:
            yield from (Newcomer(file.new, name, family, peers) for name in family.members if name in fresh)


def _names(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text))
