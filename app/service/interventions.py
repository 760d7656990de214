"""What people can do from the dashboard. Each is audited in the transaction that does it."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime

from app.domain.errors import MenshenError
from app.domain.event import Event, EventKind
from app.domain.facts import CiFacts, Facts
from app.domain.jobs import JobKind
from app.domain.pull import Access, PullRequest, PullState, RepositoryRef
from app.domain.review import Review
from app.domain.text import message
from app.domain.verdict import AuditRecord
from app.gate import commands
from app.gate.requests import SUMMARY, can_block
from app.gate.roles import Roles
from app.service.access_sessions import Viewer
from app.service.ingest import ingest
from app.service.rulebook import Rulebook
from app.service.rules import Rules
from app.service.runtime import Runtime
from app.store import audit, jobs, operations, reviews
from app.store.deliveries import Arrival

REPLAY, RETRY = "replay", "retry_job"
RULES_PATIENCE_SECONDS = 5


class Refusal(MenshenError):
    """`key` names the explanation in the page catalogue."""

    def __init__(self, status: int, key: str) -> None:
        super().__init__(key)
        self.status, self.key = status, key


def dismiss(runtime: Runtime, rulebook: Rulebook, viewer: Viewer, pull: PullRequest, finding_id: str) -> None:
    """Under the rule of `/review dismiss`, in which an admin counts as an admin of the repository."""
    with runtime.database.read() as connection:
        stored, done = reviews.load(connection, pull.ref), reviews.dismissed(connection, pull.ref)
    finding = (
        next((item for item in stored.review.findings if item.id == finding_id), None) if stored else None
    )
    if stored is None or (finding is None and finding_id != SUMMARY):
        raise Refusal(404, "no_finding")
    if pull.state is not PullState.OPEN:
        raise Refusal(409, "pull_ended")
    if not viewer.admin and viewer.forge != pull.ref.repository.forge:
        raise Refusal(403, "not_stakeholder")
    edition = rulebook.read(pull.ref.repository, pull.target, RULES_PATIENCE_SECONDS, pull.target_head)
    if edition is None:
        raise Refusal(503, "rules_loading")
    roles = _roles(runtime, viewer, pull, stored.review, edition.rules)
    if not roles.permits(commands.DISMISS.who, viewer.name):
        raise Refusal(403, "not_stakeholder")
    if finding and can_block(finding, edition.rules.policy) and not roles.is_maintainer(viewer.name):
        raise Refusal(403, "blocking_finding")
    if finding_id not in done:
        said = message("audit.dismissed", id=finding_id)
        with runtime.database.write() as connection:
            reviews.dismiss(connection, pull.ref, finding_id, viewer.name, datetime.now(UTC))
            audit.add(
                connection, pull.ref, AuditRecord(viewer.name, commands.DISMISS.name, pull.head, (said,))
            )


def replay(runtime: Runtime, viewer: Viewer, number: int) -> None:
    """Looks afresh at what the delivery was about. Its old head and comment are not told as news again."""
    with runtime.database.write() as connection:
        if (delivery := operations.delivery(connection, number)) is None:
            raise Refusal(404, "not_found")
        event = replace(delivery.event, id=f"replay-{number}-{secrets.token_hex(4)}")
        if event.number is not None:
            event = Event(event.id, EventKind.PULL, event.repository, number=event.number)
        arrival = Arrival(delivery.forge, event, datetime.now(UTC))
        if runtime.mode_of(arrival.repository) is None:
            raise Refusal(409, "not_served")
        ingest(connection, [arrival])
        record = AuditRecord(viewer.name, REPLAY, "", (message("audit.replayed", number=number),))
        audit.add(connection, arrival.pull or arrival.repository, record)


def retry(runtime: Runtime, viewer: Viewer, kind: JobKind, key: str) -> None:
    with runtime.database.write() as connection:
        if not jobs.has_failed(connection, kind, key):
            raise Refusal(409, "not_failed")
        jobs.wake(connection, kind, key)
        audit.add(
            connection,
            None,
            AuditRecord(viewer.name, RETRY, "", (message("audit.typed", text=f"{kind} {key}"),)),
        )


def _roles(runtime: Runtime, viewer: Viewer, pull: PullRequest, review: Review, rules: Rules) -> Roles:
    ref: RepositoryRef = pull.ref.repository
    modules = rules.ownership.modules(file.path for file in review.files)
    if viewer.admin:
        access, teams = Access.ADMIN, set()
    else:
        access = runtime.directory.access(ref, viewer.name, fresh=True)
        teams = {team for module in modules for team in module.reviewers.teams | module.committers.teams}
    facts = Facts(
        pull,
        CiFacts(pull.updated_at),
        modules,
        access={viewer.name: access},
        teams={team: runtime.directory.team(ref.forge, team, fresh=True) for team in teams},
        keepers=rules.ownership.keepers,
        owners_must_be_members=not rules.ownership.community_source,
    )
    return Roles(facts)
