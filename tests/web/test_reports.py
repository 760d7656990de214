"""What the repository's page, the shadow report, the figures and the operations page say."""

import re

from sqlalchemy import insert

from app.config.settings import load_settings
from app.demo.service import Service
from app.service.runtime import Runtime
from app.store import tables
from app.web.dashboard.routes import VIEWS
from tests.community import eventually
from tests.web.visitors import Visitor, page_of


def test_the_policy_says_where_each_value_came_from(site):
    view = site.dee.wait_for(f"/repositories/main/{site.private}", lambda view: view["rules"])
    policy = {
        item["key"]: (item["value"], item["origin"], item["locked"]) for item in view["rules"]["policy"]
    }
    assert policy["review.blocks_at"] == ("P2", ".menshen.yaml", False)
    assert policy["ci.settle"] == ("0s", "settings", False)
    assert policy["ci.expires_after"] == ("72h", None, False)
    assert policy["merge.method"] == ("squash", None, True)
    assert site.dee.get(f"/repositories/main/{site.private}?branch=--upload-pack").status_code == 404


def test_who_owns_a_path(site):
    view = site.stranger.wait_for(f"/repositories/main/{site.public.upper()}", lambda view: view["rules"])
    (module,) = site.stranger.api(f"/repositories/main/{site.public}", path=" .\\src\\a.py")["rules"][
        "owners"
    ]
    assert (module["committers"]["logins"], module["reviewers"]["logins"]) == (["bob"], ["cai"])
    assert view["rules"]["faults"] == []


def test_a_broken_policy_shows_its_fault(site):
    repository = site.community.repository({".menshen.yaml": "language: en\nvots: 2\n"})
    site.community.open(repository)
    site.stranger.wait_for(f"/repositories/main/{repository}", lambda view: view["rules"])
    assert ".menshen.yaml:2" in site.stranger.get(f"/repositories/main/{repository}").text


def test_a_release_branch_has_its_own_policy_and_its_backports_are_listed(site, people):
    repository = site.community.repository(policy={"branches": {"release/*": {"votes": {"lgtm": 3}}}})
    people.ann.commit(repository, "release/1", {"VERSION": "1\n"})
    story = site.community.open(repository, target="release/1")
    story.say(people.ann, "/cherry-pick main")
    site.stranger.wait_for(page_of(story), lambda view: view["backports"])
    assert "asked for" in site.stranger.get(page_of(story)).text

    path = f"/repositories/main/{repository}?branch=release/1"
    view = site.stranger.wait_for(path, lambda view: view["rules"])
    assert {"key": "votes.lgtm", "value": "3", "origin": ".menshen.yaml", "locked": False} in view["rules"][
        "policy"
    ]
    assert '<option value="release/1" selected>' in site.stranger.get(path).text


def test_behind_a_proxy_every_link_has_its_prefix_and_cookies_are_secure(tmp_path):
    with (
        Service(tmp_path, {"public_url": "https://menshen.test/bot"}) as service,
        Visitor(service) as visitor,
    ):
        links = re.findall(r'(?:href|src|action)="([^"#]+)"', visitor.get("/pulls?q=a").text)
        assert {link[:5] for link in links} == {"/bot/"}
        (code,) = re.findall(r"https://menshen.test/bot/sign-in/link\?code=(\w+)", service.log.read_text())
        answer = visitor.get("/sign-in/link", params={"code": code}, follow_redirects=False)
        assert answer.headers["location"] == "/bot/"
        assert re.match(
            r"__Host-menshen_session=.*HttpOnly.*SameSite=lax; Secure", answer.headers["set-cookie"]
        )


def test_the_shadow_report(site, people):
    agreed, theirs, ours, stale = (site.community.open(site.watched, title=title) for title in "ABCD")
    for story in (agreed, ours, stale):
        site.operator.wait_for(page_of(story), lambda view: view["modules"])
        story.say(people.bob, "/approve")
        site.operator.wait_for(page_of(story), lambda view: view["pull"]["awaited"] == "merge")
    people.ann.commit(site.watched, stale.branch, {"more.txt": "Unread\n"})
    for story in (agreed, theirs):
        site.operator.wait_for(page_of(story), lambda view: view["modules"])
        eventually(lambda story=story: people.cai.api("GET", story.pull.path)["mergeable"], "Gitea's check")
        people.cai.api("POST", f"{story.pull.path}/merge", Do="squash")

    path = f"/repositories/main/{site.watched}/shadow"
    counts = ("agreed", "only_theirs_count", "only_ours_count", "lost_vote_count")
    report = site.stranger.wait_for(path, lambda view: all(view[name] == 1 for name in counts))
    (refused,), (ready,), (lost,) = (
        report[name]["items"] for name in ("only_theirs", "only_ours", "lost_votes")
    )
    assert (refused["title"], refused["merged_by"], refused["unmet"][0]["key"]) == (
        "B",
        "cai",
        "blocker.votes",
    )
    assert (ready["title"], lost["title"], lost["votes"][0]["voter"]) == ("C", "D", "bob")
    assert "has changed since" in site.stranger.get(path).text


def test_a_job_that_passes_after_failing_is_flaky(site):
    story = site.community.open(site.community.repository())
    for state, shown in (("failure", "failed"), ("success", "passed")):
        site.operator.wait_for(page_of(story), lambda view: view["modules"])
        story.report(state, "ci/wobbly")
        site.operator.wait_for(page_of(story), lambda view, shown=shown: view["pull"]["ci"] == shown)
    (job,) = site.stranger.api("/ci", repository=story.pull.repository)["flakiest"]
    assert (job["name"], job["runs"], job["failed"], job["flaky"]) == ("ci/wobbly", 2, 1, 1)


def test_work_that_was_set_aside_can_be_retried(site):
    key = f"main:{site.public}#{site.hostile.pull.number}"
    with Runtime(load_settings(site.service.config)).database.write() as connection:
        connection.execute(insert(tables.jobs).values(kind="review", key=key, error="the disk <was> full"))
    assert "the disk &lt;was&gt; full" in site.cai.get("/operations").text
    page = site.stranger.get(page_of(site.hostile)).text
    assert "keeps failing" in page
    assert "the disk" not in page

    form = {"kind": "review", "key": key, "csrf": site.cai.csrf_token, "back": "//elsewhere.test"}
    assert site.cai.post("/actions/retry", data=form, follow_redirects=False).headers["location"] == "/"
    health = site.cai.wait_for("/operations", lambda view: key not in str(view["failures"]))
    assert any(worker["alive"] for worker in health["workers"])
    assert 0 < health["budgets"][0]["allowances"][0]["remaining"] < 100_000


def test_on_postgresql_with_nothing_connected_it_says_how_to_connect(postgres, tmp_path):
    with (
        Service(tmp_path, {"database_url": postgres.create_database()}) as service,
        Visitor(service) as visitor,
    ):
        assert "Connect your first repository" in visitor.get("/").text
        assert "命令" in visitor.get("/commands?lang=zh").text
        visitor.get(service.command("sign-in-link").stdout.strip())
        for path, _, _ in VIEWS:
            assert "{" in path or visitor.get(path).is_success, path
