"""First contact with a busy repository, a time in shadow mode, and leaving it."""

import pytest

from app.domain.pull import PullRef, RepositoryRef
from app.store import pulls, reviews, runs
from tests.community import NO_CI

pytestmark = pytest.mark.parametrize("kind", ["gitcode", "github"])
SHADOW = {"forge": {"mode": "shadow"}, "sweep_interval": "60s"}


def writes(calls):
    return [call for call in calls if call.method != "GET"]


def stored(scene, pr):
    ref = PullRef(RepositoryRef("main", scene.repository), pr.pull.number)
    with scene.clockwork.runtime.database.read() as connection:
        return pulls.load(connection, ref).verdict, reviews.load(connection, ref)


def test_first_contact_reads_one_list_and_takes_up_only_what_a_person_acts_on(stage, kind):
    scene = stage(kind, NO_CI, forge={"repositories": ["elsewhere/*"]})
    old = [scene.community.open(scene.repository) for _ in range(104)]
    for pr in old:
        pr.say(scene.bob, "/approve\n/assign\n/help")
    old[3].say(scene.cai, "/hold")
    robot = scene.admin.create_user("ascend-robot")
    scene.run_for(60)
    scene.clockwork.restart(repositories=[scene.repository])
    calls = scene.run_for(600)
    assert [call for call in calls if call.pull] == []
    assert sum(call.path.endswith("/pulls") for call in calls) == 2  # a hundred to a page

    old[0].say(robot, "The pipeline has finished.")
    old[1].say(scene.ann, "Any news?")
    old[2].say(scene.bob, "/approve")
    old[3].say(scene.bob, "/approve")
    assert {call.pull.number for call in writes(scene.run_for(120)) if call.pull} == {2, 3, 4}
    assert [pr.merged for pr in old[1:4]] == [False, True, False]
    assert "cannot tell which commit" in old[1].comment("status")
    assert len(old[1].comments) == 3  # the status, the summary and the review: no old command is answered
    assert scene.ann.stored(old[1].pull).assignees == set()


def test_shadow_mode_decides_and_reviews_but_writes_nothing(stage, kind):
    pipelines = {"compile": {"runner": "farm", "start": "auto", "gates": False}}
    scene = stage(kind, {"ci": {"pipelines": pipelines, "required": False}}, **SHADOW)
    pr = scene.open({"cart.py": "def total(prices):\n    return sum(price)\n"})
    scene.run_for(70)
    for command in (
        "/approve",
        "/compile",
        "/assign",
        "/label add a",
        "/review",
        "/check-pr",
        "/backport main",
        "/lgmt",
    ):
        pr.say(scene.bob, command)
    scene.run_for(200)
    verdict, review = stored(scene, pr)
    assert verdict.ready
    assert review.review.findings
    scene.bob.merge(pr.pull)
    scene.run_for(200)
    assert writes(scene.server.calls) == []
    with scene.clockwork.runtime.database.read() as connection:
        assert (
            runs.of_pull(connection, PullRef(RepositoryRef("main", scene.repository), pr.pull.number)) == ()
        )


def test_leaving_shadow_mode_floods_nobody_and_keeps_the_votes_that_were_proved(stage, kind):
    scene = stage(kind, NO_CI, **SHADOW)
    ready, waiting = scene.open(), scene.open()
    scene.run_for(70)
    ready.say(scene.bob, "/approve")
    waiting.say(scene.bob, "/assign\n/help")
    scene.run_for(200)
    assert stored(scene, ready)[0].ready

    scene.clockwork.restart(mode="gate")
    scene.bob.commit(scene.repository, "main", {"OWNERS": "approvers: [bob]\n"})  # which wakes them all
    assert [call for call in writes(scene.run_for(900)) if call.pull or "/statuses/" in call.path] == []

    ready.say(scene.ann, "Can this go in?")
    waiting.say(scene.ann, "And this?")
    scene.run_for(120)
    assert ready.merged
    assert len(waiting.comments) == 3
    assert scene.ann.stored(waiting.pull).assignees == set()
