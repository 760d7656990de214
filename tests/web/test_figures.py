"""Half a year of history in each kind of database, against the same sums made from its rows."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from statistics import mean, median

import pytest
from sqlalchemy import select

from app.store import tables
from benchmarks.dashboard_data import Filler
from tests.web.inside import Inside, forge_that_is_down

HIDDEN, WATCHED = "acme/hidden", "acme/watched"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def filled(request, tmp_path_factory):
    url = None
    if request.param == "postgresql":  # a day must begin at midnight UTC wherever the server stands
        url = f"{request.getfixturevalue('postgres').create_database()}?options=-c TimeZone=America/Denver"
    forges = forge_that_is_down(repositories=[HIDDEN, {"name": WATCHED, "mode": "shadow"}])
    dashboard = Inside(data_dir=tmp_path_factory.mktemp("filled"), database_url=url, forges=forges)
    dashboard.register(HIDDEN, WATCHED, private=True)
    Filler([HIDDEN, WATCHED], pulls=300, audit_rows=600).fill(dashboard.runtime.database)
    yield dashboard
    dashboard.runtime.database.engine.dispose()


@pytest.fixture(scope="module")
def ask(filled):
    """As somebody who can read only one of the two repositories."""
    script = filled.script(f"main:{WATCHED}")
    return lambda path: script.get(f"/api/v1{path}").raise_for_status().json()


def rows(filled, table, moment, days=90):
    first = datetime.now(UTC).date() - timedelta(days=days - 1)
    with filled.runtime.database.read() as connection:
        found = connection.execute(select(table).where(table.c.repository == f"main:{WATCHED}")).all()
    dated = ((at.astimezone(UTC).date(), row) for row in found if (at := getattr(row, moment)))
    return [(str(day), row) for day, row in dated if day >= first]


def test_the_overview(filled, ask):
    view = ask("/overview?days=90")
    merged, results = rows(filled, tables.pulls, "merged_at"), rows(filled, tables.job_results, "finished_at")
    waits = [(pull.merged_at - pull.opened_at).total_seconds() for _, pull in merged]
    assert view["median_seconds_to_merge"] == pytest.approx(median(waits), abs=1)
    assert {day["day"]: day["merges"] for day in view["days"] if day["merges"]} == Counter(
        day for day, _ in merged
    )
    finished, passed = Counter(day for day, _ in results), Counter(day for day, job in results if job.passed)
    rates = {day["day"]: day["ci_pass_rate"] for day in view["days"] if day["ci_pass_rate"] is not None}
    assert rates == {day: passed[day] / count for day, count in finished.items()}


def test_ci_and_the_reviews_quality(filled, ask):
    results = [job for _, job in rows(filled, tables.job_results, "finished_at", 30)]
    failing = {job["name"]: job["failed"] for job in ask("/ci")["most_failing"]}
    assert failing == Counter(job.name for job in results if not job.passed) != {}
    for job in ask("/ci")["slowest"]:
        times = [each.seconds for each in results if each.name == job["name"]]
        assert (job["mean_seconds"], job["longest_seconds"]) == (pytest.approx(mean(times)), max(times))
    quality = ask("/quality")
    assert quality["total"]["shown"] == len(rows(filled, tables.findings, "found_at", 30)) > 0
    assert quality["model"]["calls"] == len(rows(filled, tables.model_calls, "at", 30))


def test_the_shadow_report(filled, ask):
    merges = [row for _, row in rows(filled, tables.audit, "at", 365) if row.action == "merged_outside"]
    view = ask(f"/repositories/main/{WATCHED}/shadow")
    refused = sum(bool(row.reasons) for row in merges)
    assert (view["agreed"], view["only_theirs_count"]) == (len(merges) - refused, refused)
    assert len(view["only_theirs"]["items"]) == refused > 0


def test_the_filters_show_what_the_address_asks_for(filled):
    page = filled.operator().get("/ci?days=14&repository=acme/gone").text
    assert '<option value="14" selected>Last 14 days' in page
    assert "<option selected>acme/gone<" in page


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/pulls?page=0", 422),
        ("/pulls?page=10000", 200),
        (f"/pulls?page={'9' * 30}", 422),
        ("/pulls?state=sideways", 422),
        ("/pulls?q=%25%5C_%27+99999999999999999999&author=&awaited=", 200),
        ("/pulls?q=%ff%ed%a0%80+%C2%B2+%23%D9%A3+%E2%80%AE&target=%0d%0a", 200),
        (f"/pulls?q={'a' * 301}", 422),
        (f"/pulls?other={'a' * 20_000}", 414),
        ("/pulls?author=%00", 400),
        ("/pulls/main/a/%00/1", 400),
        ("/pulls/main/a/b/99999999999999999999", 422),
        ("/operations/deliveries/9999999999", 404),
        ("/ci?days=100000", 422),
        ("/ci?lang=xx&theme=%22%3E", 200),
        ("/nowhere", 404),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_address_gets_a_plain_answer(filled, address, status):
    operator = filled.operator()
    page, data = operator.get(address), operator.get(f"/api/v1{address}")
    assert (page.status_code, data.status_code) == (status, status)
    assert page.text.lstrip().startswith("<!doctype html>")
    assert status == 200 or set(data.json()) == {"error", "detail"}
