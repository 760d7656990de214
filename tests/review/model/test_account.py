from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from app.domain.model import OverBudget, Usage
from app.domain.pull import PullRef, RepositoryRef
from app.store import tokens
from app.store.database import Database
from app.store.migrate import migrate
from app.store.tables import model_calls

SHOP = RepositoryRef("main", "acme/shop")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    url = request.getfixturevalue("postgres").create_database() if request.param == "postgres" else None
    database = Database(url, tmp_path)
    migrate(database)
    yield database
    database.engine.dispose()


def account(database, number):
    return tokens.PullAccount(database, PullRef(SHOP, number), tokens_per_pull=1000, tokens_per_day=1500)


def test_each_budget_holds_and_only_the_days_is_renewed(database):
    first, second = account(database, 1), account(database, 2)
    first.settle(first.reserve("find", 1000, 0), Usage(600, 100, 1, 2.5))
    with pytest.raises(OverBudget, match="pull"):
        first.reserve("find", 200, spare=101)
    with pytest.raises(OverBudget, match="day"):
        second.reserve("find", 801, 0)

    now = datetime.now(UTC)
    with database.write() as connection:
        connection.execute(update(model_calls).values(at=now - timedelta(days=1)))
    second.reserve("find", 801, 0)
    with pytest.raises(OverBudget, match="pull"):
        first.reserve("find", 301, 0)
    with database.read() as connection:
        assert tokens.usage_of(connection, first.ref) == Usage(600, 100, 1, 2.5)
        days = tokens.usage_by_day(connection, [SHOP.key], now - timedelta(days=7))
    assert [usage.tokens for usage in days.values()] == [700, 801]


def test_workers_at_the_same_moment_cannot_overspend(database):
    def attempt(number):
        with suppress(OverBudget):
            return account(database, number).reserve("find", 400, 0)

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(attempt, range(16))) - {None}) == 3


def test_answers_are_one_pull_requests_own_until_they_are_old(database):
    account(database, 1).remember({"key": "答"})
    assert [account(database, number).answers() for number in (1, 2)] == [{"key": "答"}, {}]
    with database.write() as connection:
        tokens.forget_answers(connection, datetime.now(UTC))
    assert account(database, 1).answers() == {}
