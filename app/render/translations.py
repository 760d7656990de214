"""The catalogue of messages: templates/locales/<area>.yaml holds every key that starts with `<area>.`."""

import html
import re
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

import yaml
from markupsafe import Markup

import app
from app.domain.text import Language, Message
from app.render import markdown

TEMPLATES = Path(app.__file__).parent.parent / "templates"


class _Blanks(Formatter):
    """`{name}` is plain text, `{name:code}` a code span, `{name:mention}` a mention. A tuple is a list."""

    def __init__(self, language: Language) -> None:
        self._comma = "、" if language == "zh" else ", "

    def format_field(self, value: Any, format_spec: str) -> str:
        style = {"": markdown.text, "code": markdown.code, "mention": markdown.mention}[format_spec]
        items = value if isinstance(value, tuple | list) else (value,)
        return str(markdown.join(map(style, items), self._comma))


@cache
def catalogue(area: str) -> dict[str, dict[Language, str]]:
    entries: dict[str, dict[Language, str]] = yaml.load(
        (TEMPLATES / "locales" / f"{area}.yaml").read_bytes(), yaml.CSafeLoader
    )
    return entries


def translate(language: Language, said: Message | str, /, **arguments: object) -> Markup:
    """A message as Markdown. The catalogue's own text is trusted; what fills its blanks is not."""
    key, values = (said, arguments) if isinstance(said, str) else (said.key, said.arguments)
    area, name = key.split(".", 1)
    return Markup(_Blanks(language).vformat(catalogue(area)[name][language], (), values))


def plain(language: Language, said: Message | str) -> str:
    """A message for a terminal or a program, where Markdown's escapes would be noise."""
    return html.unescape(re.sub(r"\\([^\w\s]|_)|\u200b", r"\1", translate(language, said)))
