"""One fault at a time, at the very moment when it hurts. The soak throws them all together."""

import shutil

import pytest

from app.config.settings import Settings
from app.domain.jobs import JobKind
from app.git.repository import GitError
from app.service.rules import Neighbours, RuleSource
from app.store import operations
from tests.community import NO_CI
from tests.standins.server import Reply
from workers import merge

BUGGY = "def total(prices):\n    return sum(price)\n"
RATE_LIMITED = Reply(429, headers={"Retry-After": "1"})


def set_aside(scene):
    with scene.clockwork.runtime.database.read() as connection:
        return [failure.kind for failure in operations.failures(connection, 10) if failure.set_aside]


def refuse_always(scene, method, pattern):
    """Until the list that it returns is emptied."""
    broken = [True]

    def refuse(answer):
        if not broken:
            return answer()
        scene.server.intercept(method, pattern, refuse)
        return Reply(500)

    scene.server.intercept(method, pattern, refuse)
    return broken


@pytest.mark.parametrize("reply", [RATE_LIMITED, Reply(500)], ids=["429", "500"])
def test_what_was_posted_and_then_answered_with_an_error_is_not_posted_again(stage, reply):
    scene = stage("github", NO_CI)
    for pattern in ("/comments$", "/reviews$"):
        scene.server.intercept("POST", pattern, lambda answer: answer() and reply)
    pr = scene.open({"cart.py": BUGGY})
    assert len(pr.comments) == 3
    assert len(scene.ann.inline_comments(pr.pull)) == 1


def test_work_that_keeps_failing_is_set_aside_is_shown_and_blocks_nothing_else(stage):
    scene = stage("github", NO_CI)
    stuck, other = scene.open(), scene.open()
    broken = refuse_always(scene, "GET", f"/pulls/{stuck.pull.number}$")
    stuck.say(scene.bob, "/approve")
    other.say(scene.bob, "/approve")
    scene.run_for(10)
    assert other.merged
    scene.run_for(120)
    assert "`/check-pr`" in stuck.comment("failed-reconcile")
    assert set_aside(scene) == [JobKind.RECONCILE]
    assert scene.run_for(3600) == []

    broken.clear()
    stuck.say(scene.ann, "/check-pr")
    scene.run_for(30)
    assert stuck.merged
    assert set_aside(scene) == []


def test_a_merge_that_keeps_crashing_is_shown_and_those_behind_it_go_in(stage, monkeypatch):
    scene = stage("github", NO_CI)
    stuck, behind = scene.open(), scene.open()
    usual = merge._commit_message

    def crash(runtime, pull, *rest):
        if pull.ref.number == stuck.pull.number:
            raise KeyError("a bug")
        return usual(runtime, pull, *rest)

    monkeypatch.setattr(merge, "_commit_message", crash)
    stuck.say(scene.bob, "/approve")
    scene.run_for(5)
    behind.say(scene.bob, "/approve")
    scene.run_for(150)
    assert behind.merged
    assert not behind.comment("failed-merge")
    assert "`/check-pr`" in stuck.comment("failed-merge")

    monkeypatch.undo()
    stuck.say(scene.ann, "/check-pr")
    scene.run_for(30)
    assert stuck.merged


def test_a_push_to_the_target_during_the_merge_is_an_ordinary_retry(stage):
    scene = stage("github", NO_CI)
    pr = scene.open()
    moved = Reply(405, {"message": "Base branch was modified. Review and try the merge again."})
    scene.server.intercept(
        "PUT", "/merge$", lambda _: scene.bob.commit(scene.repository, "main", {"new.txt": "New\n"}) and moved
    )
    pr.say(scene.bob, "/approve")
    scene.run_for(30)
    assert pr.merged


def test_one_that_was_closed_before_its_review_is_reviewed_when_it_is_reopened(stage):
    scene = stage("github", NO_CI)
    pr = scene.community.open(scene.repository)
    scene.server.intercept("POST", "/comments$", lambda answer: scene.ann.close(pr.pull) or answer())
    scene.run_for(30)
    assert not pr.comment("review")
    scene.ann.reopen(pr.pull)
    scene.run_for(30)
    assert pr.comment("review")


def test_a_change_to_the_rules_can_still_be_judged_after_the_mirror_is_lost(stage, monkeypatch):
    scene = stage("github", NO_CI)
    scene.ann.commit(scene.repository, "rules", {"OWNERS": "approvers: [bob]\n"})
    scene.bob.commit(scene.repository, "main", {"new.txt": "New\n"})
    usual = RuleSource.faults_after

    def lose_the_mirror(source, *arguments):
        monkeypatch.undo()
        shutil.rmtree(source.git.path)
        return usual(source, *arguments)

    monkeypatch.setattr(RuleSource, "faults_after", lose_the_mirror)
    pull = scene.ann.open_pull(scene.repository, "rules", "Name an owner")
    scene.run_for(30)
    assert any("PR Approval Progress" in comment.body for comment in scene.ann.comments(pull))


def test_a_rules_file_that_went_with_the_mirror_is_not_remembered_as_broken(checkout):
    commit = checkout.commit({"OWNERS": "approvers: [bob]\n"})
    git = checkout.repository
    blob = git.tree(commit)["OWNERS"].blob
    stored = checkout.path / ".git" / "objects" / blob[:2] / blob[2:]
    source = RuleSource(Settings(), "acme/shop", git, Neighbours(), "github")
    gone = stored.rename(stored.with_suffix(".gone"))
    with pytest.raises(GitError):
        source.read(commit, "main")
    gone.rename(stored)
    assert source.read(commit, "main").faults == ()


@pytest.mark.parametrize(("refusals", "is_overtaken"), [(3, False), (merge.TURNS_KEPT + 1, True)])
def test_one_that_the_forge_is_still_checking_keeps_its_turn_for_a_while(stage, refusals, is_overtaken):
    scene = stage("github", NO_CI)
    slow, quick, asked = scene.open(), scene.open(), []

    def check_slowly(answer):
        scene.server.intercept("PUT", f"/{slow.pull.number}/merge$", check_slowly)
        asked.append(True)
        busy = Reply(405, {"message": "Base branch was modified. Review and try the merge again."})
        return busy if len(asked) <= refusals else answer()

    scene.server.intercept("PUT", f"/{slow.pull.number}/merge$", check_slowly)
    for pr in (slow, quick):
        pr.say(scene.bob, "/approve")
        scene.run_for(0.1)
    scene.run_for(90)
    assert slow.merged
    assert quick.merged
    *_, last = (call for call in scene.server.calls if call.path.endswith("/merge"))
    assert last.path.endswith(f"/{(slow if is_overtaken else quick).pull.number}/merge")
