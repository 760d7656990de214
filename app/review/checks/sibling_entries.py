"""A new member of a family that is missing from another list of the same members."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks._newcomers import MAX_FINDINGS, MAX_PLACES, MIN_SHARE, Newcomer, newcomers_of
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.families import Family, families
from app.review.triage import is_test

NO_ENTRY = Rule(
    "sibling.missing-entry",
    Priority.P3,
    0.55,
    Phrase(
        "`{name}` is not in the list at `{other}:{line}`, which has {having} of its {peers} siblings, "
        "such as `{example}`.",
        "`{other}:{line}` 列出了 {peers} 个同类项中的 {having} 个（如 `{example}`），但没有 `{name}`。",
    ),
    Phrase("Add it there too, unless it is meant to differ.", "如非有意，请在该处同步补上。"),
)

MIN_PEERS = 5
# More new names than this at once are a sweep.
MAX_NEWCOMERS = 20
SEARCHED_FILES = 3000
MAX_FILES_READ = 40


@check("siblings.entries", slow=True)
def sibling_entries(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    newcomers = (
        each for file in files if file.old for each in newcomers_of(file) if len(each.peers) >= MIN_PEERS
    )
    settled = list(islice(newcomers, MAX_NEWCOMERS + 1))
    if 0 < len(settled) <= MAX_NEWCOMERS:
        yield from islice(_missing_entries(context, settled), MAX_FINDINGS)


def _missing_entries(context: ReviewContext, settled: list[Newcomer]) -> Iterator[Finding]:
    places = sorted({context.head.pathspec_near(each.source.path, SEARCHED_FILES) for each in settled})[:3]
    words = {word for each in settled for word in (each.name, _probe(each))}
    paths = [path for path in context.head.paths_mentioning(words, places) if not is_test(path)]
    if len(paths) > MAX_FILES_READ:
        return
    sources = context.head.read(paths)
    changed = {file.path for file in context.files}
    told = set()
    for newcomer in settled:
        # A name that other files had before is only catching up here.
        if any(newcomer.name in source.text for path, source in sources.items() if path not in changed):
            continue
        lists = list(_parallel_lists(newcomer, list(sources.values())))
        lacking = [(source, family) for source, family in lists if _lacks(newcomer, source, family)]
        for source, family in lacking[:1] if len(lists) <= MAX_PLACES else ():
            shared = sorted(newcomer.peers & family.members.keys())
            if (key := (source.path, shared[0])) not in told:
                told.add(key)
                counts: dict[str, Any] = {
                    "having": len(shared),
                    "peers": len(newcomer.peers),
                    "example": shared[0],
                }
                place: dict[str, Any] = {"other": source.path, "line": min(family.members.values())}
                yield NO_ENTRY.at(newcomer.source.path, newcomer.line, name=newcomer.name, **counts, **place)


def _probe(newcomer: Newcomer) -> str:
    """The longest sibling is the least likely to turn up by chance."""
    return max(sorted(newcomer.peers), key=len)


def _parallel_lists(newcomer: Newcomer, sources: list[Source]) -> Iterator[tuple[Source, Family]]:
    needed = MIN_SHARE * len(newcomer.peers)
    for source in sources:
        if sum(peer in source.text for peer in newcomer.peers) >= needed:
            for family in families(source):
                if family != newcomer.family and len(newcomer.peers & family.members.keys()) >= needed:
                    yield source, family


def _lacks(newcomer: Newcomer, source: Source, family: Family) -> bool:
    """In its own file it must be missing from that list's stretch; in another, from the whole file."""
    if source.path != newcomer.source.path:
        # The same call in another folder is another component, making its own choice.
        apart = posixpath.dirname(source.path) != posixpath.dirname(newcomer.source.path)
        return newcomer.name not in source.text and not (
            apart and family.call and family.call == newcomer.family.call
        )
    lines = family.members.values()
    return newcomer.name not in "".join(source.lines[max(min(lines) - 5, 0) : max(lines) + 5])
