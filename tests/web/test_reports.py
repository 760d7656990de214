"""What the repository's page, the shadow report, the figures and the operations page say."""

from contextlib import suppress
from functools import partial

from sqlalchemy import insert

from app.config.settings import load_settings
from app.domain.errors import MenshenError
from app.service.runtime import Runtime
from app.store import tables
from tests.community import eventually
from tests.web.visitors import page_of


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


def test_a_release_branch_has_its_own_policy_and_faults_and_its_backports_are_listed(site, people):
    people.ann.commit(site.private, "release/1", {"OWNERS": "approvers: [bob]\nreviewers: [\n"})
    story = site.community.open(site.private, target="release/1")
    story.say(people.ann, "/cherry-pick main")
    site.dee.wait_for(page_of(story), lambda view: view["backports"])
    assert "asked for" in site.dee.get(page_of(story)).text

    path = f"/repositories/main/{site.private}?branch=release/1"
    policy = site.dee.wait_for(path, lambda view: view["rules"])["rules"]["policy"]
    assert {"key": "votes.lgtm", "value": "3", "origin": ".menshen.yaml", "locked": False} in policy
    page = site.dee.get(path).text
    assert '<option value="release/1" selected>' in page
    assert "<code>OWNERS:3</code>" in page


def merged_by(person, story):
    """Gitea refuses while it checks for conflicts, which it does again after each merge."""
    with suppress(MenshenError):
        person.api("POST", f"{story.pull.path}/merge", Do="squash")
    return story.merged


def test_the_shadow_report(site, people):
    path = f"/repositories/main/{site.watched}/shadow"

    def report_with(*counts):
        names = ("agreed", "only_theirs_count", "only_ours_count", "lost_vote_count")
        return site.stranger.wait_for(path, lambda view: tuple(view[name] for name in names) == counts)

    sound, stale = (site.community.open(site.watched, title=title) for title in ("Sound", "Stale"))
    for story in (sound, stale):
        site.operator.wait_for(page_of(story), lambda view: view["modules"])
        story.say(people.bob, "/approve")
    report_with(0, 0, 2, 0)
    people.ann.commit(site.watched, stale.branch, {"more.txt": "Unread\n"})
    report = report_with(0, 0, 1, 1)
    (ready,), (lost,) = report["only_ours"]["items"], report["lost_votes"]["items"]
    assert (ready["title"], lost["title"], lost["votes"][0]["voter"]) == ("Sound", "Stale", "bob")
    assert "has changed since" in site.stranger.get(path).text

    for story in (sound, stale):
        eventually(partial(merged_by, people.cai, story), "Gitea to take the merge")
    (refused,) = report_with(1, 1, 0, 0)["only_theirs"]["items"]
    assert (refused["title"], refused["merged_by"]) == ("Stale", "cai")
    assert refused["unmet"][0]["key"] == "blocker.votes"


def test_a_job_that_passes_after_failing_is_flaky(site):
    story = site.secret
    for state, shown in (("failure", "failed"), ("success", "passed")):
        story.report(state, "ci/wobbly")
        site.operator.wait_for(page_of(story), lambda view, shown=shown: view["pull"]["ci"] == shown)
    (job,) = site.dee.api("/ci", repository=story.pull.repository)["flakiest"]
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
