"""Reading JSON, YAML, TOML and XML only as far as is needed to say what is wrong with them."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from app.review.source import Source


@dataclass(frozen=True)
class Broken:
    line: int
    problem: str


@dataclass(frozen=True)
class RepeatedKey:
    line: int
    key: str
    first_line: int


Fault = Broken | RepeatedKey

_JSON_STRING = r'"(?:[^"\\\n]|\\.)*"'
_JSON_EXTRAS = re.compile(rf"({_JSON_STRING})|//[^\n]*|/\*.*?\*/|,(?=(?:\s|//[^\n]*\n)*[\]}}])", re.DOTALL)
_JSON_STRUCTURE = re.compile(rf"({_JSON_STRING})(\s*:)?|[{{}}\n]")
# Their readers allow comments and trailing commas.
_RELAXED_JSON = re.compile(
    r"(^|/)(\.vscode/|\.devcontainer|[tj]sconfig|\.eslintrc|\.babelrc|pyrightconfig|deno\.)"
)


def faults(source: Source) -> list[Fault]:
    return list(_READERS[source.language or ""](source))


def _json(source: Source) -> Iterator[Fault]:
    text, repeats = source.text, False
    if _RELAXED_JSON.search(source.path):
        text = _JSON_EXTRAS.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)

    def note_repeats(pairs: list[tuple[str, object]]) -> None:
        nonlocal repeats
        repeats = repeats or len(dict(pairs)) < len(pairs)

    try:
        json.loads(text, object_pairs_hook=note_repeats, parse_int=str)
    except json.JSONDecodeError as error:
        one_value_a_line = error.msg == "Extra data" and error.lineno == 2 and error.colno == 1
        if not one_value_a_line:
            yield Broken(error.lineno, error.msg)
        return
    if repeats:
        yield from _repeated_json_keys(text)


def _repeated_json_keys(text: str) -> Iterator[Fault]:
    objects: list[dict[str, int]] = []
    line = 1
    for token in _JSON_STRUCTURE.finditer(text):
        if token[0] == "{":
            objects.append({})
        elif token[0] == "}":
            objects.pop()
        elif token[2]:
            key = token[1][1:-1]
            # JSON has no comments, so people repeat a key in their place.
            if key in objects[-1] and not re.match(r"//|#|_*comment|$", key):
                yield RepeatedKey(line, key, objects[-1][key])
            objects[-1].setdefault(key, line)
        line += token[0].count("\n")


@dataclass
class _Collection:
    is_mapping: bool
    children: int = 0
    keys: dict[str, int] = field(default_factory=dict)


def _yaml(source: Source) -> Iterator[Fault]:
    """On the event stream, so that no alias is expanded and no tag is acted on."""
    import yaml

    opened = [_Collection(is_mapping=False)]
    anchors = set()
    try:
        for event in yaml.parse(source.text, yaml.CBaseLoader):
            line = event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
            if not isinstance(event, yaml.NodeEvent):
                continue
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                yield Broken(line, f"the alias *{event.anchor} has no anchor")
            anchors.add(event.anchor)
            parent = opened[-1]
            is_key = parent.is_mapping and parent.children % 2 == 0
            parent.children += 1
            if is_key and isinstance(event, yaml.ScalarEvent) and event.value != "<<":
                if event.value in parent.keys:
                    yield RepeatedKey(line, event.value, parent.keys[event.value])
                parent.keys.setdefault(event.value, line)
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append(_Collection(isinstance(event, yaml.MappingStartEvent)))
    except yaml.MarkedYAMLError as error:
        yield Broken(error.problem_mark.line + 1 if error.problem_mark else 1, str(error.problem))
    except yaml.reader.ReaderError as error:
        yield Broken(source.text.encode().count(b"\n", 0, error.position) + 1, str(error.reason))


def _toml(source: Source) -> Iterator[Fault]:
    import tomllib

    try:
        tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        yield Broken(int(line[1]) if line else len(source.lines), problem)


def _xml(source: Source) -> Iterator[Fault]:
    """Expat fetches nothing, and limits the expansion of entities by itself."""
    from xml.parsers import expat

    try:
        expat.ParserCreate("utf-8").Parse(source.text, True)
    except expat.ExpatError as error:
        # An entity may be defined by a document that includes this one.
        if (problem := expat.errors.messages[error.code]) != expat.errors.XML_ERROR_UNDEFINED_ENTITY:
            yield Broken(error.lineno, problem)


_READERS: dict[str, Callable[[Source], Iterator[Fault]]] = {
    "json": _json,
    "yaml": _yaml,
    "toml": _toml,
    "xml": _xml,
}
