"""A new member of a family that lacks the folder or file which is named after each of its siblings."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks._newcomers import MAX_FINDINGS, MAX_PLACES, MIN_SHARE, Newcomer, newcomers_of
from app.review.context import ChangedFile, ReviewContext, Snapshot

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

MIN_PEERS = 3
MIN_COMPONENTS = 5
MAX_NEWCOMERS = 1000
SEARCHED_FILES = 1500

_PART = re.compile(r"(?<![^/])(?P<name>[^/.]+)(?P<end>/|\.[^/]+$)")
# What stands before and after a name in a path.
Pattern = tuple[str, str]


@check("siblings.folders", slow=True)
def sibling_folders(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    newcomers = islice((each for file in files for each in newcomers_of(file)), MAX_NEWCOMERS)
    found = (
        _by_siblings(each, context.head) or _by_other_components(each, context.head) for each in newcomers
    )
    return islice(filter(None, found), MAX_FINDINGS)


def _by_siblings(newcomer: Newcomer, head: Snapshot) -> Finding | None:
    """Looks beside the file, and failing that one folder up."""
    if len(newcomer.peers) < MIN_PEERS:
        return None
    folder = posixpath.dirname(newcomer.source.path)
    patterns = _patterns(head, folder, newcomer.peers) or _patterns(
        head, posixpath.dirname(folder), newcomer.peers
    )
    usual = [pattern for pattern, names in patterns.items() if len(names) >= MIN_SHARE * len(newcomer.peers)]
    for pattern in usual if len(usual) <= MAX_PLACES else ():
        if not _has(head, pattern, newcomer.name):
            return NO_PATH.at(
                newcomer.source.path,
                newcomer.line,
                name=newcomer.name,
                missing=newcomer.name.join(pattern),
                peers=len(newcomer.peers),
                having=len(patterns[pattern]),
                example=min(patterns[pattern]).join(pattern),
            )
    return None


def _by_other_components(newcomer: Newcomer, head: Snapshot) -> Finding | None:
    """Files of the same kind, in folders of the same name, that register this very member."""
    folder, name = posixpath.split(newcomer.source.path)
    twin = posixpath.basename(folder)
    if not (newcomer.family.call and twin):
        return None
    for relative, count in _twin_contents(head, twin).get(newcomer.name, Counter()).most_common(1):
        if count < MIN_COMPONENTS or head.paths_under(folder + relative):
            return None
        kind = f"*/{twin}/*{name[name.rfind('_') :] if '_' in name else name}"
        others = [
            path for path in head.paths_mentioning([newcomer.name], [kind]) if path != newcomer.source.path
        ]
        theirs = [each for path in others if head.paths_under(each := posixpath.dirname(path) + relative)]
        if len(theirs) >= max(MIN_COMPONENTS, MIN_SHARE * len(others)):
            return NO_PATH_ELSEWHERE.at(
                newcomer.source.path,
                newcomer.line,
                name=newcomer.name,
                missing=folder + relative,
                peers=len(others),
                having=len(theirs),
                example=theirs[0],
            )
    return None


@lru_cache(maxsize=2)
def _twin_contents(head: Snapshot, twin: str) -> dict[str, Counter[str]]:
    """For each name of a folder inside the folders called `twin`, how many have it at each place."""
    marker = f"/{twin}/"
    contents: dict[str, Counter[str]] = defaultdict(Counter)
    for folder in {path.rpartition("/")[0] for path in head.tree if marker in path}:
        if inside := folder.partition(marker)[2]:
            contents[posixpath.basename(inside)][f"/{inside}/"] += 1
    return contents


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
