"""Which pieces are read together, and which are read first."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from app.review.context import ChangedFile
from app.review.model.names import WORD, defined_names, is_telling
from app.review.model.pieces import Cut
from app.review.source import language_of
from app.review.triage import is_test

BUNDLE_TOKENS = 9000
BUNDLE_FILES = 12
# Past this size, more change does not make a file more urgent.
RISK_CHARACTERS = 8000
# A name or stem that more files share than this ties none of them together.
MAX_SHARING = 4

_WEIGHTS = {None: 0.4, "markdown": 0.2, "csv": 0.1, "json": 0.2, "yaml": 0.5, "toml": 0.5, "cmake": 0.6}
_DELICATE = (
    *("lock", "mutex", "thread", "atomic", "await", "free", "alloc", "memcpy", "cast", "offset", "index"),
    *("auth", "passw", "token", "permission", "exec", "sql", "except", "catch", "close"),
)
_TEST_AFFIX = re.compile(r"^test_?|_?(unit)?tests?$|_impl$")


def risk(file: ChangedFile) -> float:
    """Only an order: code before tests before prose, and edits to what exists before additions."""
    text = "\n".join(file.added_text + file.removed_text)[:RISK_CHARACTERS]
    weight = _WEIGHTS.get(language_of(file.path), 1.0) * (0.3 if is_test(file.path) else 1)
    weight *= 0.5 if not file.new else 1 if file.old else 0.8
    return weight * (math.log2(2 + len(text) / 40) + min(sum(word in text for word in _DELICATE), 4))


def changed_definitions(cut: Cut) -> list[str]:
    """Those whose first line is removed or rewritten come first: their callers are the likeliest to break."""
    owners = (section.owner for section in cut.sections if section.owner and section.owner.kind != "test")
    # A function named in capitals is a macro's expansion, such as a module's registration.
    names = (owner.short_name for owner in owners if owner.kind != "function" or not owner.name.isupper())
    return list(dict.fromkeys([*defined_names(cut.changed_text("-")), *filter(is_telling, names)]))


def _families(cuts: Sequence[Cut]) -> dict[str, list[str]]:
    """For each file, those of the same stem: a source, its header and its test."""
    stems = defaultdict(list)
    for path in dict.fromkeys(cut.piece.path for cut in cuts):
        stems[_TEST_AFFIX.sub("", posixpath.basename(path).partition(".")[0].lower())].append(path)
    return {
        path: paths if is_telling(stem) and len(paths) <= MAX_SHARING else [path]
        for stem, paths in stems.items()
        for path in paths
    }


def related_files(cuts: Sequence[Cut]) -> dict[str, set[str]]:
    """A file's family, and the changed files that use what it defines or define what it uses."""
    definers = defaultdict(set)
    for cut in cuts:
        for name in changed_definitions(cut):
            definers[name].add(cut.piece.path)
    pairs = [(path, other) for path, family in _families(cuts).items() for other in family]
    for cut in cuts:
        for name in definers.keys() & WORD.findall(cut.changed_text()):
            if len(definers[name]) <= 2:
                pairs += [(cut.piece.path, path) for path in definers[name]]
    related = defaultdict(set)
    for one, other in pairs:
        if one != other:
            related[one].add(other)
            related[other].add(one)
    return dict(related)


def pack(cuts: Sequence[Cut], related: Mapping[str, set[str]], room: int) -> list[list[Cut]]:
    """`cuts` come riskiest file first, and so do the bundles. A third of the room is left for context."""
    limit = min(BUNDLE_TOKENS, room * 2 // 3)
    bundles: list[list[Cut]] = []
    for cluster in _clusters(cuts, related, limit):
        # Only the latest few, or a trifle would slip in among the riskiest files.
        if home := next((bundle for bundle in bundles[-3:] if _fits([*bundle, *cluster], limit)), None):
            home += cluster
        else:
            bundles.append(cluster)
    return bundles


def _clusters(cuts: Sequence[Cut], related: Mapping[str, set[str]], limit: int) -> Iterator[list[Cut]]:
    waiting: dict[str, list[Cut]] = defaultdict(list)
    for cut in cuts:
        waiting[cut.piece.path].append(cut)
    order, families = {path: place for place, path in enumerate(waiting)}, _families(cuts)
    for path in order:
        cluster: list[Cut] = []
        for cut in [cut for member in families[path] for cut in waiting.pop(member, ())]:
            if cluster and not _fits([*cluster, cut], limit):
                yield cluster
                cluster = []
            cluster.append(cut)
        if cluster:
            for other in sorted(related.get(path, set()) & waiting.keys(), key=order.__getitem__):
                joining = [cut for member in families[other] for cut in waiting.get(member, ())]
                if _fits(cluster + joining, limit):
                    cluster += [cut for member in families[other] for cut in waiting.pop(member, ())]
            yield cluster


def _fits(cuts: Sequence[Cut], limit: int) -> bool:
    return (
        sum(cut.piece.tokens for cut in cuts) <= limit and len({c.piece.path for c in cuts}) <= BUNDLE_FILES
    )
