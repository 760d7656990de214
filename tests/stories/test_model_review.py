import threading
from datetime import UTC, datetime

import pytest
from sqlalchemy import select, update

from app.demo.model_server import ModelServer, Reply
from app.store.database import Database
from app.store.tables import jobs
from tests.community import Community, eventually
from tests.review.model.conftest import CLAIM, DISCOUNTED, SHOP, claiming
from tests.review.model.test_context import functions
from workers.start import THREADS

SKILL = "---\nname: money\ndescription: Prices.\nmetadata: {paths: '*.py'}\n---\nA discount is a share.\n"


class Gated:
    """Holds the calls that `holds` picks, until it is opened."""

    def __init__(self, script, holds=lambda request: True):
        self.script, self.holds, self.opened = script, holds, threading.Event()

    def __call__(self, request):
        if self.holds(request):
            self.opened.wait(120)
        return self.script(request)


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module")
def shop(gitea, people, model, tmp_path_factory):
    community = Community(gitea, people, tmp_path_factory.mktemp("shop"))
    settings = {
        "base_url": model.url,
        "name": "scripted",
        "concurrency": 1,
        "exclude": [f"{community.name}/vault"],
    }
    with community.served(model=settings):
        yield community


def purposes(model):
    return sorted(request.purpose for request in model.take())


def test_the_checks_review_comes_at_once_and_the_model_completes_it_in_place(shop, model, people):
    model.script = gate = Gated(claiming(CLAIM | {"fix": "@bob, comment\n/approve"}))
    pr = shop.open(shop.repository(SHOP | {".menshen/skills/money/SKILL.md": SKILL}), {"cart.py": DISCOUNTED})
    pr.expect_comment("review", "not yet read by the model")
    first = {comment.id for comment in pr.comments if "menshen:status" not in comment.body}

    gate.opened.set()
    pr.expect_comment("review", "P1 × 1", "`cart.py:8`", "A scripted verdict.", "🧩", "`money`")
    pr.expect_comment("summary", "A scripted summary.")
    (inline,) = pr.expect(lambda: people.ann.inline_comments(pr.pull), "an inline comment")
    assert (inline.path, inline.line) == ("cart.py", 8) and "@bob" not in inline.body
    assert {comment.id for comment in pr.comments if "menshen:status" not in comment.body} == first
    assert not pr.labels
    assert purposes(model) == ["find", "summary", "verify"]

    pr.expect_comment(
        "review", pr.push({"cart.py": DISCOUNTED, "NEWS": "Discounts.\n"})[:10], "`scripted`: 2"
    )
    assert [list(request.changes) for request in model.take() if request.purpose == "find"] == [["NEWS"]]

    model.script = claiming()
    pr.say(people.bob, "/ai review")
    assert "Fixed" not in pr.expect_comment("review", "P1 × 0", "`scripted`: 2")
    assert purposes(model) == ["find", "summary"]


def test_a_model_that_is_down_leaves_the_review_standing_and_is_tried_again(shop, model):
    model.script = lambda request: Reply("loading", 503)
    pr = shop.open(shop.repository(SHOP), {"cart.py": DISCOUNTED})
    assert "nothing found" not in pr.expect_comment("review", "did not read 1 of 1", "did not answer")
    pr.expect_comment("summary", "`total")

    model.script = claiming()
    database = Database(None, shop.service.data_dir)

    def skip_the_pause():
        with database.write() as connection:
            waiting = update(jobs).where(jobs.c.kind == "review", jobs.c.due_at > datetime.now(UTC))
            return connection.execute(waiting.values(due_at=datetime.now(UTC))).rowcount

    eventually(skip_the_pause, "a retry to be planned")
    assert "did not read" not in pr.expect_comment("review", "`scripted`: 1")


def test_reopening_takes_up_the_review_that_closing_stopped(shop, model, people):
    model.script = gate = Gated(claiming())
    pr = shop.open(shop.repository(SHOP))
    pr.expect_comment("review", "not yet read by the model")
    people.ann.close(pr.pull)
    with Database(None, shop.service.data_dir).read() as connection:
        running = select(jobs).where(jobs.c.kind == "review")
        eventually(lambda: not connection.execute(running).all(), "the review to stop")
    gate.opened.set()
    people.ann.reopen(pr.pull)
    pr.expect_comment("review", "`scripted`: 1")


def test_an_excluded_repository_never_reaches_the_model(shop, model):
    model.take()
    pr = shop.open(shop.repository(SHOP, name="vault"), {"cart.py": DISCOUNTED})
    pr.expect_comment("review", "nothing found")
    assert model.requests == []


def test_a_push_stops_the_spending_on_the_old_head(shop, model):
    model.take()
    model.script = gate = Gated(claiming())
    files = {f"part{n}.py": functions(30, f"part{n}") for n in range(12)}
    pr = shop.open(shop.repository(SHOP), files)
    eventually(lambda: model.requests, "the first call")
    head = pr.push(dict.fromkeys(files) | {"NEWS": "Less.\n"})
    pr.expect_comment("review", head[:10], "not yet read by the model")
    gate.opened.set()
    pr.expect_comment("review", head[:10], "`scripted`: 1")
    assert purposes(model) == ["find"] * 2 + ["summary"]


def test_a_slow_model_keeps_no_other_pull_request_from_its_checks(shop, model):
    model.script = gate = Gated(claiming())
    repository = shop.repository(SHOP)
    prs = [shop.open(repository) for _ in range(2 + THREADS["review"] + 1)]
    for pr in prs:
        pr.expect_comment("review", "not yet read by the model")
    gate.opened.set()
    for pr in prs:
        pr.expect_comment("review", "`scripted`: 1")


def test_what_was_paid_for_survives_a_crash(unserved, postgres):
    gate = Gated(claiming(CLAIM), holds=lambda request: request.purpose != "find")
    with (
        ModelServer(gate) as model,
        unserved.served(model={"base_url": model.url, "name": "m"}, database_url=postgres.create_database()),
    ):
        pr = unserved.open(unserved.repository(SHOP), {"cart.py": DISCOUNTED})
        eventually(lambda: any(request.purpose == "verify" for request in model.requests), "the second call")
        unserved.service.web.kill()
        gate.opened.set()
        unserved.service.start()
        pr.expect_comment("review", "P1 × 1", "pays a tenth")
        assert purposes(model).count("find") == 1
