"""Python read by its indentation. That is many times faster than parsing, and works on a broken file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from app.review.source import Source
from app.review.syntax.comments import PYTHON_STRETCH

_DEFINITION = re.compile(r"\n([ \t]*)(?:@|(?:async +)?(def|class) +(\w+))")
_HEADER_END = re.compile(r":[ \t]*\n")


@dataclass(frozen=True)
class Definition:
    # Qualified by its classes.
    name: str
    is_class: bool
    # From its first decorator.
    lines: range
    # Empty for a class, a function on one line, or one whose extent is in doubt.
    body: range


@lru_cache(maxsize=512)
def outline_of(source: Source) -> list[Definition]:
    """In order, a class before its members. What a function defines is part of that function."""
    return list(_definitions("\n" + PYTHON_STRETCH.sub(_mask, source.text)))


def hollowed(source: Source, functions: Iterable[Definition]) -> Source:
    """Without the bodies of these functions, and with everything else on the same line as before."""
    lines = list(source.lines)
    for body in (function.body for function in functions if function.body):
        written = (line for line in lines[body.start - 1 : body.stop - 1] if line.strip()[:1] not in "#")
        first = next(written)
        lines[body.start - 1 : body.stop - 1] = [""] * len(body)
        # Not `...`, which would make a protocol's method abstract.
        lines[body.stop - 2] = first[: len(first) - len(first.lstrip())] + "raise"
    return replace(source, text="\n".join(lines) + "\n")


def _definitions(text: str) -> Iterator[Definition]:
    line = position = function_end = first_line = 0
    classes: list[Definition] = []
    for found in _DEFINITION.finditer(text):
        if found.start() < function_end:
            continue
        line += text.count("\n", position, found.end())
        position = found.end()
        first_line = first_line or line
        if not found[2]:
            continue  # a decorator
        dedent = _dedent(len(found[1])).search(text, position)
        code = text[position : dedent.start() if dedent else None].rstrip()
        stop, is_class = line + code.count("\n") + 1, found[2] == "class"
        classes = [outer for outer in classes if line in outer.lines]
        name = f"{classes[-1].name}.{found[3]}" if classes else found[3]
        body = range(0) if is_class else range(line + _header_lines(code), stop)
        yield (definition := Definition(name, is_class, range(first_line, stop), body))
        if is_class:
            classes.append(definition)
        else:
            function_end = position + len(code)
        first_line = 0


def _header_lines(code: str) -> int:
    """All of the function's lines, unless a body clearly follows."""
    if _is_balanced(code) and not code.endswith("\\"):
        for end in _HEADER_END.finditer(code):
            if _is_balanced(header := code[: end.end()]):
                return header.count("\n")
    return code.count("\n") + 1


def _is_balanced(code: str) -> bool:
    return all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))


def _mask(found: re.Match[str]) -> str:
    code, rest = found.groups()
    # The closing bracket keeps a string's last line in its function, however it is indented.
    return code if rest[:1] in "#" else code + "(" + "\n" * rest.count("\n") + ")"


@lru_cache
def _dedent(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]}}]")
