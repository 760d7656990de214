"""What the `Forge` interface promises, on real Gitea and on both stand-ins."""

import subprocess
from datetime import timedelta

import pytest

from app.domain.event import EventKind
from app.domain.pull import Access, HistoryKind, Issue, PullRef, PullState
from app.forges.errors import MergeRefused, NotFound, Rejected
from app.forges.forge import InlineComment
from tests.community import SECRET, eventually
from tests.forges.scene import Receiver


def merge(forge, pull, method="squash"):
    def attempt():
        try:
            forge.merge(pull, method, "Change x3", "Reviewed")
        except MergeRefused as refusal:
            assert refusal.passing, refusal
            return False
        return True

    eventually(attempt)


def test_a_pull_request_from_a_fork_is_read_and_its_head_can_be_fetched(scene):
    pull = scene.forge.pull(scene.ref)
    assert (pull.title, pull.author, pull.state) == ("Change x3", scene.author.login.lower(), PullState.OPEN)
    assert (pull.head, pull.target, pull.merge_commit) == (scene.head, "main", None)
    assert scene.forge.pull_url(scene.ref) == scene.pull.url
    remote = scene.forge.remote(scene.repository)
    name = remote.pull_ref.format(number=scene.ref.number)
    assert scene.head in subprocess.check_output(["git", "ls-remote", remote.url, name], text=True)
    with pytest.raises(NotFound):
        scene.forge.pull(PullRef(scene.ref.repository, 999))


def test_lists_give_what_is_open_or_what_has_changed(scene):
    forge, repository = scene.forge, scene.repository
    assert [(each.name, each.private) for each in forge.repositories(scene.organisation)] == [
        (repository, False)
    ]
    assert [each.name for each in forge.repositories(scene.author.login)] == [scene.fork]
    assert forge.repository(repository) in forge.repositories(None)
    assert [pull.ref for pull in forge.pulls(repository, None)] == [scene.ref]
    scene.author.close(scene.pull)
    closed_at = forge.pull(scene.ref).updated_at
    assert forge.pulls(repository, None) == []
    assert [pull.state for pull in forge.pulls(repository, closed_at)] == [PullState.CLOSED]
    assert forge.pulls(repository, closed_at + timedelta(seconds=1)) == []


def test_people_have_the_access_that_they_were_given(scene):
    people = {
        scene.bot: Access.ADMIN,
        scene.owner: Access.PUSH,
        scene.reader: Access.MEMBER,
        scene.author: Access.STRANGER,
    }
    assert {person: scene.forge.access(scene.repository, person.login.lower()) for person in people} == people
    assert scene.forge.access(scene.repository, "nobody-at-all") is Access.STRANGER
    assert scene.owner.login.lower() in scene.forge.pushers(scene.repository)
    assert scene.forge.own_login() == scene.bot.login.lower()


def test_a_comment_has_one_id_in_its_webhook_and_in_the_list(scene):
    with Receiver(scene) as receiver:
        scene.forge.install_webhook(scene.repository, receiver.url, "an earlier secret")
        scene.forge.install_webhook(scene.repository, receiver.url, SECRET)
        scene.owner.comment(scene.pull, "/lgtm\n看起来不错")
        event = receiver.next(lambda event: event.kind is EventKind.COMMENT)
        (listed,) = scene.forge.comments(scene.ref)
        assert (event.repository, event.number) == (scene.repository, scene.ref.number)
        assert event.sender == event.comment.author == listed.author == scene.owner.login.lower()
        assert (event.comment.id, event.comment.body, event.comment.edited) == (listed.id, listed.body, False)
        assert event.comment.head == (None if scene.kind == "github" else scene.head)
        assert listed.head is None

        head = scene.push()
        assert receiver.next(lambda event: event.head == head).kind is EventKind.PULL
        scene.owner.commit(scene.repository, "main", {"other.py": ""})
        assert receiver.next(lambda event: event.kind is EventKind.PUSH).sender == scene.owner.login.lower()


def test_our_comments_are_written_edited_and_found_again(scene):
    forge, ref = scene.forge, scene.ref
    comment_id = forge.create_comment(ref, "Draft")
    forge.edit_comment(ref, comment_id, "代码审查")
    assert [(each.id, each.author, each.body) for each in forge.comments(ref)] == [
        (comment_id, forge.own_login(), "代码审查")
    ]
    forge.post_inline_comments(
        ref, scene.head, [InlineComment("app.py", 2, 3, "Why?"), InlineComment("app.py", 4, 4, "And?")]
    )
    assert {(each.path, each.line) for each in scene.owner.inline_comments(scene.pull)} == {
        ("app.py", 3),
        ("app.py", 4),
    }
    assert {(each.end_line, each.body) for each in forge.own_inline_comments(ref)} == {
        (3, "Why?"),
        (4, "And?"),
    }


def test_labels_change_without_touching_others_and_the_history_says_who(scene):
    forge, ref = scene.forge, scene.ref
    forge.create_label(scene.repository, "lgtm", "#00aa00")
    scene.owner.add_label(scene.pull, "help wanted")
    forge.add_labels(ref, ["lgtm", "acme-cla/yes", "hold"])
    forge.remove_labels(ref, ["acme-cla/yes", "hold", "never-set"])
    assert forge.pull(ref).labels == {"help wanted", "lgtm"}
    assert forge.labels(scene.repository) >= {"lgtm", "acme-cla/yes"}
    set_by = {
        entry.subject: entry.actor for entry in forge.history(ref) if entry.kind is HistoryKind.LABELLED
    }
    assert (set_by["help wanted"], set_by["lgtm"]) == (scene.owner.login.lower(), forge.own_login())


def test_a_retarget_is_in_the_history(scene):
    scene.owner.commit(scene.repository, "release/1.0", {"VERSION": "1\n"})
    scene.author.retarget(scene.pull, "release/1.0")
    assert [entry.kind for entry in scene.forge.history(scene.ref)] == [HistoryKind.RETARGETED]
    assert scene.forge.required_checks(scene.repository, "release/1.0") == []


@pytest.mark.parametrize("method", ["squash", "merge", "rebase"])
def test_only_the_head_that_is_named_is_merged(scene, method):
    forge, stale = scene.forge, scene.forge.pull(scene.ref)
    head = scene.push()
    eventually(lambda: forge.pull(scene.ref).head == head)
    with pytest.raises(MergeRefused):
        forge.merge(stale, method, "Change x3", "")
    assert scene.owner.state(scene.pull).state == "open"

    merge(forge, forge.pull(scene.ref), method)
    merged = forge.pull(scene.ref)
    assert (merged.state, merged.merged_by) == (PullState.MERGED, forge.own_login())
    listing = subprocess.check_output(
        ["git", "ls-remote", scene.owner.git_url(scene.repository), "main"], text=True
    )
    assert listing.split()[0] == merged.merge_commit
    with pytest.raises(MergeRefused) as refusal:
        forge.merge(merged, method, "Change x3", "")
    assert not refusal.value.passing


def test_a_pull_request_that_we_open_is_found_again(scene):
    forge = scene.forge
    assert forge.find_pull(scene.repository, "fix", "main") is None  # that one is the fork's
    head = scene.bot.commit(scene.repository, "backport/1", {"port.py": ""})
    created = forge.create_pull(scene.repository, "backport/1", "main", "Port it", "From #1")
    assert (created.head, created.body) == (head, "From #1")
    assert forge.find_pull(scene.repository, "backport/1", "main").ref == created.ref


def test_people_are_assigned_and_asked_to_review(stand_in):
    forge, stored = stand_in.forge, stand_in.owner.stored(stand_in.pull)
    for change in (forge.assign, forge.request_reviews):
        change(stand_in.ref, [stand_in.owner.login.lower()], remove=False)
        change(stand_in.ref, [stand_in.reader.login.lower(), stand_in.bot.login.lower()], remove=False)
        change(stand_in.ref, [stand_in.bot.login.lower()], remove=True)
        with pytest.raises(Rejected):
            change(stand_in.ref, ["nobody-at-all"], remove=False)
    assert stored.assignees == stored.reviewers == {stand_in.owner.login, stand_in.reader.login}


def test_a_linked_issue_is_closed_and_a_milestone_set(stand_in):
    forge, repository = stand_in.forge, stand_in.repository
    number = stand_in.author.open_issue(repository, "x3 has the wrong sign")
    stand_in.author.edit(stand_in.pull, body=f"Fixes #{number}, fixes #999 and fixes #{stand_in.ref.number}")
    (issue,) = forge.linked_issues(forge.pull(stand_in.ref))
    assert issue == Issue(repository, str(number), open=True)
    forge.close_issue(issue)
    assert forge.linked_issues(forge.pull(stand_in.ref)) == [Issue(repository, str(number), open=False)]

    stand_in.owner.create_milestone(repository, "1.0")
    forge.set_milestone(stand_in.ref, "1.0")
    assert stand_in.owner.stored(stand_in.pull).milestone == "1.0"
    with pytest.raises(NotFound):
        forge.set_milestone(stand_in.ref, "2.0")


def test_a_reply_in_a_thread_is_a_comment_too(stand_in):
    with Receiver(stand_in) as receiver:
        stand_in.forge.install_webhook(stand_in.repository, receiver.url, SECRET)
        first = stand_in.owner.comment_on_line(stand_in.pull, "app.py", 3, "Why?")
        stand_in.owner.reply(stand_in.pull, first, "/lgtm")
        delivered = receiver.next(lambda event: event.comment and event.comment.body == "/lgtm").comment
    assert (delivered.id, "/lgtm") in [(each.id, each.body) for each in stand_in.forge.comments(stand_in.ref)]


def test_a_push_through_git_that_rewrites_the_head_is_in_the_history(stand_in, checkout):
    address = stand_in.author.git_url(stand_in.fork)
    checkout.git("pull", "--quiet", address, "main")
    head = checkout.commit({"other.py": ""})
    checkout.git("push", "--force", address, "HEAD:fix")
    assert stand_in.forge.pull(stand_in.ref).head == head
    assert [entry.kind for entry in stand_in.forge.history(stand_in.ref)] == [HistoryKind.FORCE_PUSHED]


def test_one_inline_comment_that_cannot_be_placed_does_not_lose_the_rest(stand_in):
    comments = [
        InlineComment(path, line, line, "Why?")
        for path, line in [("app.py", 2), ("gone.py", 1), ("app.py", 3)]
    ]
    with pytest.raises(Rejected):
        stand_in.forge.post_inline_comments(stand_in.ref, stand_in.head, comments)
    assert [each.line for each in stand_in.owner.inline_comments(stand_in.pull)] == [2, 3]


def test_a_long_conversation_is_read_whole(stand_in):
    written = [str(stand_in.owner.comment(stand_in.pull, f"No. {n}")) for n in range(100)]
    assert [comment.id for comment in stand_in.forge.comments(stand_in.ref)] == written
    written.append(str(stand_in.owner.comment(stand_in.pull, "/hold")))
    assert [comment.id for comment in stand_in.forge.comments(stand_in.ref)] == written
