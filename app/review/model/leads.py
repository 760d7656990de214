"""Which places in the repository bear on a change: definitions used, callers and siblings."""

import difflib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import Literal

from app.review.context import ReviewContext
from app.review.model.names import Use, used_names
from app.review.model.outline import outline
from app.review.model.search import Found, Place, Search, nearest_first
from app.review.source import Source
from app.review.triage import is_test

CALLERS = 3
NAMES_PER_TOPIC = 16
CHANGED_PER_TOPIC = 5
# With more definitions than this, a name says nothing of which one is meant.
MAX_NAMESAKES = 8

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh")
_FROM = re.compile(r"from [\w.]*?(\w+) import ")
_PLAIN_IMPORT = re.compile(r"import (?:\w+\.)*(\w+)\n")
_INCLUDE = re.compile(r'include\s*["<](?:[^">\n]*/)?([\w-]+)\.h')


@dataclass(frozen=True)
class Topic:
    """Some code that needs context."""

    source: Source
    code: str
    # Definitions that it changes, whose callers matter, and those that it adds.
    changed: Sequence[str] = ()
    added: Sequence[str] = ()
    # What it no longer uses. Others that still do may have been forgotten.
    dropped: Sequence[str] = ()


@dataclass(frozen=True)
class Lead:
    """A place that may be worth showing. Its text is cut only if there is room for it."""

    place: Place
    role: Literal["defines", "uses", "resembles", "mentions", "begins", "does not define"]
    name: str


def find_leads(topics: Sequence[Topic], context: ReviewContext, search: Search) -> list[list[Lead]]:
    """For each topic, the best first. All are searched for at once, since each search costs a process."""
    used = [list(islice(used_names(topic.code), NAMES_PER_TOPIC)) for topic in topics]
    languages = defaultdict(list)
    for number, topic in enumerate(topics):
        languages[topic.source.language].append(number)
    leads: list[list[Lead]] = [[] for _ in topics]
    for numbers in languages.values():
        paths = [topics[n].source.path for n in numbers]
        changed = {name for n in numbers for name in topics[n].changed[:CHANGED_PER_TOPIC]}
        defined, uses = search.names({use.name for n in numbers for use in used[n]} | changed, changed, paths)
        for n in numbers:
            topic = topics[n]
            definitions = filter(None, (_definition(topic.source, use, defined) for use in used[n]))
            kinds = (definitions, _callers(topic, defined, uses), _siblings(topic, defined, context))
            leads[n] = [*_unknown_members(topic, defined), *in_turn(kinds)]
    return leads


def in_turn(lists: Iterable[Iterable[Lead]]) -> Iterator[Lead]:
    """The first of each, then the second of each, so that no one of them takes all the room."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _definition(source: Source, use: Use, defined: Found) -> Lead | None:
    """Nothing where several are as likely: the wrong definition misleads more than none."""
    python, places = source.language == "python", defined[use.name]
    if len(places) > MAX_NAMESAKES * 10:
        places = [place for place in places if place.path == source.path]
    if python and use.owner in _modules(source):
        places = [place for place in places if use.owner in re.split(r"[/.]", place.path)]
    if own := [place for place in places if place.path == source.path]:
        # In C a prototype comes first, and in Python an attribute's first value.
        return Lead(own[-1] if use.called and not python else own[0], "defines", use.name)
    places = nearest_first((place for place in places if not is_test(place.path)), source.path)
    imported = [place for place in places if _imports(source, place.path)]
    if imported and use.called and len(places) <= 3:
        # The header has only the prototype.
        imported = [
            place for place in places if source.language == "cpp" and not place.path.endswith(_HEADERS)
        ] or imported
    elif (
        not imported
        and len(places) <= 2
        and (not python or use.owner == "self" or (use.owner and use.called))
    ):
        imported = places
    return Lead(imported[0], "defines", use.name) if 0 < len(imported) <= 3 else None


def _imports(source: Source, path: str) -> bool:
    """By the file's own name, or for Python by that of its package, which may pass its names on."""
    folder, _, name = path.rpartition("/")
    known = _imported(source)
    return name.partition(".")[0] in known or (
        source.language == "python" and folder.rpartition("/")[2] in known
    )


@lru_cache(maxsize=64)
def _imported(source: Source) -> frozenset[str]:
    """The last part of each module or header that it names. A C file counts as including its own header."""
    if source.language == "python":
        return frozenset(_FROM.findall(source.text) + _PLAIN_IMPORT.findall(source.text))
    return frozenset([*_INCLUDE.findall(source.text), posixpath.basename(source.path).partition(".")[0]])


@lru_cache(maxsize=64)
def _modules(source: Source) -> frozenset[str]:
    """The names that plain `import` statements bind."""
    return frozenset(re.findall(r"\nimport (?:[\w.]+ as )?(\w+)", f"\n{source.text}"))


def _unknown_members(topic: Topic, defined: Found) -> list[Lead]:
    """An attribute that nothing at hand defines. Only a list of those that exist can show that."""
    source = topic.source
    for name in dict.fromkeys(re.findall(r"self\.(\w+)", topic.code) if source.language == "python" else ()):
        if not any(text in source.text for text in (f"def {name}(", f"{name} = ", f" {name}: ")):
            at, inherited = source.text.find(f"self.{name}"), defined.get(name, ())
            if (
                at >= 0
                and not is_test(source.path)
                and not any(_imports(source, p.path) for p in inherited[:20])
            ):
                return [Lead(Place(source.path, source.text.count("\n", 0, at) + 1), "does not define", name)]
    return []


def _callers(topic: Topic, defined: Found, uses: Found) -> Iterator[Lead]:
    path = topic.source.path
    lists = []
    for name in topic.changed[:CHANGED_PER_TOPIC]:
        if len(defined[name]) > MAX_NAMESAKES:
            continue
        # A file with its own definition of the name is most likely calling that one.
        rivals = {place.path for place in defined[name] if not place.path.endswith(_HEADERS)} - {path}
        places = [p for p in uses[name] if p.path not in rivals and p not in defined[name]]
        if rivals and "_" not in name:
            places = [place for place in places if posixpath.dirname(place.path) == posixpath.dirname(path)]
        ranked = sorted(nearest_first(places, path), key=lambda place: is_test(place.path))
        lists.append([Lead(place, "uses", name) for place in ranked[: CALLERS * 2]])
    return in_turn(lists)


def _siblings(topic: Topic, defined: Found, context: ReviewContext) -> Iterator[Lead]:
    """The function named most like a new one, other users of what is dropped, and a namesake."""
    path, text = topic.source.path, topic.source.text
    symbols = (
        {symbol.short_name: symbol for symbol in outline(topic.source, context.cache)} if topic.added else {}
    )
    for name in topic.added[:2]:
        others = [other for other in symbols if other not in topic.added and other[:3] == name[:3]]
        for like in difflib.get_close_matches(name, others[:50], n=1, cutoff=0.7):
            yield Lead(Place(path, symbols[like].line), "resembles", name)
    for name in topic.dropped[:2]:
        starts = [found.start() for found in re.finditer(rf"{name}\b", text)]
        for start in starts if len(starts) <= 4 else ():
            yield Lead(Place(path, text.count("\n", 0, start) + 1), "uses", name)
    for name in topic.changed[:2]:
        elsewhere = [p for p in defined[name] if p.path != path and not p.path.endswith(_HEADERS)]
        if len(elsewhere) <= 4 and "_" in name:
            for place in nearest_first((place for place in elsewhere if not is_test(place.path)), path)[:1]:
                yield Lead(place, "resembles", name)
