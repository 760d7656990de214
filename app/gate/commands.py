"""The one table of commands. The parser, /help and the command guide are all made from it."""

from dataclasses import dataclass
from enum import StrEnum


class Who(StrEnum):
    ANYONE = "anyone"
    PARTICIPANT = "participant"  # the author, an owner of a touched module, or a member
    STAKEHOLDER = "stakeholder"  # the author, an owner of a touched module, or someone who can push
    AUTHOR_OR_PUSHER = "author_or_pusher"
    MAINTAINER = "maintainer"  # a committer of a touched module or someone who can push, but not the author
    ADMIN = "admin"
    # Decided by the command itself, from the ownership files or the pipeline.
    REVIEWER = "reviewer"
    COMMITTER = "committer"
    KEEPER = "keeper"
    STARTER = "starter"


@dataclass(frozen=True)
class Command:
    """Its description is `commands.<name>` in the catalogue."""

    name: str
    who: Who
    usage: str = ""
    aliases: tuple[str, ...] = ()
    # Takes `cancel`, which these other spellings also mean.
    cancels: tuple[str, ...] | None = None
    # Works with no slash, as the whole of a line.
    bare: bool = False

    @property
    def spellings(self) -> list[str]:
        """As the guide shows them."""
        undo = [f"{self.name} cancel"] if self.cancels is not None and not self.usage.startswith("<") else []
        others = (*self.aliases, *undo, *(self.cancels or ()))
        return [
            f"/{self.name} {self.usage}".strip(),
            *[self.name] * self.bare,
            *(f"/{name}" for name in others),
        ]


LGTM = Command("lgtm", Who.REVIEWER, cancels=("remove-lgtm",))
APPROVE = Command("approve", Who.COMMITTER, cancels=("remove-approve",))
HOLD = Command("hold", Who.STAKEHOLDER, "[reason]", cancels=("unhold", "remove-hold"))
MERGE = Command("merge", Who.KEEPER, cancels=())
COMPILE = Command("compile", Who.STARTER, "[pipeline]", aliases=("test",), bare=True)
RETRY = Command("retry", Who.STARTER, "[job]", aliases=("retest",), bare=True)
STOP = Command("stop", Who.STARTER, "[pipeline]", bare=True)
OVERRIDE = Command("override", Who.ADMIN, "<pipeline> <reason>")
REVIEW = Command("review", Who.ANYONE, aliases=("ai review",))
DISMISS = Command("review dismiss", Who.STAKEHOLDER, "<id>")
CHECK_PR = Command("check-pr", Who.ANYONE)
CHECK_CLA = Command("check-cla", Who.ANYONE)
CHECK_ISSUE = Command("check-issue", Who.ANYONE)
WAIVE_ISSUE = Command("remove-needs-issue", Who.MAINTAINER)
SQUASH = Command("squash", Who.MAINTAINER, cancels=())
REBASE = Command("rebase", Who.MAINTAINER, cancels=())
KIND = Command("kind", Who.PARTICIPANT, "<name>", cancels=("remove-kind",))
PRIORITY = Command("priority", Who.PARTICIPANT, "<name>", cancels=("remove-priority",))
SIG = Command("sig", Who.PARTICIPANT, "<name>", cancels=("remove-sig",))
LABEL = Command("label", Who.PARTICIPANT, "<name>…", ("label add",), ("remove-label", "label remove"))
ASSIGN = Command("assign", Who.PARTICIPANT, "[login…]", cancels=("unassign",))
CC = Command("cc", Who.PARTICIPANT, "[login…]", cancels=("uncc",))
CHERRY_PICK = Command("cherry-pick", Who.AUTHOR_OR_PUSHER, "<branch>…", ("sync", "backport"), cancels=())
HELP = Command("help", Who.ANYONE)

COMMANDS = tuple(value for value in tuple(globals().values()) if isinstance(value, Command))
