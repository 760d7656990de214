"""Rule 3 where a comment's event names no head, and Actions as the CI."""

from tests.community import NO_CI

SURPRISE = {"surprise.txt": "Nobody has read this.\n"}


def test_a_vote_is_not_carried_to_a_head_that_was_pushed_before_we_looked(stage):
    scene = stage("github", NO_CI)
    pr = scene.open()
    vote = pr.say(scene.bob, "/approve")
    scene.ann.commit(scene.repository, pr.branch, SURPRISE)
    scene.run_for(70)
    assert (pr.merged, pr.labels) == (False, set())
    assert "cannot tell which commit" in pr.comment(f"reply-{vote}")
    pr.say(scene.bob, "/approve")
    scene.run_for(70)
    assert pr.merged


def test_a_vote_on_a_head_that_came_and_went_unseen_does_not_count_for_the_first(stage):
    scene = stage("github", NO_CI)
    pr = scene.open(SURPRISE)
    first, scene.clockwork.loses_webhooks = pr.head, True
    scene.ann.commit(scene.repository, pr.branch, {"surprise.txt": "Harmless\n"})
    scene.clockwork.loses_webhooks = False
    vote = pr.say(scene.bob, "/approve")
    scene.clockwork.loses_webhooks = True
    scene.ann.force_push(scene.repository, pr.branch, first)
    scene.run_for(70)
    assert not pr.merged
    assert "cannot tell which commit" in pr.comment(f"reply-{vote}")


def test_a_vote_whose_webhook_was_lost_counts_if_nothing_was_pushed(stage):
    scene = stage("github", NO_CI, sweep_interval="60s")
    pr = scene.open()
    scene.clockwork.loses_webhooks = True
    pr.say(scene.bob, "/approve")
    scene.run_for(200)
    assert pr.merged


def test_a_review_carries_a_command_only_as_it_was_submitted(stage):
    scene = stage("github", NO_CI, sweep_interval="60s")
    honest, tampered = scene.open(), scene.open()
    scene.bob.approve(honest.pull, "/approve")
    scene.clockwork.loses_webhooks = True
    scene.ann.edit_comment(tampered.pull, scene.bob.approve(tampered.pull, "Fine by me"), "/approve")
    scene.run_for(200)
    assert honest.merged
    assert (tampered.merged, tampered.labels) == (False, {"lgtm"})


def test_a_vote_in_a_reply_to_an_inline_comment_counts(stage):
    scene = stage("github", NO_CI)
    pr = scene.open({"a.txt": "Hello\n"})
    scene.bob.reply(pr.pull, scene.cai.comment_on_line(pr.pull, "a.txt", 1, "Why?"), "/approve")
    scene.run_for(70)
    assert pr.merged


def test_retry_runs_the_failed_job_again_and_stop_cancels_it(stage):
    scene = stage("github")
    pr = scene.open()
    run = scene.server.start_workflow(scene.repository, pr.head, ["unit", "gpu"])
    scene.server.finish_job(run, "unit", "success")
    scene.server.finish_job(run, "gpu", "failure")
    pr.say(scene.bob, "/approve")
    scene.run_for(70)
    assert "ci-pipeline-failed" in pr.labels

    for command, conclusion in (("/retry", None), ("/stop", "cancelled"), ("/retry", None)):
        pr.say(scene.ann, command)
        scene.run_for(70)
        assert [job["conclusion"] for job in run.jobs.values()] == ["success", conclusion]
    assert not pr.merged
    scene.server.finish_job(run, "gpu", "success")
    scene.run_for(70)
    assert pr.merged


def test_expired_checks_are_run_again_no_more_at_once_than_the_cap(stage):
    scene = stage("github", {"ci": {"expires_after": "1h"}}, forge={"max_automatic": 1})
    prs = [scene.open(), scene.open()]
    runs = [scene.server.start_workflow(scene.repository, pr.head, ["unit"]) for pr in prs]
    for run in runs:
        scene.server.finish_job(run, "unit", "success")
    scene.run_for(3700)
    for pr in prs:
        pr.say(scene.bob, "/approve")
        scene.run_for(70)
    assert [run.jobs["unit"]["conclusion"] for run in runs] == [None, "success"]
    assert "Waiting for a free machine" in prs[1].comment("status")
    scene.server.finish_job(runs[0], "unit", "success")
    scene.run_for(70)
    assert (prs[0].merged, prs[1].merged, runs[1].jobs["unit"]["conclusion"]) == (True, False, None)


def test_a_forks_workflow_that_awaits_approval_blocks_this_head_and_not_the_next(stage):
    scene = stage("github")
    fork = scene.eve.fork(scene.repository)
    head = scene.eve.commit(fork, "fix", SURPRISE)
    pull = scene.eve.open_pull(scene.repository, "eve:fix", "Fix it")
    scene.server.start_workflow(scene.repository, head, ["unit"], awaits_approval=True)
    scene.cai.set_status(scene.repository, head, "success", "cla")
    scene.run_for(70)
    scene.bob.comment(pull, "/approve")
    scene.run_for(70)
    assert scene.bob.state(pull).state == "open"

    head = scene.eve.commit(fork, "fix", {"more.txt": "More\n"})
    scene.server.finish_job(scene.server.start_workflow(scene.repository, head, ["unit"]), "unit", "success")
    scene.cai.set_status(scene.repository, head, "success", "cla")
    scene.run_for(70)
    scene.bob.comment(pull, "/approve")
    scene.run_for(70)
    assert scene.bob.state(pull).state == "merged"


def test_a_head_that_waits_for_ci_is_polled_ever_less_often(stage):
    scene = stage("github", sweep_interval="60s")
    pr = scene.open()
    pr.say(scene.bob, "/approve")
    spells = [sum(call.path.endswith("/check-runs") for call in scene.run_for(900)) for _ in range(2)]
    assert 0 < spells[1] < spells[0] / 2
    scene.clockwork.loses_webhooks = True
    pr.report("success")
    scene.run_for(700)
    assert pr.merged
