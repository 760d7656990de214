"""The operator's views: is the bot healthy, and what has it been told?"""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from fastapi import Path, Query

from app.config.settings import Settings
from app.domain.event import EventKind
from app.review import secrets
from app.service import access_sessions, interventions, logs
from app.service.interventions import Refusal
from app.store import operations, timeline
from app.store.operations import Failure, Pause, Queue, StoredDelivery, Worker
from app.web.dashboard.views.common import (
    AuditEntry,
    Page,
    PageNumber,
    RepositoryFilter,
    audit_entry,
    page_of,
)
from app.web.dashboard.visit import AdminVisiting, Visit

FAILURES, ACTIONS, DELIVERIES = 50, 15, 40
MAX_PAYLOAD_CHARACTERS = 200_000
DeliveryNumber = Annotated[int, Path(ge=1, lt=2**63)]
_ADMIN_ACTIONS = (
    "pause",
    "resume",
    interventions.REPLAY,
    interventions.RETRY,
    access_sessions.SIGN_IN,
    access_sessions.TOKEN_MADE,
    access_sessions.TOKEN_REVOKED,
)
_SECRET_FIELD = re.compile(
    r"secret|passw|token|authorization|credential|private_key|^sign(ature)?$", re.IGNORECASE
)


@dataclass(frozen=True)
class Allowance:
    seconds: int
    limit: int
    remaining: int


@dataclass(frozen=True)
class ForgeBudget:
    forge: str
    url: str
    allowances: list[Allowance]
    # Set while the forge has asked us to wait.
    paused_until: datetime | None


@dataclass(frozen=True)
class SetUpProblem:
    repository: str
    problem: str


@dataclass(frozen=True)
class Operations:
    queues: list[Queue]
    workers: list[Worker]
    budgets: list[ForgeBudget]
    failure_count: int
    failures: list[Failure]
    problems: list[SetUpProblem]
    pauses: list[Pause]
    actions: list[AuditEntry]


def health(visit: AdminVisiting) -> Operations:
    """For admins: queues, workers, each forge's budget, failed work, pauses and what admins did lately."""
    budgets = [_budget(visit, name) for name in visit.runtime.settings.forges]
    problems = [
        SetUpProblem(item.key, logs.mask_secrets(visit.runtime.settings, item.problem))
        for item in visit.served
        if item.problem
    ]
    with visit.runtime.database.read() as connection:
        return Operations(
            queues=operations.queues(connection, visit.now),
            workers=operations.workers(connection, visit.now),
            budgets=budgets,
            failure_count=operations.count_failures(connection),
            failures=operations.failures(connection, FAILURES),
            problems=problems,
            pauses=operations.pauses(connection),
            actions=[
                audit_entry(visit, entry)
                for entry in timeline.of_actions(connection, _ADMIN_ACTIONS, ACTIONS)
            ],
        )


def _budget(visit: Visit, forge: str) -> ForgeBudget:
    usage = visit.runtime.budget_of(forge).usage()
    allowances = [
        Allowance(w.seconds, w.limit, max(0, w.limit - sum(w.used.values()))) for w in usage.windows
    ]
    return ForgeBudget(forge, visit.runtime.settings.forges[forge].url, allowances, usage.paused_until)


@dataclass(frozen=True)
class Delivery:
    id: int
    forge: str
    # The forge's own id for it.
    delivery_id: str
    kind: EventKind
    repository: str
    number: int | None
    sender: str
    received_at: datetime
    outcome: str


@dataclass(frozen=True)
class DeliveryDetail:
    """`payload` is JSON with its secrets masked, cut if very long. What we raised ourselves has none."""

    delivery: Delivery
    payload: str | None


def delivery_list(
    visit: AdminVisiting,
    repository: RepositoryFilter = "",
    outcome: Annotated[str, Query(max_length=30, description="Such as `waiting` or `processed`.")] = "",
    page: PageNumber = 1,
) -> Page[Delivery]:
    """For admins: webhooks and what the sweep found, the newest first."""
    key = visit.key_of(repository)
    with visit.runtime.database.read() as connection:
        found = operations.recent_deliveries(
            connection, key, outcome, DELIVERIES + 1, (page - 1) * DELIVERIES
        )
    return page_of(found, page, DELIVERIES).map(_delivery)


def delivery_detail(visit: AdminVisiting, number: DeliveryNumber) -> DeliveryDetail:
    """For admins: one delivery, with its payload."""
    with visit.runtime.database.read() as connection:
        stored, body = operations.delivery(connection, number), operations.delivery_body(connection, number)
    if stored is None:
        raise Refusal(404, "not_found")
    if not body:
        return DeliveryDetail(_delivery(stored), None)
    text = json.dumps(_masked(visit.runtime.settings, json.loads(body)), ensure_ascii=False, indent=2)
    return DeliveryDetail(_delivery(stored), text[:MAX_PAYLOAD_CHARACTERS])


def _delivery(stored: StoredDelivery) -> Delivery:
    event = stored.event
    about = (event.id, event.kind, event.repository, event.number, event.sender)
    return Delivery(stored.id, stored.forge, *about, stored.received_at, stored.outcome)


def _masked(settings: Settings, value: Any) -> Any:
    """Before it is written as JSON, whose escapes would disguise a secret that has a quotation mark."""
    match value:
        case dict():
            return {
                key: secrets.MASK if item and _SECRET_FIELD.search(key) else _masked(settings, item)
                for key, item in value.items()
            }
        case list():
            return [_masked(settings, item) for item in value]
        case str():
            return secrets.mask_secrets(logs.mask_secrets(settings, value))
    return value
