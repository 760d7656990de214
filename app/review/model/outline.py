"""Where a file's functions begin and end.

Python is read by its indentation: that is many times faster than parsing, and works on a broken file.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from app.review.cache import Cache
from app.review.source import Source
from app.review.syntax.symbols import Symbol, has_symbols, symbols_of

_LONG_STRING = re.compile(r'''#[^\n]*|'"""'|"\'\'\'"|""".*?"""|\'\'\'.*?\'\'\'''', re.DOTALL)
_DEFINITION = re.compile(r"\n([ \t]*)(?:@|(?:async +)?(def|class) +(\w+))")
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
    symbols = cache.get(("symbols", source.path, source.blob), lambda: symbols_of(source))
    return sorted(symbols, key=lambda symbol: (symbol.line, -symbol.end_line))


def enclosing(symbols: list[Symbol], line: int) -> Symbol | None:
    """The innermost."""
    return next((symbol for symbol in reversed(symbols) if symbol.line <= line <= symbol.end_line), None)


@lru_cache(maxsize=512)
def _by_pattern(source: Source) -> list[Symbol]:
    if source.language == "python":
        return list(_python(source.text))
    pattern, text = _SCRIPT_FUNCTIONS.get(source.language or ""), source.text
    return [
        Symbol(found["name"], "function", *(text.count("\n", 0, at) + 1 for at in found.span()))  # type: ignore[arg-type]
        for found in (pattern.finditer(text) if pattern else ())
    ]


def _python(source: str) -> Iterator[Symbol]:
    text = "\n" + _LONG_STRING.sub(_blank, source)
    line = position = function_end = first_line = 0
    classes: list[Symbol] = []
    for found in _DEFINITION.finditer(text):
        if found.start() < function_end:
            continue  # a nested function is part of the one around it
        line += text.count("\n", position, found.end())
        position = found.end()
        first_line = first_line or line
        if not found[2]:
            continue  # a decorator
        dedent = _dedent(len(found[1])).search(text, position)
        body = text[position : dedent.start() if dedent else None].rstrip()
        classes = [outer for outer in classes if outer.end_line >= line]
        name = f"{classes[-1].name}.{found[3]}" if classes else found[3]
        symbol = Symbol(
            name, "class" if found[2] == "class" else "function", first_line, line + body.count("\n")
        )
        if found[2] == "class":
            classes.append(symbol)
        else:
            function_end = position + len(body)
        first_line = 0
        yield symbol


def _blank(found: re.Match[str]) -> str:
    # The closing bracket keeps the string's last line in its function, however it is indented.
    return "" if found[0][0] == "#" else "\n" * found[0].count("\n") + ")"


@lru_cache
def _dedent(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]}}]")
