"""What every start of the service does first."""

from datetime import UTC, datetime, timedelta

from app.domain.jobs import JobKind
from app.git.repository import require_git
from app.service.runtime import Runtime
from app.store import jobs, repositories
from app.store.migrate import migrate


def prepare(runtime: Runtime) -> None:
    """Calls no forge, so that the service starts while one is down."""
    require_git()
    migrate(runtime.database)
    with runtime.database.write() as connection:
        for name in runtime.settings.forges:
            repositories.save_forge(connection, name, datetime.now(UTC))
            jobs.wake(connection, JobKind.DISCOVER, name)
        jobs.wake(connection, JobKind.PRUNE, "all", datetime.now(UTC) + timedelta(hours=1))
        # New settings or a new release may well be the cure.
        jobs.retry_set_aside(connection, "")
        repositories.retry_installs(connection)
