"""The switch that stops merging: everywhere, in a repository, or into one of its branches."""

from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, delete, select

from app.domain.pull import RepositoryRef
from app.domain.text import message
from app.domain.verdict import AuditRecord
from app.store import audit, pulls
from app.store.tables import pauses
from app.store.tables import pulls as pulls_table
from app.store.upsert import upsert

EVERY = ""


def reason_for(connection: Connection, repository: RepositoryRef, branch: str) -> str | None:
    found = select(pauses.c.reason).where(
        pauses.c.repository.in_((repository.key, EVERY)), pauses.c.branch.in_((branch, EVERY))
    )
    reason: str | None = connection.scalar(found.order_by(pauses.c.paused_at))
    return reason


def pause(
    connection: Connection, repository: RepositoryRef | None, branch: str, actor: str, reason: str
) -> None:
    place = {"repository": repository.key if repository else EVERY, "branch": branch}
    upsert(connection, pauses, place | {"reason": reason, "paused_by": actor, "paused_at": datetime.now(UTC)})
    _announce(
        connection,
        repository,
        branch,
        AuditRecord(actor, "pause", "", (message("audit.paused", branch=branch or "*", reason=reason),)),
    )


def resume(connection: Connection, repository: RepositoryRef | None, branch: str, actor: str) -> bool:
    """False if there was no such pause."""
    key = repository.key if repository else EVERY
    if not connection.execute(
        delete(pauses).where(pauses.c.repository == key, pauses.c.branch == branch)
    ).rowcount:
        return False
    _announce(
        connection,
        repository,
        branch,
        AuditRecord(actor, "resume", "", (message("audit.resumed", branch=branch or "*"),)),
    )
    return True


def covering(repository: RepositoryRef | None, branch: str) -> list[ColumnElement[bool]]:
    """Selects the pull requests that a pause holds up."""
    conditions = [pulls_table.c.repository == repository.key] if repository else []
    return [*conditions, pulls_table.c.target == branch] if branch else conditions


def _announce(
    connection: Connection, repository: RepositoryRef | None, branch: str, record: AuditRecord
) -> None:
    audit.add(connection, repository, record)
    pulls.wake_active(connection, *covering(repository, branch))
