"""Reading the Depends-On lines of a description."""

import re
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

from app.domain.text import Message, message
from app.gate.markdown import spoken_lines
from app.gate.parser import MAX_COMMENT_CHARACTERS

MAX_DEPENDENCIES = 20
_BULLET = r"(?:[-*+]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?"
_KEY = r"depends(?P<joint>[-_\u2010-\u2014 ]?)on"
_LINE = re.compile(
    rf"(?:{_BULLET}|#{{1,6}} )?[*_]*{_KEY}(?![^\W_])[*_ ]*(?P<colon>:?)[*_\s]*(?P<value>.*)", re.I
)
_NAME = r"[\w.-]{1,100}/[\w.-]{1,100}"
_ITEM = rf"\n{{1,2}} {{0,6}}(?:{_BULLET})?"
_LIST_BELOW = re.compile(
    rf"({_KEY}[*_ :：]*)((?:{_ITEM}[\[<`]?(?:https?://|(?:{_NAME})?[#!＃]\d).*)+)", re.IGNORECASE
)
_NUMBER = r"([1-9]\d{0,8})(?!\w)"
_ADDRESS = re.compile(
    rf"(?:https?://)?(.+?)/({_NAME})/(?:-/)?(?:pulls?|merge_requests)/{_NUMBER}", re.I | re.A
)
_SHORT = re.compile(rf"({_NAME})?[#!]{_NUMBER}", re.ASCII)
# A link stands for its address, since its label may be a bare #12 from another repository.
_LINK = re.compile(r"\[[^\[\]]*\]\(([^()\s]+)\)")
_WORD = re.compile(r"[\w#!][\w./:#!?=&%@~+-]*", re.ASCII)
# What people leave in a template's field.
_NOTHING = {"", "none", "nothing", "no", "na", "无", "暂无", "没有", "不涉及"}


@dataclass(frozen=True)
class Reference:
    """An empty `site` or `repository` means the dependant's own. A site has no scheme."""

    site: str
    repository: str
    number: int

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


@dataclass(frozen=True)
class Declared:
    references: tuple[Reference, ...] = ()
    mistakes: tuple[Message, ...] = ()


@lru_cache(maxsize=256)
def declared_in(description: str) -> Declared:
    if not re.search(_KEY, normalize("NFKC", description), re.I):
        return Declared()
    if len(description) > MAX_COMMENT_CHARACTERS:
        return Declared(mistakes=(message("order.too_long", limit=MAX_COMMENT_CHARACTERS),))
    text = _LIST_BELOW.sub(_on_one_line, re.sub(r"\r\n?", "\n", description))
    references: list[Reference] = []
    mistakes: list[Message] = []
    for line in spoken_lines(text, lambda text: bool(_LINE.match(text))):
        found = _read(line.text)
        if found is None:
            mistakes.append(message("order.unreadable", line=line.text[:200]))
        references += found or ()
    references = list(dict.fromkeys(references))
    if len(references) + len(mistakes) > MAX_DEPENDENCIES:
        return Declared(mistakes=(message("order.too_many", limit=MAX_DEPENDENCIES),))
    return Declared(tuple(references), tuple(mistakes))


def _on_one_line(found: re.Match[str]) -> str:
    return found[1] + re.sub(_ITEM, " ", found[3])


def _read(line: str) -> list[Reference] | None:
    """None for a line that means a dependency and does not say which."""
    parts = _LINE.match(line)
    assert parts is not None
    value = _LINK.sub(r" \1 ", re.sub(r"<!--.*?(?:-->|$)|~~.*?~~", "", parts["value"]))
    words = [(word, _reference(word)) for word in _WORD.findall(value)]
    found = [reference for _, reference in words if reference]
    if parts["joint"] == " ":  # it may be the start of a sentence
        return found if parts["colon"] or (words and words[0][1]) else []
    garbled = any(re.search(r"://|[#!]\d", word) for word, reference in words if not reference)
    blank = re.sub(r"[\W_]", "", value).lower() in _NOTHING
    return None if garbled or not (found or blank) else found


def _reference(word: str) -> Reference | None:
    if short := _SHORT.match(word):
        return Reference("", short[1] or "", int(short[2]))
    if address := _ADDRESS.match(word[:500]):
        return Reference(address[1].lower(), address[2], int(address[3]))
    return None
