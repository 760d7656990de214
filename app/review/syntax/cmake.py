"""The commands of a CMake file."""

import re
from dataclasses import dataclass
from functools import lru_cache

from app.review.source import Source

_TOKEN = re.compile(
    r"(?P<comment>#\[(=*)\[.*?\]\2\]|#[^\n]*)|\[(=*)\[.*?\]\3\]"
    r'|(?:"(?:[^"\\]|\\.)*"|\$\(\w+\)|\\.|[^\s()#"\\])+|[()"]|\n',
    re.DOTALL,
)


@dataclass(frozen=True)
class Argument:
    # As written, with its quotes.
    text: str
    line: int

    @property
    def value(self) -> str:
        return self.text.strip('"')


@dataclass(frozen=True)
class Command:
    # In lower case, since CMake ignores it.
    name: str
    line: int
    arguments: tuple[Argument, ...]

    @property
    def words(self) -> list[str]:
        return [argument.text for argument in self.arguments]


@dataclass(frozen=True)
class Script:
    commands: tuple[Command, ...]
    # The line and the text at which reading had to stop.
    stuck_at: Argument | None = None


@lru_cache(maxsize=64)
def parse(source: Source) -> Script:
    commands: list[Command] = []
    name: Argument | None = None
    arguments: list[Argument] = []
    line, depth = 1, 0
    for found in _TOKEN.finditer(source.text):
        token = Argument(found[0], line)
        line += token.text.count("\n")
        if found["comment"] or token.text == "\n":
            continue
        if token.text == '"':
            return Script(tuple(commands), name or token)
        if depth and name:
            depth += (token.text == "(") - (token.text == ")")
            if depth:
                arguments.append(token)
            else:
                commands.append(Command(name.text.lower(), name.line, tuple(arguments)))
                name, arguments = None, []
        elif name and token.text == "(":
            depth = 1
        elif not name and token.text.isascii() and token.text.isidentifier():
            name = token
        else:
            return Script(tuple(commands), name or token)
    return Script(tuple(commands), name)
