"""Doing on the forge what the gate decided to do once: replies, reactions, labels that people asked for."""

from contextlib import suppress

import structlog

from app.config.policy import Policy
from app.domain.pull import PullRequest
from app.domain.text import Message, message
from app.domain.verdict import Action, Notice, Order
from app.forges.errors import Rejected
from app.forges.forge import Forge
from app.gate.commands import COMMANDS
from app.render.templates import render_comment
from app.service.comments import put_comment
from app.service.runtime import Runtime
from app.store import posts

log = structlog.get_logger()


def run_errands(runtime: Runtime, pull: PullRequest, policy: Policy) -> None:
    with runtime.database.read() as connection:
        errands = posts.open_errands(connection, pull.ref)
    for errand in errands:
        notice = (
            errand
            if isinstance(errand, Notice)
            else _carry_out(runtime.forge_of(pull.ref.repository), pull, errand)
        )
        if notice:
            body = render_comment(
                "notice", policy.language, runtime.settings.templates_dir, notice=notice, commands=COMMANDS
            )
            # A locked conversation, or a text that the forge will never take, must not hold up the rest.
            try:
                put_comment(runtime, pull.ref, notice.key, body)
            except Rejected as error:
                log.warning("the forge refused a reply", error=str(error))
        with runtime.database.write() as connection:
            posts.finish_errand(connection, pull.ref, errand)


def _carry_out(forge: Forge, pull: PullRequest, order: Order) -> Notice | None:
    """Each of these is harmless to repeat. Returns the reply, if it needs one."""
    try:
        complaint = _send(forge, pull, order)
    except Rejected as error:
        complaint = message("reply.forge_refused", reason=error.reason)
    to = (order.actor,) if order.actor else ()
    return Notice(f"{order.action}-{order.cause}", to, (complaint,)) if complaint else None


def _send(forge: Forge, pull: PullRequest, order: Order) -> Message | None:
    ref, subjects = pull.ref, order.subjects
    match order.action:
        case Action.ACKNOWLEDGE if forge.capabilities.reactions:
            with suppress(Rejected):
                forge.acknowledge(ref, order.cause)
        case Action.ADD_KNOWN_LABELS if unknown := set(subjects) - forge.labels(ref.repository.name):
            return message("reply.unknown_label", labels=tuple(sorted(unknown)))
        case Action.ADD_LABELS | Action.ADD_KNOWN_LABELS:
            forge.add_labels(ref, subjects)
        case Action.REMOVE_LABELS:
            forge.remove_labels(ref, subjects)
        case Action.ASSIGN | Action.UNASSIGN:
            forge.assign(ref, subjects, remove=order.action is Action.UNASSIGN)
        case Action.REQUEST_REVIEWS | Action.WITHDRAW_REQUESTS:
            forge.request_reviews(ref, subjects, remove=order.action is Action.WITHDRAW_REQUESTS)
        case Action.SET_MILESTONE:
            forge.set_milestone(ref, subjects[0])
        case Action.CLOSE_ISSUES:
            # Our token reaches further than the author's rights, so only this repository's issues are closed.
            for issue in forge.linked_issues(pull):
                if issue.open and issue.repository.lower() == ref.repository.name.lower():
                    forge.close_issue(issue)
    return None
