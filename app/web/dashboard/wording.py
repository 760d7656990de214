"""Messages, findings, code, times and numbers as HTML."""

from datetime import datetime
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from app.domain.review import Finding
from app.domain.text import Language
from app.render import markdown
from app.render.translations import catalogue, translate
from app.web.dashboard.charts import Scale

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# No raw HTML, links or images: all that our messages use is code and emphasis.
_MARKDOWN = MarkdownIt("zero").enable(["backticks", "emphasis", "entity", "escape"])
_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
# C++, though Pygments takes them for something else or for nothing.
_AS_CPP = (".h", ".inc", ".cce", ".asc")


@lru_cache(maxsize=4096)
def from_markdown(text: str) -> Markup:
    """The invisible breaks that disarm a comment would only spoil what people copy from a page."""
    return Markup(_MARKDOWN.renderInline(text).replace("\u200b", ""))


@lru_cache(maxsize=4096, typed=True)
def say(language: Language, key: str, /, **arguments: object) -> Markup:
    """A key with no area is one of the page catalogue's."""
    return from_markdown(str(translate(language, key if "." in key else f"page.{key}", **arguments)))


def label(language: Language, area: str, name: str) -> str:
    """For a word from the database, which may be one that the catalogue does not know."""
    return say(language, f"{area}_{name}") if f"{area}_{name}" in catalogue("page") else name


@lru_cache(maxsize=1024)
def prose(text: str) -> Markup:
    return from_markdown(str(markdown.prose(text)))


def duration(language: Language, seconds: float | None) -> Markup:
    """The two largest units."""
    if seconds is None:
        return Markup("–")
    parts: list[str] = []
    rest = round(seconds)
    for unit, size in _UNITS:
        count, rest = divmod(rest, size)
        if count or parts or size == 1:
            parts.append(say(language, f"unit_{unit}", count=count) if count or not parts else "")
    return Markup(" ".join(filter(None, parts[:2])))


def ago(language: Language, now: datetime, then: datetime | None) -> Markup:
    if then is None:
        return Markup("–")
    seconds = (now - then).total_seconds()
    unit, count = next(
        ((unit, int(seconds // size)) for unit, size in _UNITS[:-1] if seconds >= size), ("", 0)
    )
    exact = then.isoformat(timespec="seconds")
    return Markup(f'<time datetime="{exact}" title="{exact}">{_so_long_ago(language, unit, count)}</time>')


@lru_cache(maxsize=1024)
def _so_long_ago(language: Language, unit: str, count: int) -> Markup:
    if not count:
        return say(language, "just_now")
    return say(language, "ago", span=translate(language, f"page.unit_{unit}", count=count))


def percent(share: float | None) -> str:
    """Never rounded up to 100%, nor down to 0%."""
    if share is None:
        return "–"
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def number(value: float) -> str:
    return f"{value:,.0f}"


def amount(language: Language, value: float | None, scale: Scale) -> str:
    if scale == "seconds":
        return duration(language, value)
    return percent(value) if scale == "share" else number(value or 0)


def excerpt(finding: Finding) -> list[tuple[int, bool, Markup]]:
    """Each line's number, whether it is flagged, and its HTML."""
    lines = highlighted(finding.path, "\n".join((*finding.above, finding.quote, *finding.below)))
    numbered = enumerate(lines, finding.line - len(finding.above))
    return [(row, finding.line <= row <= finding.end_line, line) for row, line in numbered]


@lru_cache(maxsize=256)
def highlighted(path: str, code: str) -> tuple[Markup, ...]:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter

    name = PurePosixPath(path)
    lines = [markdown.reveal(line.removesuffix("\r").replace("\r", "\ufffd")) for line in code.split("\n")]
    lexer = _lexer(
        name.name if name.suffix in ("", ".txt") else f"a{'.cpp' if name.suffix in _AS_CPP else name.suffix}"
    )
    if lexer is None:
        return tuple(map(escape, lines))
    marked: str = highlight("\n".join(lines) + "\n", lexer, HtmlFormatter(nowrap=True, classprefix="t-"))
    return tuple(map(Markup, marked.split("\n")[: len(lines)]))


@lru_cache(maxsize=256)
def _lexer(name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_for_filename

    kind = find_lexer_class_for_filename(name)
    return kind(stripnl=False) if kind else None
