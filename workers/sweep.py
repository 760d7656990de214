"""Finding what no webhook told us: the pull requests of one repository that have changed."""

from datetime import UTC, datetime, timedelta

from app.domain.event import Event, EventKind
from app.domain.jobs import JobKind
from app.domain.memory import Memory, Sighting
from app.domain.pull import PullRequest, RepositoryRef
from app.service.ingest import ingest
from app.service.runtime import Runtime
from app.store import jobs, pulls, repositories
from app.store.deliveries import Arrival

# Lists can lag, and forges count in whole seconds.
OVERLAP = timedelta(seconds=60)
SAME_SECOND = timedelta(seconds=2)


def run(runtime: Runtime, key: str) -> None:
    ref = RepositoryRef.from_key(key)
    if runtime.mode_of(ref) is None:
        return
    forge, started_at = runtime.forge_of(ref), datetime.now(UTC)
    next_at = started_at + runtime.sweep_interval(ref.forge)
    with runtime.database.write() as connection:
        jobs.wake(connection, JobKind.SWEEP, key, next_at)
    repository = runtime.repository(ref)
    changed = forge.pulls(
        ref.name, repository.swept_at and repository.swept_at + forge.clock_offset - OVERLAP
    )
    now, offset = datetime.now(UTC), forge.clock_offset
    cut_off = (repository.since + offset).replace(microsecond=0)
    with runtime.database.write() as connection:
        # Knowing an old pull request's head is what lets the first vote on it be proved.
        old = (pull for pull in changed if pull.updated_at < cut_off)
        pulls.save_first_sightings(
            connection, ((p, Memory(Sighting(p.head, p.target, now + offset))) for p in old)
        )
        news = (pull for pull in changed if pull.updated_at >= cut_off)
        ingest(connection, [Arrival(ref.forge, _event(pull, started_at + offset), now) for pull in news])
        repositories.change(connection, ref, swept_at=started_at)
        jobs.wake(connection, JobKind.BRANCHES, key)  # a push's webhook can be lost too


def _event(pull: PullRequest, listed_at: datetime) -> Event:
    """Its id repeats until the pull request changes, and a repeat is dropped like a repeated webhook."""
    # More may yet happen within the same second, so a change that young is reported once more.
    young = "+" if pull.updated_at > listed_at - SAME_SECOND else ""
    return Event(
        id=f"sweep:{pull.ref}:{pull.updated_at.timestamp():.0f}{young}:{pull.head[:12]}",
        kind=EventKind.SWEEP,
        repository=pull.ref.repository.name,
        number=pull.ref.number,
        head=pull.head,
        target=pull.target,
    )
