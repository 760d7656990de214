"""Where a file's functions begin and end."""

import re
from functools import lru_cache

from app.review.cache import Cache
from app.review.source import Source
from app.review.syntax.python_outline import outline_of
from app.review.syntax.symbols import Symbol, has_symbols, symbols_of

_SCRIPT_FUNCTIONS = {
    "shell": re.compile(
        r"^(?P<indent>[ \t]*)(?:function +(?=[\w:-]+\s*[({])|(?=[\w:-]+ *\(\)\s*\{))(?P<name>[\w:-]+)"
        r"(?:[^\n]*\}[ \t]*$|.*?^(?P=indent)\})",
        re.MULTILINE | re.DOTALL,
    ),
    "cmake": re.compile(
        r"^[ \t]*(?P<word>function|macro)\s*\(\s*(?P<name>\w+).*?^[ \t]*end(?P=word)\b",
        re.MULTILINE | re.DOTALL | re.IGNORECASE,
    ),
}


def outline(source: Source, cache: Cache) -> list[Symbol]:
    """In order, an outer definition before those inside it."""
    if source.language == "python" or not has_symbols(source.path):
        return _by_pattern(source)
    symbols = cache.get("symbols", (source.path, source.blob), lambda: symbols_of(source))
    return sorted(symbols, key=lambda symbol: (symbol.line, -symbol.end_line))


def enclosing(symbols: list[Symbol], line: int) -> Symbol | None:
    """The innermost."""
    return next((symbol for symbol in reversed(symbols) if symbol.line <= line <= symbol.end_line), None)


@lru_cache(maxsize=512)
def _by_pattern(source: Source) -> list[Symbol]:
    if source.language == "python":
        return [
            Symbol(each.name, "class" if each.is_class else "function", each.lines[0], each.lines[-1])
            for each in outline_of(source)
        ]
    pattern, text = _SCRIPT_FUNCTIONS.get(source.language or ""), source.text
    return [
        Symbol(found["name"], "function", *(text.count("\n", 0, at) + 1 for at in found.span()))  # type: ignore[arg-type]
        for found in (pattern.finditer(text) if pattern else ())
    ]
