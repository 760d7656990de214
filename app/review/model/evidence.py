"""Choosing the code from elsewhere that goes with a change: definitions used, callers and siblings."""

import difflib
import posixpath
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Literal

from app.review.context import ReviewContext
from app.review.model.listing import clip, indentation, safe_lines
from app.review.model.names import used_names
from app.review.model.outline import enclosing, outline
from app.review.model.search import Found, Place, Search, nearest_first
from app.review.model.shapes import Snippet
from app.review.source import Source, language_of
from app.review.triage import is_test

DEFINITION_LINES = 24
ASKED_FOR_LINES = 80
CALLERS = 3
NAMES_PER_TOPIC = 16
CHANGED_PER_TOPIC = 5
SNIPPET_WIDTH = 200

_NO_USE = re.compile(r"\s*(#|//|/?\*|import |from |(async )?def |class |[\w.]+,?$)")
_CLOSES = re.compile(r"^\s*\}|;\s*(//.*|/\*.*)?$")
# Inside a definition though not indented: brackets, preprocessor conditions and labels.
_BELONGS = re.compile(r"\s*([{})\]]|#\s*(if|el|endif)|\w+:$)")
_DOCSTRING = re.compile(r'(?<=:\n)( *"""\s*[^\n"]+)\n.*?"""', re.DOTALL)


@dataclass(frozen=True)
class Topic:
    """Some code that needs context."""

    source: Source
    code: str
    # Definitions that it changes, whose callers matter, and those that it adds.
    changed: Sequence[str] = ()
    added: Sequence[str] = ()


@dataclass(frozen=True)
class Lead:
    """A place that may be worth showing. Its text is cut only if there is room for it."""

    place: Place
    role: Literal["defines", "uses", "resembles", "mentions", "begins"]
    name: str


class Evidence:
    def __init__(self, context: ReviewContext, search: Search) -> None:
        self._context = context
        self._search = search
        self._sources = {file.path: file.new for file in context.files if file.new}

    def leads(self, topics: Sequence[Topic]) -> list[list[Lead]]:
        """For each topic, the best first. All are searched for at once, since each search costs a process."""
        used = [list(islice(used_names(topic.code), NAMES_PER_TOPIC)) for topic in topics]
        languages = defaultdict(list)
        for number, topic in enumerate(topics):
            languages[topic.source.language].append(number)
        leads: list[list[Lead]] = [[] for _ in topics]
        for numbers in languages.values():
            paths = [topics[n].source.path for n in numbers]
            changed = {name for n in numbers for name in topics[n].changed[:CHANGED_PER_TOPIC]}
            defined = self._search.definitions(
                {name for n in numbers for name, _ in used[n]} | changed, paths
            )
            uses = self._search.uses((name for name in changed if len(defined[name]) <= 8), paths)
            for n in numbers:
                definitions = (_definition(topics[n].source, *use, defined) for use in used[n])
                callers = _callers(topics[n], defined, uses)
                leads[n] = list(
                    in_turn([filter(None, definitions), callers, self._siblings(topics[n], defined)])
                )
        return leads

    def read(self, leads: Iterable[Lead]) -> None:
        if unread := {lead.place.path for lead in leads} - self._sources.keys():
            self._sources |= self._context.head.read(unread)

    def snippets(
        self,
        leads: Iterable[Lead],
        tokens: int,
        shown: Mapping[str, Sequence[range]],
        lines: int = DEFINITION_LINES,
    ) -> list[Snippet]:
        """As many as fit, but none that the prompt has already. `read` must have had the leads."""
        seen = defaultdict(list, {path: list(spans) for path, spans in shown.items()})
        chosen, callers = [], defaultdict[str, int](int)
        for lead in leads:
            path, line = lead.place
            if tokens < 40:
                break
            source = self._sources.get(path)
            if (
                not source
                or line > len(source.lines)
                or not source.text
                or any(line in s for s in seen[path])
            ):
                continue
            if lead.role == "uses" and (
                callers[lead.name] >= CALLERS or _NO_USE.match(source.lines[line - 1])
            ):
                continue
            span, snippet = self._snippet(lead, lines)
            if snippet.tokens <= tokens:
                tokens -= snippet.tokens
                callers[lead.name] += lead.role == "uses"
                seen[path].append(span)
                chosen.append(snippet)
        return chosen

    def _snippet(self, lead: Lead, most: int) -> tuple[range, Snippet]:
        source, line = self._sources[lead.place.path], lead.place.line
        lines, reason = safe_lines(source), f"{lead.role} {lead.name}"
        if lead.role in ("defines", "resembles"):
            span = _extent(lines, line, most * 3)
        else:
            span = range(max(line - 2, 1), min(line + (most if lead.role == "begins" else 3), len(lines)) + 1)
        if lines[span.start - 1][:1].isspace() and source.language == "python":
            symbol = enclosing(outline(source, self._context.cache), line)
            if owner := symbol and (symbol.owner if symbol.short_name == lead.name else symbol.name):
                reason += f", in {owner}"
        text = textwrap.dedent("\n".join(clip(lines[number - 1], SNIPPET_WIDTH) for number in span))
        rows = [f" {row}" for row in _DOCSTRING.sub(r'\1"""', text).split("\n") if row.strip()]
        return span, Snippet(
            source.path, span.start, reason, "\n".join(rows[:most] + [" …"] * (len(rows) > most))
        )

    def _siblings(self, topic: Topic, defined: Found) -> Iterator[Lead]:
        """For a new function the one named most like it, and for a changed one another of the same name."""
        path = topic.source.path
        symbols = {s.short_name: s for s in outline(topic.source, self._context.cache)} if topic.added else {}
        for name in topic.added[:2]:
            others = [other for other in symbols if other not in topic.added and other[:3] == name[:3]]
            for like in difflib.get_close_matches(name, others[:50], n=1, cutoff=0.7):
                yield Lead(Place(path, symbols[like].line), "resembles", name)
        for name in topic.changed[:2]:
            elsewhere = [place for place in defined[name] if place.path != path and not is_test(place.path)]
            if len(elsewhere) <= 4:
                yield from (Lead(place, "resembles", name) for place in nearest_first(elsewhere, path)[:1])


def in_turn(lists: Iterable[Iterable[Lead]]) -> Iterator[Lead]:
    """The first of each, then the second of each, so that no one of them takes all the room."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _definition(source: Source, name: str, reach: str, defined: Found) -> Lead | None:
    """Nothing where several are as likely: the wrong definition misleads more than none."""
    places = [place for place in defined[name] if place.path == source.path or not is_test(place.path)]
    if own := [place for place in places if place.path == source.path]:
        # In C a prototype comes first, and in Python an attribute's first value.
        return Lead(own[-1] if source.language == "cpp" and not reach else own[0], "defines", name)
    if len(places) > 40:
        return None
    imported = [place for place in places if _is_imported(place.path, source)]
    if not imported and (len(places) > 2 or (source.language == "python" and not reach)):
        return None
    ranked = nearest_first(imported or places, source.path)
    bodies = [place for place in ranked[:2] if not place.path.endswith((".h", ".hpp"))]
    return Lead((bodies or ranked)[0], "defines", name) if ranked and len(imported) <= 3 else None


def _is_imported(path: str, source: Source) -> bool:
    """By the file's own name, or for Python by that of its package, which may pass its names on."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    if language_of(path) != "python":
        return posixpath.basename(source.path).startswith(f"{stem}.") or any(
            f"{before}{stem}.h" in source.text for before in '"/'
        )
    return any(
        f"{word} import " in source.text or f"import {word}\n" in source.text
        for word in (stem, *folders[-1:])
    )


def _callers(topic: Topic, defined: Found, uses: Found) -> Iterator[Lead]:
    path = topic.source.path
    lists = []
    for name in topic.changed[:CHANGED_PER_TOPIC]:
        # A file with its own definition of the name is most likely calling that one.
        rivals = {place.path for place in defined[name]} - {path}
        places = [p for p in uses[name] if p.path not in rivals and p not in defined[name]]
        ranked = sorted(nearest_first(places, path), key=lambda place: is_test(place.path))
        lists.append([Lead(place, "uses", name) for place in ranked[: CALLERS * 2]])
    return in_turn(lists)


def _extent(lines: Sequence[str], line: int, most: int) -> range:
    """A definition's lines, by their indentation, which needs no parser."""
    start, depth = line, indentation(lines[line - 1])
    if lines[line - 1].lstrip().startswith("}"):  # the name of a typedef comes last
        above = (n for n in range(line - 1, max(line - most, 0), -1) if "typedef" in lines[n - 1])
        return range(next(above, line), line + 1)
    while start > 1 and lines[start - 2].lstrip().startswith(("@", "template")):
        start -= 1
    end = line
    for number, text in enumerate(lines[line : line + most], start=line + 1):
        last = lines[end - 1]
        if indentation(last) <= depth and _CLOSES.search(last):
            break
        if text.strip():
            if indentation(text) <= depth and not _BELONGS.match(text):
                break
            end = number
    return range(start, end + 1)
