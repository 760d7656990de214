"""Every route, as a stranger, an outsider, a reader and an admin."""

import re

import pytest

from app.web.dashboard.routes import ACTIONS, VIEWS
from tests.community import SECRET
from tests.web.conftest import LEAKED
from tests.web.visitors import page_of, subject


def addresses(repository, number=1):
    owner, name = repository.split("/")
    for path, _, _ in VIEWS:
        filled = path.format(forge="main", owner=owner, repo=name, number=number)
        yield path, filled
        yield path, f"/api/v1{'/overview' if path == '/' else filled}"


def test_the_walk_misses_no_endpoint(site):
    documented = set(site.stranger.get("/openapi.json").json()["paths"]) - {
        "/api/v1/overview",
        "/ci/runs/{run_id}",
    }
    walked = {path for path, _, _ in VIEWS[1:]} | {f"/actions/{action.__name__}" for action, _ in ACTIONS}
    assert documented == {f"/api/v1{path}" for path in walked}


@pytest.mark.parametrize(
    ("who", "operations", "reads_private"),
    [
        ("stranger", 401, False),
        ("eve", 403, False),
        ("dee", 403, True),
        ("cai", 200, True),
        ("operator", 200, True),
    ],
)
def test_every_view(site, who, operations, reads_private):
    visitor = getattr(site, who)
    for repository in (site.public, site.private):
        for route, address in addresses(repository):
            hidden = "{repo}" in route and repository == site.private and not reads_private
            expected = (
                operations if route.startswith("/operations") else 404 if hidden or "shadow" in route else 200
            )
            answer = visitor.get(address)
            assert answer.status_code == expected, address
            assert "default-src 'none'" in answer.headers["content-security-policy"]
            assert answer.headers["cache-control"] == "no-store"
            if not reads_private:
                assert "Acquire" not in answer.text
                assert hidden or "hidden-plans" not in answer.text, address


@pytest.mark.parametrize("who", ["stranger", "eve"])
def test_a_private_repository_is_in_no_search_or_count(site, who):
    visitor, only = getattr(site, who), {"repository": site.private}
    assert site.dee.titles(q="acquire") == {"Acquire the competitor"}
    assert site.dee.api("/quality", **only)["total"]["shown"] > 0

    assert visitor.titles(q="acquire", state="all") == visitor.titles(**only) == set()
    assert visitor.api("/pulls", q="acquire")["open"] == 0
    assert visitor.api("/quality", **only)["total"]["shown"] == 0
    assert set(visitor.api("/overview", **only)["open_by_awaited"].values()) == {0}
    hidden, absent = (
        visitor.get(page_of(site.secret).replace("hidden-plans", name)) for name in ("hidden-plans", "absent")
    )
    assert hidden.text.replace("hidden-plans", "absent") == absent.text


def test_every_action_needs_a_role_and_a_csrf_token(site):
    values = {
        "dismiss": subject(site.hostile) | {"finding": "summary"},
        "replay": {"delivery": 1},
        "retry": {"kind": "reconcile", "key": "x"},
        "pause": {"repository": "", "reason": "mischief"},
        "resume": {"repository": ""},
    }
    for action, _ in ACTIONS:
        name, given = action.__name__, values[action.__name__]
        assert site.stranger.post(f"/actions/{name}", data=given).status_code == 401
        assert site.stranger.post(f"/api/v1/actions/{name}", json=given).status_code == 401
        assert (
            site.dee.post(f"/actions/{name}", data=given | {"csrf": site.dee.csrf_token}).status_code == 403
        )
        assert site.dee.act(name, **given).status_code == 403
        assert (
            site.cai.post(f"/actions/{name}", data=given | {"csrf": site.dee.csrf_token}).status_code == 403
        )
        assert site.cai.post(f"/api/v1/actions/{name}", json=given).status_code == 403
        assert site.cai.get(f"/actions/{name}", params=given).status_code == 405
    assert site.cai.post("/sign-out").status_code == 403
    assert site.cai.api("/operations")["pauses"] == []
    assert site.cai.reviewed(site.hostile)["review"]["summary_dismissed_by"] is None


def test_the_author_cannot_dismiss_a_finding_that_blocks(site):
    found = site.ann.reviewed(site.secret)["review"]["findings"]["items"][0]["finding"]["id"]
    site.ann.wait_for(page_of(site.secret), lambda view: found in str(view["blockers"]))
    values = subject(site.secret) | {"finding": found}

    assert site.ann.act("dismiss", **values).json()["error"] == "blocking_finding"
    assert site.eve.act("dismiss", **values).json()["error"] == "not_found"
    assert site.ann.act("dismiss", **values | {"finding": "summary"}).status_code == 204
    assert site.bob.act("dismiss", **values).status_code == 204
    view = site.ann.wait_for(page_of(site.secret), lambda view: found not in str(view["blockers"]))
    assert ("bob", "review dismiss") in {
        (entry["actor"], entry["action"]) for entry in view["timeline"]["items"]
    }


def test_a_token_reads_what_it_was_given_until_it_is_revoked(site):
    script = site.visitor(
        site.command("token", "create", "reports", "--repository", f"{site.community.name}/hidden-*")
    )
    assert "Acquire the competitor" in script.titles()
    assert script.get("/api/v1/operations").status_code == 403
    assert script.act("dismiss", **subject(site.secret), finding="summary").status_code == 403
    assert "reports" in site.command("token", "list")

    site.command("token", "revoke", "reports")
    assert script.get("/api/v1/pulls").json()["error"] == "bad_token"


def test_an_admin_token_acts_under_its_name(site):
    script = site.visitor(site.command("token", "create", "deploy", "--admin"))
    place = {"repository": site.private, "branch": "release"}
    assert script.act("pause", **place, reason="Deploying").status_code == 204
    assert script.act("resume", **place).status_code == 204
    assert script.act("resume", **place).json()["error"] == "not_paused"
    latest = script.api("/operations")["actions"][:2]
    assert [(item["actor"], item["action"]) for item in latest] == [
        ("(deploy)", "resume"),
        ("(deploy)", "pause"),
    ]


def test_a_link_works_once_and_signing_out_ends_the_session(site):
    assert site.visitor().get(site.first_link).status_code == 401
    visitor, thief = site.visitor(), site.visitor()
    visitor.get(site.command("sign-in-link"))
    thief.cookies = dict(visitor.cookies)
    assert thief.get("/operations").status_code == 200
    visitor.post("/sign-out", data={"csrf": visitor.csrf_token})
    assert thief.get("/operations").status_code == 401


def test_a_sign_in_that_another_browser_began_is_refused(site):
    consent = site.visitor().get("/sign-in/main/start", follow_redirects=False).headers["location"]
    assert "code_challenge_method=S256" in consent
    state = re.search(r"state=(\w+)", consent)[1]
    assert (
        site.visitor().get("/sign-in/main/callback", params={"state": state, "code": "x"}).status_code == 401
    )


def test_no_secret_is_shown_or_kept(site):
    pages = (site.cai.api("/operations/deliveries", repository=site.public, page=n) for n in range(1, 6))
    opened = min(item["id"] for page in pages for item in page["items"] if item["kind"] == "pull")
    payload = site.cai.api(f"/operations/deliveries/{opened}")["payload"]
    assert "onerror" in payload
    assert SECRET not in payload
    assert LEAKED not in payload
    stored = b"".join(path.read_bytes() for path in site.service.data_dir.glob("menshen.db*"))
    assert site.cai.cookies["menshen_session"].encode() not in stored
    assert b"eyJhbGciOi" not in stored  # how each of Gitea's OAuth tokens begins


def test_bad_values_pause_nothing(site):
    assert site.cai.act("pause", repo=site.public, reason="A typo").status_code == 422
    assert site.cai.act("pause", repository="no/such", reason="Why").status_code == 404
    assert site.cai.act("pause", repository=site.public, branch="release/*", reason="Why").status_code == 422
    assert site.cai.act("pause", repository=site.public, reason="x" * 20_000).json()["error"] == "large_body"
    assert site.cai.api("/operations")["pauses"] == []
