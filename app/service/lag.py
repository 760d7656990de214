"""Waiting for an API that trails its webhooks, so that nothing is decided on what it showed before."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from app.domain.errors import Postponed
from app.domain.event import EventKind
from app.domain.facts import Remark
from app.domain.memory import Memory
from app.forges.forge import Forge
from app.store.deliveries import Pending

# No wait lasts longer than so many times the forge's usual lag.
PATIENCE = 5


def await_changes(forge: Forge, pending: Sequence[Pending]) -> None:
    """Nothing in an answer shows whether it has a new label or title yet. A burst also costs one look."""
    changes = [item.received_at for item in pending if item.event.kind is EventKind.PULL]
    if changes and _lag(forge):
        shown_at = min(max(changes) + _lag(forge), min(changes) + _lag(forge) * PATIENCE)
        _postpone(shown_at - datetime.now(UTC))


def await_listing(forge: Forge, remarks: Iterable[Remark], now: datetime) -> None:
    """A comment that is too young to be listed has not been deleted. Its time is rounded down."""
    unlisted = [item.comment.created_at for item in remarks if item.missing and not item.deleted]
    if unlisted and _lag(forge):
        _postpone(min(max(unlisted) + _lag(forge) + timedelta(seconds=1) - now, _lag(forge)))


def await_merge(forge: Forge, memory: Memory) -> None:
    """For a pull request that is still shown as open."""
    if merge_is_unconfirmed(forge, memory):
        _postpone(_lag(forge))


def merge_is_unconfirmed(forge: Forge, memory: Memory) -> bool:
    asked_at = memory.merge_asked_at
    return asked_at is not None and datetime.now(UTC) < asked_at + _lag(forge) * PATIENCE


def _lag(forge: Forge) -> timedelta:
    return timedelta(seconds=forge.capabilities.lag_seconds)


def _postpone(wait: timedelta) -> None:
    if wait > timedelta():
        raise Postponed("the forge's API has not caught up yet", wait.total_seconds())
