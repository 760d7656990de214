"""People who have said "not yet": holds, and requests for changes."""

from app.domain.facts import Facts, Remark
from app.domain.pull import Access, Stance
from app.domain.text import message
from app.domain.verdict import Awaited, Blocker
from app.gate.commands import APPROVE, HOLD, LGTM
from app.gate.conversation import Conversation, Said
from app.gate.roles import Roles
from app.gate.votes import standing


def holds(roles: Roles, conversation: Conversation) -> dict[str, Blocker]:
    """By login. Deleting a /hold does not lift it, since others can delete it too."""
    held: dict[str, Said] = {}
    for said in conversation.all(HOLD):
        if not said.cancel:
            held[said.author] = said
        elif not held:
            conversation.reply(said, message("reply.no_hold"))
        elif roles.is_maintainer(said.author):
            held.clear()
        else:
            held.pop(said.author, None)
            if held:
                conversation.reply(said, message("reply.hold_remains", holders=tuple(held)))
    return {
        who: Blocker(
            Awaited.AUTHOR,
            message("blocker.hold_because", who=who, reason=" ".join(said.arguments)[:200])
            if said.arguments
            else message("blocker.hold", who=who),
        )
        for who, said in held.items()
    }


def requests_for_changes(facts: Facts, roles: Roles, conversation: Conversation) -> dict[str, Blocker]:
    """By login. One outlives pushes, and ends when it is dismissed or the same person votes or approves."""
    order = {remark.comment.id: position for position, remark in enumerate(facts.remarks)}
    latest: dict[str, Remark] = {
        remark.comment.author: remark
        for remark in facts.remarks
        if remark.comment.stance in (Stance.APPROVED, Stance.CHANGES_REQUESTED)
        and not (remark.missing or remark.deleted or remark.comment.by_bot)
    }
    votes = {vote.author: vote for vote in standing(conversation, LGTM, APPROVE)}
    blockers = {}
    for login, remark in latest.items():
        vote = votes.get(login)
        withdrawn = vote is not None and order[vote.remark.comment.id] > order[remark.comment.id]
        matters = roles.objects_as_owner(login) or roles.access(login) is Access.UNKNOWN
        if remark.comment.stance is Stance.CHANGES_REQUESTED and matters and not withdrawn:
            blockers[login] = Blocker(Awaited.AUTHOR, message("blocker.changes_requested", who=login))
    return blockers
