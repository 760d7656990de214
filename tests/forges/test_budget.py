"""The call budget, on a clock that the test moves."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError

from app.config.forge_settings import ForgeSettings
from app.domain.errors import Postponed
from app.domain.jobs import Urgency
from app.forges.budget import calls_at, spend
from app.store.budgets import SharedBudget
from app.store.database import Database
from app.store.migrate import migrate
from tests.standins.server import Reply

GITCODE = {60: 50, 3600: 4000}


class Clock:
    now = datetime(2027, 1, 1, tzinfo=UTC)

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.now += timedelta(seconds=seconds)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("app.forges.budget.time", clock)
    return clock


@pytest.fixture
def database(tmp_path):
    database = Database(None, tmp_path / "data")
    migrate(database)
    return database


@pytest.fixture
def budget(database, clock):
    return SharedBudget(database, "token", GITCODE, clock)


def drain(budget, urgency, made=1):
    taken = 0
    while not budget.take(urgency, made):
        taken += 1
    return taken


def test_each_urgency_can_begin_where_those_below_it_no_longer_can(budget):
    assert [drain(budget, urgency, 0) for urgency in Urgency] == [10, 20, 15]
    minute, hour = budget.usage().windows
    assert (minute.limit, hour.limit) == (50, 4000)
    assert minute.used == hour.used == {Urgency.SWEEP: 10, Urgency.REVIEW: 20, Urgency.COMMAND: 15}


def test_commands_have_a_share_that_nothing_else_can_use(budget):
    assert [drain(budget, urgency) for urgency in Urgency] == [35, 5, 10]


def test_the_sweep_gives_way_first_and_then_reviews(budget):
    for _ in range(25):
        budget.take(Urgency.COMMAND, 1)
    assert [drain(budget, urgency, 0) for urgency in (Urgency.SWEEP, Urgency.REVIEW)] == [0, 5]


def test_a_long_sweep_stays_within_a_quarter(budget, clock):
    began = clock.now
    with calls_at(Urgency.SWEEP):
        for _ in range(100):
            spend(budget)
    assert 100 / (clock.now - began).total_seconds() * 60 < 50 / 4


def test_the_wait_ends_when_there_is_room_in_both_windows(database, clock):
    budget = SharedBudget(database, "token", {60: 10, 3600: 15}, clock)
    assert drain(budget, Urgency.COMMAND) == 10
    clock.sleep(budget.take(Urgency.COMMAND, 1))
    assert drain(budget, Urgency.COMMAND) == 5
    assert budget.take(Urgency.COMMAND, 1) == 3540
    assert drain(SharedBudget(database, "another token", {60: 10}, clock), Urgency.COMMAND) == 10


@pytest.mark.parametrize("urgency", Urgency)
def test_a_job_that_needs_more_than_a_minutes_calls_is_not_started_again(budget, clock, urgency):
    made = []
    with calls_at(urgency):
        for _ in range(120):
            spend(budget)
            made.append(clock.now)
    assert all(
        later - earlier > timedelta(seconds=60) for earlier, later in zip(made, made[50:], strict=False)
    )


def test_a_job_does_not_begin_with_the_last_few_calls(budget):
    for _ in range(45):
        budget.take(Urgency.COMMAND, 1)
    with calls_at(Urgency.COMMAND), pytest.raises(Postponed):
        spend(budget)
    assert drain(budget, Urgency.COMMAND) == 5


@pytest.mark.parametrize("limits", [GITCODE, {}])
def test_retry_after_holds_back_every_worker(gitcode, database, clock, limits):
    one, other = (gitcode.connect(SharedBudget(database, "token", limits, clock)) for _ in range(2))
    gitcode.server.intercept("GET", "/pulls", lambda _: Reply(429, None, {"Retry-After": 90}))
    for forge in (one, other):
        with pytest.raises(Postponed) as postponed:
            forge.pull(gitcode.ref)
        assert postponed.value.seconds == 90
    assert len(gitcode.server.calls) == 1
    clock.sleep(90)
    assert other.pull(gitcode.ref).head == gitcode.head


def test_with_no_limit_the_sweep_waits_no_longer_than_the_pause(database, clock):
    budget = SharedBudget(database, "token", {}, clock)
    budget.pause(1)
    with calls_at(Urgency.SWEEP), pytest.raises(Postponed) as postponed:
        spend(budget)
    assert postponed.value.seconds == 1


def test_an_answer_of_not_modified_is_free(github, budget):
    forge = github.connect(budget)
    for _ in range(60):
        forge.pull(github.ref)
    assert sum(budget.usage().windows[0].used.values()) == 1


def test_workers_that_race_on_postgresql_never_pass_the_limit(postgres, tmp_path):
    url = postgres.create_database()
    databases = [Database(url, tmp_path) for _ in range(4)]
    migrate(databases[0])
    with ThreadPoolExecutor(4) as pool:
        budgets = (SharedBudget(database, "token", GITCODE) for database in databases)
        assert sum(pool.map(lambda budget: drain(budget, Urgency.COMMAND), budgets)) == 50
    for database in databases:
        database.engine.dispose()


def settings(**changes):
    given = {"kind": "gitcode", "url": "https://gitcode.com", "token": "abc", "repositories": ["acme/*"]}
    return ForgeSettings(**given | changes)


def test_limits_follow_the_forge_unless_set_and_belong_to_the_token():
    assert settings().call_limits == GITCODE
    assert settings(calls_per_minute=400).call_limits == {60: 400, 3600: 4000}
    assert settings(kind="gitea").call_limits == {}
    assert (
        settings(token=" abc\n", repositories=["b/*"]).budget_key
        == settings().budget_key
        != settings(token="x").budget_key
    )


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"token": ""}, "give a token"),
        ({"token": "ab\u3000c"}, "copy it again"),
        ({"app_id": 7}, "for a GitHub App"),
        ({"kind": "github", "app_id": 7, "token": ""}, "needs both"),
        ({"url": "https://api.gitcode.com/api/v5"}, "not the API's"),
    ],
)
def test_a_mistake_in_signing_in_is_named(changes, problem):
    with pytest.raises(ValidationError, match=problem):
        settings(**changes)
