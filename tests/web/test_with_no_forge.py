"""What needs no forge that answers: the first start, a proxy in front, stored payloads and faults."""

import json
import re
from datetime import UTC, datetime

import pytest
from structlog.testing import capture_logs

from app.config.policy import Policy
from app.domain.errors import Fault
from app.domain.event import Event, EventKind
from app.service import access_sessions
from app.service.rulebook import Edition
from app.service.rules import Rules, Snapshot
from app.store import deliveries, timeline
from app.web.dashboard.routes import VIEWS
from tests.web.inside import Inside, forge_that_is_down

QUOTED_SECRET = 'say "open" \\ sesame'


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    forges = forge_that_is_down(webhook_secret=QUOTED_SECRET)
    return Inside(data_dir=tmp_path_factory.mktemp("inside"), forges=forges)


def test_with_nothing_connected_it_says_how_to_connect(tmp_path):
    dashboard = Inside(data_dir=tmp_path)
    stranger, operator = dashboard.stranger(), dashboard.operator()
    assert "Connect your first repository" in stranger.get("/").text
    assert "命令" in stranger.get("/commands?lang=zh").text
    for path, _, _ in VIEWS:
        assert "{" in path or operator.get(path).is_success, path


def test_behind_a_proxy_every_link_has_its_prefix_and_cookies_are_secure(tmp_path):
    dashboard = Inside(data_dir=tmp_path, public_url="https://menshen.test/bot")
    visitor = dashboard.stranger()
    links = re.findall(r'(?:href|src|action)="([^"#]+)"', visitor.get("/pulls?q=a").text)
    assert {link[:5] for link in links} == {"/bot/"}
    link = access_sessions.first_link(dashboard.runtime, "http://127.0.0.1:8000")
    answer = visitor.get(link.removeprefix("https://menshen.test/bot"), follow_redirects=False)
    assert answer.headers["location"] == "/bot/"
    assert re.match(r"__Host-menshen_session=.*HttpOnly.*SameSite=lax; Secure", answer.headers["set-cookie"])


def test_nothing_shows_while_the_forge_is_down(dashboard):
    dashboard.register("acme/shop")
    page = dashboard.stranger().get("/repositories").text
    assert "The forge is not answering" in page
    assert "acme/shop" not in page


def test_a_fault_in_a_private_community_repository_is_only_counted(dashboard, monkeypatch):
    dashboard.register("acme/tools", "acme/community", private=True)
    faults = (Fault("acme/community:sig/plans.yaml", 2, "Acquire"), Fault(".menshen.yaml", 7, "unknown key"))
    rules = Rules(Policy(), {}, None, Snapshot("acme/community", None, ""), frozenset(), faults)
    monkeypatch.setattr(dashboard.site.rulebook, "read", lambda *_: Edition("c0ffee", rules))
    shown = dashboard.script("main:acme/tools").get("/api/v1/repositories/main/acme/tools").json()["rules"]
    assert ([fault["path"] for fault in shown["faults"]], shown["hidden_faults"]) == ([".menshen.yaml"], 1)


def test_a_secret_that_json_escapes_is_masked_too(dashboard):
    body = json.dumps({"note": f"It is {QUOTED_SECRET}.", "hook": {"password": "another"}}).encode()
    arrival = deliveries.Arrival("main", Event("1", EventKind.PUSH, "acme/shop"), datetime.now(UTC), body)
    with dashboard.runtime.database.write() as connection:
        deliveries.add(connection, [arrival])
    payload = dashboard.operator().get("/api/v1/operations/deliveries/1").json()["payload"]
    assert json.loads(payload)["note"] == "It is ***."
    assert "another" not in payload


def test_a_fault_of_our_own_gets_a_page_that_gives_nothing_away(dashboard, monkeypatch):
    def fail(*_):
        raise KeyError("inner detail")

    monkeypatch.setattr(timeline, "of_actions", fail)
    operator = dashboard.operator()
    with capture_logs() as logged:
        page, data = operator.get("/operations"), operator.get("/api/v1/operations")
    assert "inner detail" in str(logged)
    assert (page.status_code, data.status_code, data.json()["error"]) == (500, 500, "our_fault")
    assert "Something went wrong" in page.text
    assert "inner detail" not in page.text + data.text
    assert "default-src 'none'" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ("HEAD /commands", 200),
        ("PUT /commands", 405),
        ("GET /pulls?voter=@me", 401),
        ("GET /static/page.js?v=stale", 200),
        ("GET /static/%2e%2e/base.html", 404),
        ("GET /sign-in/other/start", 404),
    ],
)
def test_an_odd_request_gets_a_plain_answer(dashboard, asked, status):
    assert dashboard.stranger().request(*asked.split()).status_code == status
