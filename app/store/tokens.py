"""What the model has cost, the budgets that limit it, and the answers that were paid for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from app.domain.model import OverBudget, Usage
from app.domain.pull import PullRef
from app.store.columns import day_of
from app.store.database import Database
from app.store.tables import budgets, model_answers, model_calls
from app.store.upsert import insert_new, upsert

# The row of `budgets` that workers lock, so that two cannot both take the last tokens.
_LOCK = "model"
_TOTALS = (
    *(func.sum(model_calls.c[name]) for name in ("prompt_tokens", "answer_tokens")),
    func.count(),
    func.sum(model_calls.c.seconds),
)


@dataclass(frozen=True)
class PullAccount:
    database: Database
    ref: PullRef
    tokens_per_pull: int
    tokens_per_day: int

    def reserve(self, purpose: str, tokens: int, spare: int) -> int:
        """A call that is never settled, because its worker died, stays charged at its most."""
        now = datetime.now(UTC)
        with self.database.write() as connection:
            insert_new(connection, budgets, {"key": _LOCK})
            connection.execute(select(budgets.c.key).where(budgets.c.key == _LOCK).with_for_update())
            if usage_of(connection, self.ref).tokens + tokens + spare > self.tokens_per_pull:
                raise OverBudget("pull")
            if usage_today(connection, now).tokens + tokens + spare > self.tokens_per_day:
                raise OverBudget("day")
            row = {"pull": self.ref.key, "repository": self.ref.repository.key, "purpose": purpose, "at": now}
            added = insert(model_calls).returning(model_calls.c.id)
            return int(connection.execute(added, row | {"prompt_tokens": tokens}).scalar_one())

    def settle(self, call: int, usage: Usage) -> None:
        spent = {
            "prompt_tokens": usage.prompt_tokens,
            "answer_tokens": usage.answer_tokens,
            "seconds": usage.seconds,
        }
        with self.database.write() as connection:
            connection.execute(update(model_calls).where(model_calls.c.id == call), spent)

    def answers(self) -> dict[str, str]:
        found = select(model_answers.c.key, model_answers.c.answer).where(
            model_answers.c.pull == self.ref.key
        )
        with self.database.read() as connection:
            return dict(connection.execute(found).all())

    def remember(self, answers: Mapping[str, str]) -> None:
        row = {"pull": self.ref.key, "at": datetime.now(UTC)}
        with self.database.write() as connection:
            upsert(
                connection, model_answers, *(row | {"key": key, "answer": answers[key]} for key in answers)
            )


def usage_of(connection: Connection, ref: PullRef) -> Usage:
    """Over the pull request's whole life."""
    return _usage(connection, model_calls.c.pull == ref.key)


def usage_today(connection: Connection, now: datetime) -> Usage:
    """Days begin at midnight UTC."""
    return _usage(connection, model_calls.c.at >= datetime.combine(now.astimezone(UTC), time(), UTC))


def usage_by_day(connection: Connection, repositories: Collection[str], since: datetime) -> dict[date, Usage]:
    """Oldest first, for the repositories with those keys."""
    at = model_calls.c.at
    day = day_of(connection, at).label("day")
    found = select(day, *_TOTALS).where(at >= since, model_calls.c.repository.in_(repositories))
    rows = connection.execute(found.group_by("day").order_by("day"))
    return {date.fromisoformat(str(when)): Usage(*totals) for when, *totals in rows}


def forget_answers(connection: Connection, before: datetime) -> None:
    connection.execute(delete(model_answers).where(model_answers.c.at < before))


def _usage(connection: Connection, which: ColumnElement[bool]) -> Usage:
    return Usage(*(total or 0 for total in connection.execute(select(*_TOTALS).where(which)).one()))
