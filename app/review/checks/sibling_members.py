"""A new member of a family that lacks the folder, file or entry which its siblings have."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.source import Source
from app.review.syntax.families import Family, families
from app.review.triage import is_test

NO_PATH = Rule(
    "sibling.missing-path",
    Priority.P2,
    0.7,
    Phrase(
        "`{name}` has no `{missing}`. Of its {peers} siblings here, {having} have one, such as `{example}`.",
        "`{name}` 缺少对应的 `{missing}`。此处其他 {peers} 项中有 {having} 项具备，例如 `{example}`。",
    ),
    Phrase("Add it, with one of the others as the model.", "请参照已有项补齐。"),
)
NO_PATH_ELSEWHERE = Rule(
    NO_PATH.id,
    Priority.P2,
    0.7,
    Phrase(
        "`{name}` has no `{missing}`. Of the {peers} other files that register it so, {having} have one, "
        "such as `{example}`.",
        "`{name}` 缺少对应的 `{missing}`。仓库中以同样方式注册它的 {peers} 个文件里有 {having} 个具备，"
        "例如 `{example}`。",
    ),
    NO_PATH.remedy,
)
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

MIN_SHARE = 0.9
MIN_PEERS_FOR_PATH = 3
MIN_PEERS = 5
MAX_NEWCOMERS = 20
MAX_FINDINGS = 5
SEARCHED_FILES = 1500
MAX_FILES_READ = 40
# A family that is listed in more places than this is common vocabulary, and no registry.
MAX_REGISTRIES = 4

_PART = re.compile(r"(?<![^/])(?P<name>[^/.]+)(?P<end>/|\.[^/]+$)")
# What stands before and after a name in a path.
Pattern = tuple[str, str]


@dataclass(frozen=True)
class Newcomer:
    source: Source
    name: str
    family: Family
    peers: frozenset[str]

    @property
    def line(self) -> int:
        return self.family.members[self.name]


@check("siblings.members", slow=True)
def sibling_members(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    newcomers = [newcomer for file in files for newcomer in _newcomers(file)]
    found = [
        finding for each in newcomers[: MAX_NEWCOMERS * 50] if (finding := _missing_path(each, context.head))
    ]
    yield from found[:MAX_FINDINGS]
    # So many new names at once are a new subsystem or a sweep, with no settled siblings.
    if len(newcomers) <= MAX_NEWCOMERS:
        yield from list(_missing_entries(context, newcomers))[:MAX_FINDINGS]


def _newcomers(file: ChangedFile) -> Iterator[Newcomer]:
    if (
        not (file.old and file.new and file.diff.added_lines)
        or is_test(file.path)
        or file.new.language in (None, "markdown", "csv")
    ):
        return
    fresh = _words("\n".join(file.added_text)) - _words(file.old.text)
    for family in families(file.new) if fresh else ():
        peers = frozenset(family.members.keys() - fresh)
        yield from (
            Newcomer(file.new, name, family, peers) for name in family.members if name in fresh and peers
        )


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text))


def _missing_path(newcomer: Newcomer, head: Snapshot) -> Finding | None:
    path, peers = newcomer.source.path, len(newcomer.peers)
    folder = posixpath.dirname(path)
    patterns = _patterns(head, folder, newcomer.peers) or _patterns(
        head, posixpath.dirname(folder), newcomer.peers
    )
    usual = [pattern for pattern, names in patterns.items() if len(names) >= MIN_SHARE * peers]
    for pattern in usual if len(usual) <= MAX_REGISTRIES else ():
        if _has(head, pattern, newcomer.name):
            continue
        report = {"name": newcomer.name, "missing": newcomer.name.join(pattern)}
        if (having := len(patterns[pattern])) >= MIN_PEERS_FOR_PATH:
            evidence: dict[str, Any] = {
                "peers": peers,
                "having": having,
                "example": min(patterns[pattern]).join(pattern),
            }
            return NO_PATH.at(path, newcomer.line, **report | evidence)
        # Too few siblings here, so ask the other components that have this very member.
        if newcomer.family.call and pattern[1] == "/" and pattern[0].startswith(folder + "/"):
            others, examples = _elsewhere(newcomer, pattern[0].removeprefix(folder) + newcomer.name, head)
            if len(examples) >= max(MIN_PEERS, MIN_SHARE * others):
                evidence = {"peers": others, "having": len(examples), "example": examples[0]}
                return NO_PATH_ELSEWHERE.at(path, newcomer.line, **report | evidence)
    return None


@lru_cache(maxsize=2)
def _named_paths(head: Snapshot, folder: str) -> dict[str, set[Pattern]]:
    """Each name of a file or folder below this one, with the places that have it."""
    paths = head.paths_under(folder + "/" * bool(folder))
    names = defaultdict(set)
    for path in paths if len(paths) <= SEARCHED_FILES else ():
        for part in _PART.finditer(path, len(folder)):
            names[part["name"]].add((path[: part.start("name")], part["end"]))
    return names


def _patterns(head: Snapshot, folder: str, peers: frozenset[str]) -> dict[Pattern, set[str]]:
    """With the siblings that fit each."""
    names, patterns = _named_paths(head, folder), defaultdict(set)
    for peer in peers & names.keys():
        for pattern in names[peer]:
            patterns[pattern].add(peer)
    return dict(sorted(patterns.items()))


def _has(head: Snapshot, pattern: Pattern, name: str) -> bool:
    """As a file of any kind, or as a folder."""
    start = pattern[0] + name
    return bool(head.paths_under(start + "/") or head.paths_under(start + ".")) or start in head.tree


def _elsewhere(newcomer: Newcomer, relative: str, head: Snapshot) -> tuple[int, list[str]]:
    """How many files of the same kind register this name, and the folders that they have for it."""
    folder, name = posixpath.split(newcomer.source.path)
    kind = f"*/{posixpath.basename(folder)}/*{name[name.rfind('_') :] if '_' in name else name}"
    others = [path for path in head.paths_mentioning([newcomer.name], [kind]) if path != newcomer.source.path]
    folders = (f"{posixpath.dirname(path)}{relative}/" for path in others)
    return len(others), [each for each in folders if head.paths_under(each)]


def _missing_entries(context: ReviewContext, newcomers: list[Newcomer]) -> Iterator[Finding]:
    settled = [each for each in newcomers if len(each.peers) >= MIN_PEERS]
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
        for source, family in lacking[:1] if len(lists) <= MAX_REGISTRIES else ():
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
