"""Names that stand side by side: the members of an enum, a list, a table or a registry."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from app.review.source import Source
from app.review.syntax.comments import without_comments
from app.review.syntax.symbols import has_symbols

LONGEST_LINE = 2000

_NAME = r"[A-Za-z][\w.-]{1,60}"
_REGISTRATION = re.compile(
    rf"\b(?P<call>\w+)\(\s*(?P<quote>[\"'])(?P<name>{_NAME})(?P=quote)"
    rf"|^\s*(?P<macro>[A-Z_]{{3,}}|add_subdirectory)\((?P<bare>{_NAME})\s*[,)]",
    re.ASCII,
)
_ENTRY = re.compile(
    rf"(?P<lead>- |case |# ?define |\{{ ?|\( ?|)(?P<quote>[\"']?)(?:\w+::)*(?P<name>{_NAME})(?P=quote)"
    r"(?:\s*(?P<mark>[,:=]|$)|(?<=\w) )",
    re.ASCII,
)
_INLINE = re.compile(rf"(?:\"{_NAME}\",? *){{3,}}|(?:'{_NAME}',? *){{3,}}|\"{_NAME}(?:;{_NAME})+\"", re.ASCII)
_CONSTANT = re.compile(r"k?[A-Z]\w+")


@dataclass(frozen=True)
class Family:
    # The call that registers each member, or empty for a plain list.
    call: str
    # Each member's line.
    members: dict[str, int]


@lru_cache(maxsize=128)
def families(source: Source) -> list[Family]:
    lines = [line if len(line) <= LONGEST_LINE else "" for line in without_comments(source).split("\n")]
    found = (*_registrations(lines), *_one_a_line(lines, has_symbols(source.path)), *_inline(lines))
    return [family for family in found if family.call or len(family.members) > 1]


def _registrations(lines: list[str]) -> Iterator[Family]:
    calls: dict[str, dict[str, int]] = defaultdict(dict)
    for number, line in enumerate(lines, start=1):
        for found in _REGISTRATION.finditer(line) if "(" in line else ():
            calls[found["call"] or found["macro"]].setdefault(found["name"] or found["bare"], number)
    return (Family(call, members) for call, members in calls.items())


def _one_a_line(lines: list[str], is_code: bool) -> Iterator[Family]:
    """Lines of one shape and depth, until something else stands at that depth."""
    runs: dict[int, tuple[tuple[str, ...], dict[str, int]]] = {}
    for number, line in enumerate(lines, start=1):
        text = line.lstrip()
        if (not text.strip("{}[](),; ") and text.strip() not in ("};", "}")) or text.startswith(
            ("#if", "#e", "break")
        ):
            continue
        depth = len(line) - len(text)
        entry = _ENTRY.match(text)
        if entry and not _is_member(entry, is_code):
            entry = None
        shape = (entry["lead"], entry["quote"]) if entry else ()
        for ended in [
            each
            for each in runs
            if each > depth or (each == depth and runs[each][0] != shape and text[0] != "}")
        ]:
            yield Family("", runs.pop(ended)[1])
        if entry:
            runs.setdefault(depth, (shape, {}))[1].setdefault(entry["name"], number)
    yield from (Family("", members) for _, members in runs.values())


def _is_member(entry: re.Match[str], is_code: bool) -> bool:
    if entry["mark"] is None:
        return "define" in entry["lead"]
    return bool(entry["quote"] or not is_code or _CONSTANT.fullmatch(entry["name"]))


def _inline(lines: list[str]) -> Iterator[Family]:
    for number, line in enumerate(lines, start=1):
        for found in _INLINE.finditer(line) if '"' in line or "'" in line else ():
            yield Family("", dict.fromkeys(re.findall(_NAME, found[0]), number))
