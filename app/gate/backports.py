"""/cherry-pick, as orders. It is the one command that also works after the merge."""

import re

from app.domain.text import message
from app.domain.verdict import Action
from app.gate.commands import CHERRY_PICK
from app.gate.conversation import Conversation

MAX_BRANCHES, MAX_NAME = 30, 200


def take_backport_requests(conversation: Conversation) -> None:
    for said in conversation.new(CHERRY_PICK):
        # Git allows a comma or a backtick in a name, but here they are nearly always punctuation.
        branches = tuple(dict.fromkeys(re.findall(r"[^\s,、;`。]+", " ".join(said.arguments))))
        if len(branches) > MAX_BRANCHES or any(len(name) > MAX_NAME for name in branches):
            conversation.reply(said, message("backport.too_many", limit=MAX_BRANCHES, length=MAX_NAME))
        elif not branches and not said.cancel:
            conversation.reply(said, message("reply.usage", usage=CHERRY_PICK.spellings[0]))
        else:
            conversation.order(said, Action.CANCEL_BACKPORT if said.cancel else Action.BACKPORT, *branches)
