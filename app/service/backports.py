"""What the rest of the service needs of backports: taking requests, and knowing one when it sees it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from sqlalchemy import Connection

from app.config.policy import Policy
from app.domain.backport import Backport, BackportState, Likeness
from app.domain.change import Commit
from app.domain.facts import CiFacts, Facts, Remark
from app.domain.jobs import JobKind
from app.domain.pull import Issue, PullRef, PullRequest, PullState
from app.domain.text import Message, message
from app.domain.verdict import Action, Notice, Order
from app.gate.backports import take_backport_requests
from app.gate.commands import CHERRY_PICK
from app.gate.conversation import Conversation, commands_in
from app.gate.roles import Roles
from app.git.merging import drifted_paths
from app.service.runtime import Runtime
from app.store import backports, jobs

# For one original, closed ones and mistyped branches included.
MAX_BACKPORTS = 100
# A review asks each time that it is published.
_drifted_paths = lru_cache(maxsize=64)(drifted_paths)


def take_orders(
    connection: Connection, ref: PullRef, items: Iterable[Notice | Order]
) -> Iterator[Notice | Order]:
    """Stores the orders about backports, and gives their replies in their place."""
    for item in items:
        if isinstance(item, Notice) or item.action not in (Action.BACKPORT, Action.CANCEL_BACKPORT):
            yield item
            continue
        known = backports.of_original(connection, ref)
        take = _ask if item.action is Action.BACKPORT else _cancel
        if said := take(connection, ref, item, known):
            yield Notice(f"{item.action}-{item.cause}", (item.actor,), (said,))
        else:
            yield Order(Action.ACKNOWLEDGE, item.cause, item.actor)


def _ask(connection: Connection, ref: PullRef, order: Order, known: list[Backport]) -> Message | None:
    in_hand = {item.target for item in known if item.state.in_hand}
    wanted = [target for target in order.subjects if target not in in_hand]
    kept = [item for item in known if item.branch or item.target not in wanted]
    if len(kept) + len(wanted) > MAX_BACKPORTS:
        return message("backport.enough", limit=MAX_BACKPORTS)
    backports.withdraw(connection, ref, wanted)
    backports.add(connection, ref, wanted, order.actor)
    repeated = tuple(target for target in order.subjects if target in in_hand)
    return message("backport.repeated", targets=repeated) if repeated else None


def _cancel(connection: Connection, ref: PullRef, order: Order, known: list[Backport]) -> Message | None:
    withdrawn = backports.withdraw(connection, ref, order.subjects or [item.target for item in known])
    return None if withdrawn and withdrawn >= set(order.subjects) else message("backport.not_waiting")


def hear_after_merge(
    runtime: Runtime, pull: PullRequest, remarks: tuple[Remark, ...], policy: Policy
) -> Conversation | None:
    """The new requests for backports on a merged pull request, under the same rules as on an open one."""
    asking = tuple(remark for remark in remarks if CHERRY_PICK in commands_in(remark, policy))
    askers = {remark.comment.author for remark in asking if not remark.handled}
    if pull.state is not PullState.MERGED or not askers:
        return None
    access = {
        login: runtime.directory.access(pull.ref.repository, login, fresh=True)
        for login in askers - {pull.author}
    }
    facts = Facts(pull, CiFacts(pull.created_at), {}, asking, access)
    conversation = Conversation(facts, policy, Roles(facts))
    take_backport_requests(conversation)
    return conversation


def with_true_author(runtime: Runtime, pull: PullRequest) -> PullRequest:
    """We open a backport on behalf of the original's author, who is its author in every rule."""
    if pull.author != runtime.forge_of(pull.ref.repository).own_login():
        return pull
    with runtime.database.read() as connection:
        # In this order, so that one which gets its number in between is in either answer.
        unnumbered = backports.being_opened(connection, pull.ref.repository)
        item = backports.of_pull(connection, pull.ref)
    if item is None and (item := next((i for i in unnumbered if _is_for(runtime, i, pull)), None)):
        with runtime.database.write() as connection:
            note_opened(connection, item, pull)
            jobs.wake(connection, JobKind.BACKPORT, item.original.key)
    return replace(pull, author=item.origin.author) if item and item.origin else pull


def _is_for(runtime: Runtime, item: Backport, pull: PullRequest) -> bool:
    """A pull request's webhook can come before the answer to the call that opened it."""
    if (item.commits[-1], item.target) == (pull.head, pull.target):
        return True
    repository = pull.ref.repository
    found = runtime.forge_of(repository).find_pull(repository.name, item.branch or "", item.target)
    return found is not None and found.ref == pull.ref


def note_opened(connection: Connection, item: Backport, pull: PullRequest) -> None:
    backports.change(connection, item, state=BackportState(pull.state), number=pull.ref.number)
    jobs.wake(connection, JobKind.RECONCILE, pull.ref.key)


def commits_to_judge(item: Backport | None, commits: Iterable[Commit]) -> tuple[Commit, ...]:
    """The original's commits stand in for those that we made. Anybody else's are judged as they are."""
    if item is None or item.origin is None:
        return tuple(commits)
    return (*item.origin.landing.commits, *(commit for commit in commits if commit.sha not in item.commits))


def inherited_issues(item: Backport | None) -> tuple[Issue, ...]:
    return item.origin.issues if item and item.origin else ()


def likeness_of(runtime: Runtime, pull: PullRequest, base: str) -> Likeness | None:
    """None unless it is a backport, and the original's change can still be had."""
    with runtime.database.read() as connection:
        item = backports.of_pull(connection, pull.ref)
    if item is None or item.origin is None:
        return None
    landing, mirror = item.origin.landing, runtime.mirror_of(pull.ref.repository)
    if not mirror.recover(item.original.number, landing.after):
        return None
    differing = _drifted_paths(mirror.repository, (landing.before, landing.after), (base, pull.head))
    return Likeness(item.original.number, differing)
