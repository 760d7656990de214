"""Where GitCode gives the service less to go on than the others do."""

import re

import pytest

from app.domain.pull import RepositoryRef
from app.store import pauses
from tests.community import NO_CI
from tests.standins.server import Reply

BEFORE = "def total(prices):\n    return sum(prices)\n"
BUGGY = BEFORE + "\n\ndef average(prices):\n    return total(prices) / len(price)\n"
FIXED = BUGGY.replace("len(price)", "len(prices)")
BLOCKING = {**NO_CI, "review": {"blocks_at": "P1"}}


def merges(scene):
    return [call for call in scene.server.calls if call.path.endswith("/merge")]


@pytest.fixture
def lagging(stage):
    """Its API is four seconds behind."""

    def set_up(*arguments, **settings):
        scene = stage("gitcode", *arguments, **settings)
        scene.server.lag_seconds = 4
        return scene

    return set_up


def test_a_vote_right_after_a_push_merges_the_new_head_with_no_flicker(lagging):
    scene = lagging(NO_CI)
    pr = scene.open()
    head = scene.ann.commit(scene.repository, pr.branch, {"more.txt": "More\n"})
    vote = pr.say(scene.bob, "/approve")
    calls = scene.run_for(120)
    assert pr.merged
    assert pr.head == head
    assert not pr.comment(f"reply-{vote}")
    assert [call for call in calls if call.method == "DELETE"] == []
    assert len(merges(scene)) == 1


def test_a_vote_that_is_not_listed_yet_is_not_taken_for_deleted(lagging):
    scene = lagging(NO_CI)
    pr = scene.open()
    pr.say(scene.bob, "/approve")
    at_once = scene.run_for(1)
    assert pr.labels == {"lgtm", "approved"}
    assert [call for call in at_once + scene.run_for(120) if call.method == "DELETE"] == []
    assert pr.merged


def test_a_push_that_the_api_does_not_show_yet_is_not_merged_on_the_old_vote(lagging):
    scene = lagging(NO_CI)
    pr = scene.open()
    pr.say(scene.bob, "/approve")
    scene.clockwork.loses_webhooks = True
    scene.ann.commit(scene.repository, pr.branch, {"surprise.txt": "Nobody has read this.\n"})
    scene.run_for(120)
    assert merges(scene) == []
    assert pr.labels == set()


def test_a_change_that_keeps_the_head_is_seen_once_the_api_shows_it(lagging):
    scene = lagging(NO_CI)
    pr = scene.open(title="[WIP] Add a greeting")
    pr.say(scene.bob, "/approve")
    scene.run_for(70)
    assert not pr.merged
    scene.ann.edit(pr.pull, title="Add a greeting")
    scene.run_for(70)
    assert pr.merged


def test_a_vote_deleted_with_no_webhook_does_not_merge(lagging):
    scene = lagging(NO_CI)
    pr = scene.open(title="[WIP] Add a greeting")
    vote = pr.say(scene.bob, "/approve")
    scene.run_for(70)
    scene.bob.delete_comment(pr.pull, vote)
    scene.ann.edit(pr.pull, title="Add a greeting")
    scene.run_for(70)
    assert (pr.merged, pr.labels) == (False, set())


def test_a_push_that_slips_into_the_merge_is_reported_and_nothing_follows_it(lagging):
    scene = lagging(NO_CI)
    first, second = scene.open(), scene.open()

    def push_first(answer):
        scene.ann.commit(scene.repository, first.branch, {"surprise.txt": "Nobody has read this.\n"})
        return answer()

    scene.server.intercept("PUT", "/merge", push_first)
    first.say(scene.bob, "/approve")
    second.say(scene.bob, "/approve")
    scene.run_for(300)
    assert first.head[:8] in first.comment("wrong_head")
    assert not second.merged
    assert "paused" in second.comment("status")
    with scene.clockwork.runtime.database.read() as connection:
        assert pauses.reason_for(connection, RepositoryRef("main", scene.repository), "main")


def test_a_merge_whose_answer_is_lost_is_not_asked_for_again(lagging):
    scene = lagging(NO_CI)
    pr = scene.open()
    scene.server.intercept("PUT", "/merge", lambda answer: answer() and Reply(504))
    pr.say(scene.bob, "/approve")
    scene.run_for(300)
    assert len(merges(scene)) == 1
    assert pr.comment("thanks")


def test_a_comment_whose_answer_is_lost_is_not_posted_again(lagging):
    scene = lagging(NO_CI)
    scene.server.intercept("POST", "/comments", lambda answer: answer() and Reply(502))
    pr = scene.open()
    assert sum("PR Approval Progress" in comment.body for comment in pr.comments) == 1
    pr.say(scene.bob, "/lgtm")
    scene.run_for(70)
    assert "(1/1)" in pr.comment("status")


def test_advice_opens_no_thread(stage):
    scene = stage("gitcode", NO_CI, {"cart.py": BEFORE})
    pr = scene.open({"cart.py": BUGGY})
    assert "cart.py:6" in pr.comment("review")
    assert scene.ann.inline_comments(pr.pull) == []


@pytest.mark.parametrize("way", ["fixed", "dismissed"])
def test_we_resolve_our_own_thread_and_the_merge_follows(lagging, way):
    scene = lagging(BLOCKING, {"cart.py": BEFORE})
    pr = scene.open({"cart.py": BUGGY})
    threads = [note for note in scene.ann.stored(pr.pull).notes if note.path]
    if way == "fixed":
        scene.ann.commit(scene.repository, pr.branch, {"cart.py": FIXED})
    else:
        pr.say(scene.bob, "\n".join(re.search(r"/review dismiss \w+", note.body)[0] for note in threads))
    pr.say(scene.bob, "/approve")
    scene.run_for(120)
    assert {note.resolved for note in threads} == {True}
    assert pr.merged


def test_somebody_elses_thread_blocks_until_they_resolve_it_even_with_no_webhook(stage):
    scene = stage("gitcode", NO_CI, sweep_interval="60s")
    pr = scene.open({"a.txt": "Hello\n"})
    thread = scene.cai.comment_on_line(pr.pull, "a.txt", 1, "Why?")
    scene.bob.reply(pr.pull, thread, "/approve")
    scene.run_for(600)
    assert "review threads are open" in pr.comment("status")
    assert merges(scene) == []
    scene.ann.stored(pr.pull).notes[-2].resolved = True  # with no event, and no change of time
    scene.run_for(600)
    assert pr.merged


def test_a_comment_that_the_filter_refuses_is_not_sent_again_unchanged(stage):
    scene = stage("gitcode", NO_CI)
    scene.server.unsafe = "passwd"
    pr = scene.open({"passwd.txt": "Hello\n"})
    scene.run_for(600)
    refused = [call.body["body"] for call in scene.server.calls if call.reply.status == 418]
    assert len(refused) == len(set(refused)) > 0
    pr.say(scene.bob, "/approve")
    scene.run_for(70)
    assert pr.merged


def test_another_systems_labels_are_the_ci(lagging):
    scene = lagging({"ci": {"pipelines": {"compile": {"runner": "labels", "accounts": ["cai"]}}}})
    pr = scene.open()
    pr.say(scene.bob, "/approve")
    scene.ann.add_label(pr.pull, "ci-pipeline-passed")
    scene.run_for(70)
    assert (pr.merged, pr.labels) == (False, {"lgtm", "approved"})
    scene.cai.add_label(pr.pull, "ci-pipeline-running")
    scene.run_for(600)
    scene.cai.remove_label(pr.pull, "ci-pipeline-running")
    scene.cai.add_label(pr.pull, "ci-pipeline-passed")
    scene.run_for(70)
    assert pr.merged


def test_many_commands_at_once_all_get_through_and_never_pass_the_limit(stage):
    scene = stage("gitcode", NO_CI)
    prs = [scene.community.open(scene.repository) for _ in range(6)]
    for pr in prs:
        pr.say(scene.bob, "/approve")
    calls = scene.run_for(900)
    assert all(pr.merged for pr in prs)
    assert [call for call in calls if call.reply.status == 429] == []
