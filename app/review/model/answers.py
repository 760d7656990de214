"""Reading what the model says. Anything that cannot be read is as if it had said nothing."""

import builtins
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from app.domain.review import Priority
from app.review.model.names import WORD
from app.review.model.shapes import KINDS, Claim

MAX_CLAIMS = 12
MAX_WISHES = 6
MAX_TEXT = 800
MAX_QUOTE = 2000
# Mending is slow on a long text, and a long broken one is past trusting.
MAX_REPAIRED = 30_000

Data = dict[str, Any]

_THINKING = re.compile(r"</(?:think|thinking|reasoning)>")
_OPEN_THOUGHT = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)
_PRIORITIES = {"critical": "P0", "high": "P1", "medium": "P2", "low": "P3"}
# Has an underscore or an inner capital, so is some project's name and no word of the language.
_COINED = re.compile(r"[A-Za-z]_|_[A-Za-z]|[a-z][A-Z]")


@dataclass(frozen=True)
class FileNote:
    change: str
    verdict: str


@dataclass(frozen=True)
class Report:
    """The answer about one bundle."""

    notes: dict[str, FileNote]
    claims: tuple[Claim, ...]
    wishes: tuple[str, ...]


def json_object(text: str, *keys: str) -> Data | None:
    """The last object that starts with one of the keys, outside the model's thoughts, fences and prose."""
    decoder = json.JSONDecoder(strict=False)
    # Quoted code may hold a closing tag too, so an answer that starts as JSON is tried whole first.
    whole = [text] if text.lstrip().removeprefix("```").removeprefix("json").lstrip().startswith("{") else []
    *thoughts, answer = _THINKING.split(text, maxsplit=1)
    if not thoughts and _OPEN_THOUGHT.match(text):
        return None
    start = re.compile(rf"""\{{\s*["']?(?:{"|".join(keys)})\b""")
    for candidate in (*whole, answer):
        for found in reversed(list(start.finditer(candidate))[-20:]):
            try:
                data: Data = decoder.raw_decode(candidate, found.start())[0]
            except (ValueError, RecursionError):
                if candidate is answer and (mended := _mended(candidate[found.start() :])):
                    return mended
                break
            return data
    return _mended(answer[answer.find("{") :]) if "{" in answer and not start.search(answer) else None


def _mended(text: str) -> Data | None:
    from json_repair import loads

    bare = _STRING.sub("", text)
    # Mending would close a list that was cut off, and hide that findings are missing.
    if bare.count("[") > bare.count("]") or bare.count("{") > bare.count("}") + 1 or len(text) > MAX_REPAIRED:
        return None
    try:
        data = loads(text[: max(text.rfind("}"), text.rfind("]")) + 1])
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def read_report(text: str, paths: Collection[str]) -> Report | None:
    """A file counts as read only if it has a verdict, and every finding about it could be understood."""
    data = json_object(text, "findings", "files", "need")
    if data is None:
        return None
    wishes = tuple(dict.fromkeys(said(wish)[:200] for wish in _list(data.get("need")) if len(said(wish)) > 2))
    notes = {
        path: FileNote(said(item.get("change")), said(item.get("verdict")))
        for item in records(data.get("files"))
        if (path := _path(item, paths)) in paths and re.search(r"\w", said(item.get("verdict")))
    }
    findings, claims = data.get("findings"), []
    for item in findings if isinstance(findings, list) else [findings]:
        if isinstance(item, dict) and (claim := _claim(item, paths)):
            claims.append(claim)
        elif isinstance(item, dict) and _path(item, paths) in paths:
            notes.pop(_path(item, paths), None)
        else:
            notes.clear()
    claims.sort(key=lambda claim: claim.priority)
    return Report(notes, tuple(claims[:MAX_CLAIMS]), wishes[:MAX_WISHES]) if notes or wishes else None


def _claim(item: Data, paths: Collection[str]) -> Claim | None:
    quote, problem = item.get("quote"), said(item.get("problem"))
    if isinstance(quote, list):
        quote = "\n".join(map(str, quote))
    if not isinstance(quote, str) or not problem:
        return None
    kind, function = said(item.get("kind")).lower(), said(item.get("function"))
    return Claim(
        _path(item, paths),
        _encodable(quote[:MAX_QUOTE]),
        kind if kind in KINDS else KINDS[0],
        priority_of(item.get("priority")) or Priority.P2,
        problem,
        said(item.get("fix")),
        function,
    )


def priority_of(value: object) -> Priority | None:
    text = str(value).lower()
    found = re.match(r"p?([0-3])\b", _PRIORITIES.get(text, text).lower())
    return Priority(f"P{found[1]}") if found else None


def _path(item: Data, paths: Collection[str]) -> str:
    """Models shorten a path to its file name, or add the heading's remark or a diff's prefix."""
    given = said(item.get("path") or item.get("file")).strip("`")
    bare = re.sub(r"^(\./|[ab]/)|( \((added|deleted|renamed).*\)|:\d[\d-]*)$", "", given)
    shown = {said(path): path for path in paths}
    ending = [path for path in paths if path.endswith(f"/{bare}")]
    return shown.get(given) or shown.get(bare) or (ending[0] if len(ending) == 1 else given)


def said(value: object) -> str:
    """One line of limited length. Empty for what is not text."""
    return _encodable(" ".join(value.split())[:MAX_TEXT]) if isinstance(value, str) else ""


def records(value: object) -> Iterator[Data]:
    return (item for item in _list(value) if isinstance(item, dict))


def invents_names(text: str, known: Collection[str]) -> bool:
    """Whether a code span names something that the model was not shown."""
    names = (name for span in re.findall(r"`([^`]+)`", text) for name in WORD.findall(span))
    return any(_COINED.search(name) and name not in known and not hasattr(builtins, name) for name in names)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair and a NUL, which no database or command line takes."""
    return text.encode(errors="replace").decode().replace("\0", "")
