"""One call budget for each token, shared by all workers.

Every call is logged, so the limits hold for any window, wherever the forge begins its own.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from app.domain.jobs import Urgency
from app.store.database import Database
from app.store.tables import budgets, calls
from app.store.upsert import insert_new

# A job begins only while less than this part of a limit is used, by anyone.
TO_BEGIN = {Urgency.COMMAND: 0.9, Urgency.REVIEW: 0.6, Urgency.SWEEP: 0.5}
# It then has more room for a few calls, so that it seldom waits while it holds a pull request.
TO_FINISH = {Urgency.COMMAND: 1.0, Urgency.REVIEW: 0.8, Urgency.SWEEP: 0.7}
FEW_CALLS = 6
# The sweep's own part, which with those few calls comes to a quarter; and how much of it goes on lists.
SWEEP_SHARE, LISTS_SHARE = 0.2, 0.12
# A call reaches the forge a little after it is logged.
TRANSIT = timedelta(seconds=1)


@dataclass(frozen=True)
class Window:
    seconds: int
    limit: int
    used: Mapping[Urgency, int]


@dataclass(frozen=True)
class Usage:
    windows: tuple[Window, ...]
    # Set while the forge has asked us to wait.
    paused_until: datetime | None


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class SharedBudget:
    database: Database
    key: str
    # The calls allowed, by the length of the window in seconds. With none, only pauses are kept.
    limits: Mapping[int, int]
    clock: Callable[[], datetime] = _now

    def take(self, urgency: Urgency, made: int, count: int = 1) -> float:
        with (self.database.write if self.limits else self.database.read)() as connection:
            paused_until = self._lock(connection) if self.limits else self._paused_until(connection)
            now = self.clock()
            free_at = max([now, paused_until or now, *self._room_at(connection, urgency, made, count)])
            if free_at == now and self.limits:
                connection.execute(
                    insert(calls), [{"budget": self.key, "at": now, "urgency": urgency}] * count
                )
                expired = now - timedelta(seconds=max(self.limits)) - TRANSIT
                connection.execute(delete(calls).where(self._ours, calls.c.at < expired))
            return (free_at - now).total_seconds()

    def give_back(self, urgency: Urgency) -> None:
        latest = select(calls.c.id).where(self._ours, calls.c.urgency == urgency).order_by(calls.c.at.desc())
        with self.database.write() as connection:
            self._lock(connection)
            connection.execute(delete(calls).where(calls.c.id == latest.limit(1).scalar_subquery()))

    def pause(self, seconds: float) -> None:
        until = self.clock() + timedelta(seconds=seconds)
        with self.database.write() as connection:
            until = max(until, self._lock(connection) or until)
            connection.execute(update(budgets).where(budgets.c.key == self.key).values(paused_until=until))

    def usage(self) -> Usage:
        now, windows = self.clock(), []
        with self.database.read() as connection:
            for seconds, limit in self.limits.items():
                recent = calls.c.at > now - timedelta(seconds=seconds)
                counts = select(calls.c.urgency, func.count()).where(self._ours, recent)
                used = dict(connection.execute(counts.group_by(calls.c.urgency)).all())
                windows.append(Window(seconds, limit, {urgency: used.get(urgency, 0) for urgency in Urgency}))
            until = self._paused_until(connection)
        return Usage(tuple(windows), until if until and until > now else None)

    @property
    def seconds_per_list(self) -> float:
        """The pace at which the sweep's lists leave it room to look at what they find."""
        return max((seconds / (limit * LISTS_SHARE) for seconds, limit in self.limits.items()), default=0)

    @property
    def _ours(self) -> ColumnElement[bool]:
        return calls.c.budget == self.key

    def _paused_until(self, connection: Connection) -> datetime | None:
        until: datetime | None = connection.scalar(
            select(budgets.c.paused_until).where(budgets.c.key == self.key)
        )
        return until

    def _lock(self, connection: Connection) -> datetime | None:
        """Keeps other workers waiting until the transaction ends. Returns the end of the last pause."""
        insert_new(connection, budgets, {"key": self.key})
        row = select(budgets.c.paused_until).where(budgets.c.key == self.key).with_for_update()
        until: datetime | None = connection.scalar(row)
        return until

    def _room_at(self, connection: Connection, urgency: Urgency, made: int, count: int) -> Iterator[datetime]:
        """For each bound, when the call that fills it will have left its window."""
        finishing = made > 0 and (made < FEW_CALLS or urgency is Urgency.COMMAND)
        times = select(calls.c.at).where(self._ours).order_by(calls.c.at.desc()).limit(1)
        for seconds, limit in self.limits.items():
            bounds = [(times, _part(limit, (TO_FINISH if finishing else TO_BEGIN)[urgency]))]
            if urgency is Urgency.SWEEP and not finishing:
                bounds.append((times.where(calls.c.urgency == urgency), _part(limit, SWEEP_SHARE)))
            for counted, allowed in bounds:
                if filled_at := connection.scalar(counted.offset(allowed - count)):
                    yield filled_at + timedelta(seconds=seconds) + TRANSIT


def _part(limit: int, share: float) -> int:
    return max(1, int(limit * share))
