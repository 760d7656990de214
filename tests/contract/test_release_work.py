"""Backports and dependencies on the stand-ins, and with a failure at each step."""

import shutil

import pytest

from app.config.forge_settings import Mode
from app.domain.errors import Unavailable
from app.git import pushing
from tests.community import NO_CI
from tests.releasing import backport_of, branch_off, branches
from tests.standins.server import Reply

on_each_forge = pytest.mark.parametrize("kind", ["gitcode", "github"])


def asked_for(scene, *targets, **details):
    for target in targets:
        branch_off(scene.bob, scene.repository, target)
    pr = scene.open({"cart.py": "TOTAL = 2\n"}, **details)
    pr.say(scene.ann, f"/sync {' '.join(targets)}")
    scene.run_for(70)
    return pr


def pull_count(scene):
    return len(scene.server.repositories[scene.repository].pulls)


@on_each_forge
def test_a_backport_goes_from_asked_for_to_merged(stage, kind):
    scene = stage(kind, NO_CI | {"issue": {"required": True}}, {"cart.py": "TOTAL = 1\n"})
    scene.server.lag_seconds = 4 if kind == "gitcode" else 0
    issue = scene.eve.open_issue(scene.repository, "The total is wrong")
    branch_off(scene.bob, scene.repository, "v0", {"cart.py": "TOTAL = 0\n"})
    pr = asked_for(scene, "v1", body=f"Fixes #{issue}")
    before = branches(scene.ann, scene.repository)
    pr.say(scene.bob, "/approve")
    scene.run_for(300)
    pr.say(scene.cai, "/cherry-pick v0 v1")
    scene.run_for(300)

    backport = backport_of(pr, "v1")
    assert pull_count(scene) == 2
    assert "- `cart.py`" in pr.comment("backports")
    assert "same change as its original" in backport.comment("review")
    backport.say(scene.ann, "/approve")
    scene.run_for(300)
    assert not backport.merged
    backport.say(scene.bob, "/approve")
    scene.run_for(300)
    assert backport.merged
    assert "Merged" in pr.comment("backports")
    assert branches(scene.ann, scene.repository) == before


@on_each_forge
def test_a_dependency_given_by_its_address_merges_first(stage, kind):
    scene = stage(kind, NO_CI)
    other = scene.community.repository(policy=NO_CI)
    scene.run_for(90_000)  # until the new repository has its webhook
    needed = scene.community.open(other)
    pr = scene.open(body=f"Depends-On: {needed.pull.url}")
    pr.say(scene.bob, "/approve")
    scene.run_for(300)
    assert not pr.merged and "has not merged yet" in pr.comment("status")
    needed.say(scene.bob, "/approve")
    scene.run_for(300)
    assert needed.merged and pr.merged


@pytest.mark.parametrize(
    ("kind", "arrives"), [("gitcode", True), ("github", True), ("github", False)], ids=str
)
def test_a_lost_answer_to_opening_one_opens_it_once(stage, kind, arrives):
    scene = stage(kind, NO_CI)
    scene.server.lag_seconds = 4 if kind == "gitcode" else 0
    pr = asked_for(scene, "v1", "v2")
    scene.server.intercept("POST", "/pulls$", lambda answer: (arrives and answer(), Reply(504))[1])
    pr.say(scene.bob, "/approve")
    scene.run_for(600)
    assert pull_count(scene) == 3
    assert (
        len([call for call in scene.server.calls if call.method == "POST" and call.path.endswith("/pulls")])
        == 3 - arrives
    )
    assert "same change as its original" in backport_of(pr, "v1").comment("review")


@pytest.mark.parametrize("arrives", [True, False])
def test_a_push_cut_short_and_a_lost_mirror_open_it_once(stage, monkeypatch, arrives):
    scene = stage("github", NO_CI)
    pr, push = asked_for(scene, "v1"), pushing.create_branches

    def cut_short(mirror, commits):
        if not commits:
            return {}
        if arrives:
            push(mirror, commits)
        monkeypatch.undo()
        shutil.rmtree(mirror.repository.path)
        raise Unavailable("the connection broke")

    monkeypatch.setattr(pushing, "create_branches", cut_short)
    pr.say(scene.bob, "/approve")
    scene.run_for(600)
    assert pushing.create_branches is push
    assert branches(scene.ann, scene.repository) == {"main", "v1", pr.branch, backport_of(pr, "v1").branch}
    assert pull_count(scene) == 2


def test_a_pull_request_that_the_forge_will_not_open_leaves_no_branch(stage):
    scene = stage("github", NO_CI)
    pr = asked_for(scene, "v1")
    for _ in range(2):
        scene.server.intercept("POST", "/pulls$", lambda answer: scene.server.error(422, "Not today"))
    pr.say(scene.bob, "/approve")
    scene.run_for(300)
    assert "The forge refused it: Not today" in pr.comment("backports")
    assert branches(scene.ann, scene.repository) == {"main", "v1", pr.branch}


def test_the_sweep_finds_a_request_on_a_merged_pull_request(stage):
    scene = stage("github", NO_CI, sweep_interval="60s")
    branch_off(scene.bob, scene.repository, "v1")
    pr = scene.open()
    scene.bob.merge(pr.pull, "rebase")
    scene.run_for(200)
    scene.clockwork.loses_webhooks = True
    pr.say(scene.ann, "/sync v1")
    scene.run_for(200)
    assert pull_count(scene) == 2


@pytest.mark.parametrize("mode", [Mode.SHADOW, Mode.REVIEW])
def test_outside_gate_mode_nothing_is_pushed_or_opened(stage, mode):
    scene = stage("github", NO_CI, forge={"mode": mode})
    pr = asked_for(scene, "v1")
    scene.bob.merge(pr.pull)
    pr.say(scene.bob, "/cherry-pick v1")
    calls = scene.run_for(300)
    assert branches(scene.ann, scene.repository) == {"main", "v1", pr.branch}
    assert not [call for call in calls if call.method == "POST"] and not pr.comment("backports")
