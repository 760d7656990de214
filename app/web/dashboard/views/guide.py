"""The command guide."""

from dataclasses import dataclass

from app.domain.text import Message
from app.gate.commands import COMMANDS
from app.web.dashboard.views.common import Reason, reason
from app.web.dashboard.visit import Visiting


@dataclass(frozen=True)
class CommandHelp:
    name: str
    spellings: list[str]
    who: Reason
    effect: Reason


def command_guide(visit: Visiting) -> list[CommandHelp]:
    """The commands that can be typed in a comment."""
    return [
        CommandHelp(
            command.name,
            command.spellings,
            reason(visit, Message(f"commands.who_{command.who}")),
            reason(visit, Message(f"commands.{command.name}")),
        )
        for command in COMMANDS
    ]
