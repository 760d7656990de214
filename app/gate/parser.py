"""A comment in, commands and typed mistakes out."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from app.domain.text import Message, message
from app.gate import commands
from app.gate.commands import COMMANDS, Command
from app.gate.markdown import spoken_lines

MAX_COMMENT_CHARACTERS = 65_536
MAX_COMMANDS = 50
_CANCEL = ("cancel", "取消")
_SPELLINGS: dict[str, tuple[Command, bool]] = {
    **{name: (command, False) for command in COMMANDS for name in (command.name, *command.aliases)},
    **{name: (command, True) for command in COMMANDS for name in command.cancels or ()},
}
_BARE = {command.name for command in COMMANDS if command.bare}
_COMMAND = re.compile(rf"^[/／](?:{'|'.join(_SPELLINGS)})(?!\S)", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Invocation:
    command: Command
    arguments: tuple[str, ...] = ()
    cancel: bool = False

    def __str__(self) -> str:
        return " ".join((f"/{self.command.name}", *["cancel"] * self.cancel, *self.arguments))


@lru_cache(maxsize=8192)
def parse(body: str, pipeline_words: frozenset[str] = frozenset()) -> tuple[Invocation | Message, ...]:
    """`pipeline_words` are the pipelines' names and aliases, each of which means `/compile <word>`."""
    if len(body) > MAX_COMMENT_CHARACTERS:
        return (message("reply.too_long", limit=MAX_COMMENT_CHARACTERS),) if _COMMAND.search(body) else ()
    found: list[Invocation | Message] = []
    for line in spoken_lines(body, lambda text: text.startswith("/") or _is_bare(text, pipeline_words)):
        words = line.text.split()
        # People also write several on one line: /lgtm /approve
        groups = [[word] for word in words] if all(word.startswith("/") for word in words) else [words]
        for result in filter(None, (_interpret(group, pipeline_words) for group in groups)):
            found.append(message("reply.swallowed", text=line.text[:80]) if line.swallowed else result)
            if len(found) > MAX_COMMANDS:
                return (message("reply.too_many", limit=MAX_COMMANDS),)
    return tuple(found)


def shortened(body: str) -> str:
    """For storing. One that is too long stays so, and keeps a command from its end, which is owed a reply."""
    if len(body) <= MAX_COMMENT_CHARACTERS:
        return body
    command = _COMMAND.search(body)
    return f"{body[:MAX_COMMENT_CHARACTERS]}\n{command[0] if command else ''}"


def start_command(pipeline: str) -> str:
    """What to type, to start a pipeline by its name."""
    taken = pipeline in _SPELLINGS and pipeline != commands.COMPILE.name
    return f"/{commands.COMPILE.name} {pipeline}" if taken else f"/{pipeline}"


def _is_bare(text: str, pipeline_words: frozenset[str]) -> bool:
    """Only a whole line, so that prose never starts a build."""
    first, *rest = text.lower().split()
    if not rest:
        return first in _BARE or first in pipeline_words
    return first == commands.RETRY.name and len(rest) == 1


def _interpret(words: list[str], pipeline_words: frozenset[str]) -> Invocation | Message | None:
    name, arguments = words[0].removeprefix("/").lower(), words[1:]
    if arguments and (longer := f"{name} {arguments[0].lower()}") in _SPELLINGS:
        name, arguments = longer, arguments[1:]
    # A pipeline may share its name with a command, which then needs its slash.
    bare = not words[0].startswith("/") and name not in _BARE
    starts_anyway = name in commands.COMPILE.aliases and not arguments
    if name in pipeline_words and (bare or starts_anyway or name not in _SPELLINGS):
        return Invocation(commands.COMPILE, (name,))
    if name not in _SPELLINGS:
        return _near_miss(name, pipeline_words)
    return _with_arguments(name, arguments)


def _with_arguments(name: str, arguments: list[str]) -> Invocation | Message:
    command, cancel = _SPELLINGS[name]
    if command.cancels is not None and arguments:
        if arguments[0].lower() in _CANCEL:
            return Invocation(command, tuple(arguments[1:]), cancel=True)
        # A misspelt "cancel" must not cast the very vote that it was meant to withdraw.
        if not command.usage and get_close_matches(arguments[0].lower(), (*_CANCEL, "remove"), cutoff=0.65):
            return message("reply.near_miss", text=f"/{name} {arguments[0]}", meant=f"/{command.name} cancel")
    # In "/approve /hold until Monday", running only the first would merge.
    others = (word for word in arguments if word.startswith("/") and word[1:].lower() in _SPELLINGS)
    if not command.usage and not cancel and (other := next(others, None)):
        return message("reply.one_a_line", first=f"/{name}", second=other)
    if command.usage.startswith("<") and len(arguments) < command.usage.count("<"):
        return message("reply.usage", usage=f"/{name} {command.usage}")
    return Invocation(command, tuple(arguments), cancel)


def _near_miss(name: str, pipeline_words: frozenset[str]) -> Message | None:
    """A path, or another robot's command, gets no answer."""
    # Chinese is written with no space after a word.
    name = re.sub(r"(?<=[a-z])[,:;!?]?[^\x00-\x7f][^/]*$", "", name)
    if name in _SPELLINGS:
        return message("reply.needs_space", command=f"/{name}")
    if "/" in name or not 4 <= len(name) <= 50:
        return None
    close = get_close_matches(name, [*_SPELLINGS, *pipeline_words], n=1, cutoff=0.75)
    return message("reply.near_miss", text=f"/{name}", meant=f"/{close[0]}") if close else None
