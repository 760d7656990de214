from dataclasses import replace

import pytest

from app.domain.pull import Comment
from app.gate.remarks import Transcript
from app.render.translations import plain
from tests.gate.scene import HEAD, START, Scene


def edit(first, *later):
    """Bob writes a comment and edits it. Returns the scene, and the replies that the edits got."""
    scene, replies = Scene(), []
    written = Comment("1", "bob", first, scene.now, head=HEAD)
    for comment in (written, *(replace(written, body=body, edited=True, head=None) for body in later)):
        stored = {remark.comment.id: remark for remark in scene.facts.remarks}
        transcript = Transcript(stored, "menshen", frozenset(), START, scene.later(minutes=1).now)
        transcript.compare_with([comment])
        notices = scene.given(remarks=transcript.in_order()).decide().notices
        replies += [plain("en", said) for notice in notices for said in notice.messages if comment.edited]
    return scene, replies


def test_a_vote_mended_by_an_edit_does_not_count_and_its_author_is_told_once():
    scene, (reply,) = edit("/aprove", "/approve", "/approve", "Nice.\n/approve")
    assert "edited comment" in reply
    assert not scene.verdict.ready


def test_an_edit_that_adds_no_command_changes_nothing():
    scene, replies = edit("/approve\nNcie", "/approve\nNice")
    assert (scene.blockers, replies) == ([], [])


def test_an_edit_can_stop_the_merge():
    assert edit("/approve", "/approve cancel")[0].blockers == ["votes"]
    assert edit("/approve", "/approve\n/hold")[0].blockers == ["hold"]


@pytest.mark.parametrize(("last_line", "answered"), [("/hold see the log", True), ("/usr/lib", False)])
def test_a_command_at_the_end_of_a_comment_that_is_too_long_to_store_gets_its_reply(last_line, answered):
    transcript = Transcript({}, "menshen", frozenset(), START, START)
    transcript.compare_with([Comment("1", "bob", "log\n" * 100_000 + last_line, START)])
    stored = transcript.remarks["1"].comment.body
    assert len(stored) < 70_000
    assert ("no command in it has run" in Scene().say("bob", stored)) is answered
