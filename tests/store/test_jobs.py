from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.domain.jobs import JobKind
from app.store import jobs
from app.store.database import Database
from app.store.migrate import migrate
from app.store.tables import metadata

JOB = (JobKind.RECONCILE, "main:acme/shop#1")
NOW = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    url = request.getfixturevalue("postgres").create_database() if request.param == "postgresql" else None
    database = Database(url, tmp_path)
    migrate(database)
    yield database
    database.engine.dispose()


@pytest.fixture
def do(database):
    def in_a_transaction(function, *arguments):
        with database.write() as connection:
            return function(connection, *arguments)

    return in_a_transaction


def after(seconds):
    return NOW + timedelta(seconds=seconds)


def test_the_migration_builds_exactly_the_tables(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_events_coalesce_and_one_during_a_run_makes_it_run_once_more(do):
    for at in (after(60), NOW, after(30)):
        do(jobs.wake, *JOB, at)
    lease = do(jobs.claim, *JOB, NOW)
    do(jobs.wake, *JOB, NOW)
    assert do(jobs.claim, *JOB, NOW) is None
    do(jobs.finish, lease)
    do(jobs.finish, do(jobs.claim, *JOB, NOW))
    assert not do(jobs.exists, *JOB)


def test_work_is_not_due_unless_its_cause_was_committed(database, do):
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        jobs.wake(connection, *JOB, NOW)
        raise ZeroDivisionError
    assert not do(jobs.exists, *JOB)


def test_a_lost_message_is_sent_again(do):
    do(jobs.wake, *JOB, NOW)
    assert [do(jobs.take_due, after(seconds)) for seconds in (-1, 0, 1, 11)] == [[], [JOB], [], [JOB]]


def test_a_dead_worker_s_job_is_taken_over_and_it_can_write_no_more(do):
    do(jobs.wake, *JOB, NOW)
    lost = do(jobs.claim, *JOB, NOW)
    do(jobs.renew, "worker", [lost], after(10))
    assert do(jobs.claim, *JOB, after(20)) is None
    assert do(jobs.claim, *JOB, after(26)).attempt == 2
    token = jobs.current_lease.set(lost)
    with pytest.raises(jobs.LeaseLost):
        do(jobs.wake, *JOB)
    jobs.current_lease.reset(token)


def test_work_that_keeps_failing_is_set_aside_until_something_wakes_it(do):
    do(jobs.wake, *JOB, NOW)
    hours = [after(3600 * hour) for hour in range(len(jobs.RETRY_SECONDS) + 1)]
    given_up = [do(jobs.fail, do(jobs.claim, *JOB, at), "broken", at) for at in hours]
    assert given_up.index(True) == len(jobs.RETRY_SECONDS)
    assert do(jobs.take_due, after(10**6)) == []
    do(jobs.retry_set_aside, "main:")
    assert do(jobs.claim, *JOB, after(10**9)).attempt == 1
