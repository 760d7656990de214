"""What things cost, with warm caches. An answer of "not modified" is counted like any other."""

import pytest

from tests.community import NO_CI

pytestmark = pytest.mark.parametrize("kind", ["gitcode", "github"])


@pytest.mark.parametrize("size", [1, 400])
def test_opening_a_pull_request_of_any_size_takes_at_most_12_calls(stage, kind, size):
    scene = stage(kind, {"issue": {"required": True}})
    scene.open()
    pr = scene.community.open(scene.repository, {f"data/{n}.txt": f"{n}\n" for n in range(size)})
    calls = scene.run_for(70)
    print(len(calls), calls)  # pytest -rP shows what the docs quote
    assert all(map(pr.comment, ("status", "summary", "review")))
    assert pr.labels == {"needs-issue"}
    assert len(calls) <= 12, calls


@pytest.mark.parametrize("last", [False, True], ids=["with CI to come", "as the last thing missing"])
def test_a_comment_with_both_votes_takes_at_most_5_calls(stage, kind, last):
    scene = stage(kind, NO_CI if last else None)
    scene.open().say(scene.bob, "/lgtm")
    pr = scene.open()
    pr.say(scene.bob, "/lgtm\n/approve")
    calls = scene.run_for(70)
    print(len(calls), calls)  # pytest -rP shows what the docs quote
    assert (pr.labels, pr.merged) == ({"lgtm", "approved"}, last)
    # The merge begins by reading the pull request afresh.
    reads = [n for n, call in enumerate(calls) if call.path.endswith(f"/pulls/{pr.pull.number}")]
    assert len(calls[: reads[1]] if last else calls) <= 5, calls


def test_our_own_writes_coming_back_cost_nothing(stage, kind):
    scene = stage(kind)
    pr = scene.open()
    scene.menshen.comment(pr.pull, "/approve")
    scene.menshen.add_label(pr.pull, "kind/bug")
    scene.menshen.edit_comment(pr.pull, pr.comments[0].id, "Changed")
    assert scene.run_for(600) == []


def test_a_quiet_repository_costs_one_call_a_sweep_however_many_are_open(stage, kind):
    scene = stage(kind, NO_CI, sweep_interval="60s")
    for pr in [scene.community.open(scene.repository) for _ in range(3)]:
        if kind == "github":  # or it would be polled for a check
            pr.report("success")
    scene.run_for(900)  # the sweep's looks at them are spread over several minutes
    calls = [call for call in scene.run_for(180) if call.repository]
    assert [call.path for call in calls] == [f"/repos/{scene.repository}/pulls"] * 3


def test_the_sweep_of_many_repositories_stretches_to_a_quarter_of_the_budget(stage, kind):
    scene = stage(kind, sweep_interval="10s", forge={"calls_per_minute": 20})
    for _ in range(3):
        scene.community.repository()
    scene.run_for(1200)
    calls = scene.run_for(600)
    assert len(calls) <= 20 * 10 / 4
    assert len({call.repository.name for call in calls if call.repository}) == 4
