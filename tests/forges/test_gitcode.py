"""GitCode's traps. Payloads of edits and updates are assumptions: none was ever recorded."""

import json
from datetime import datetime

import pytest

from app.domain.errors import Postponed, Unavailable
from app.domain.event import EventKind
from app.domain.pull import Access, HistoryKind
from app.forges.errors import MalformedPayload, MergeRefused, NotFound, Rejected
from app.forges.forge import InlineComment
from app.forges.gitcode import payloads
from app.forges.gitcode.api import api_url
from app.forges.gitcode.webhooks import GitCodeWebhooks
from tests.standins.server import Reply, signature

WEBHOOKS = GitCodeWebhooks()
WRITTEN = "2026-03-04T10:00:00+08:00"
MERGE_REQUEST = {"id": 880011, "iid": 7, "target_branch": "master", "last_commit": {"id": "a" * 40}}
COMMON = {
    "uuid": "7_0b1c",
    "project": {"name": "Shown Name", "path_with_namespace": "Acme/engine"},
    "user": {"id": 12, "username": "Lin", "name": "林"},
}


def note(**changes):
    attributes = {
        "id": 501,
        "discussion_id": "d" * 40,
        "author_id": 12,
        "note": "/lgtm",
        "noteable_type": "MergeRequest",
    }
    attributes |= {"created_at": WRITTEN, "updated_at": WRITTEN, **changes}
    return {**COMMON, "object_kind": "note", "object_attributes": attributes, "merge_request": MERGE_REQUEST}


@pytest.mark.parametrize(
    ("headers", "accepted"),
    [
        ({"x-gitcode-token": "secret"}, True),
        ({"x-gitcode-signature-256": signature("secret", b"{}")}, True),
        ({"x-gitcode-token": "Secret"}, False),
        ({"x-gitcode-token": "密码"}, False),
        ({"x-gitcode-signature-256": signature("secret", b"{ }")}, False),
        ({"x-gitcode-signature-256": "secret"}, False),
        ({}, False),
    ],
)
def test_a_delivery_needs_the_password_or_the_signature(headers, accepted):
    assert WEBHOOKS.verify(headers, b"{}", "secret") is accepted


@pytest.mark.parametrize(
    "extra", [{"extend_attributes": None}, {"merge_request": MERGE_REQUEST}], ids=["2024", "2025"]
)
def test_the_kind_and_id_come_from_the_signed_body(extra):
    payload = {**COMMON, **extra, "object_kind": "merge_request", "object_attributes": MERGE_REQUEST}
    event = WEBHOOKS.parse({"x-gitcode-event": "Note Hook", "x-gitcode-delivery": "other"}, payload)
    assert (event.id, event.kind, event.repository, event.sender) == (
        "7_0b1c",
        EventKind.PULL,
        "Acme/engine",
        "lin",
    )
    assert (event.number, event.head, event.target, event.comment) == (7, "a" * 40, "master", None)


def test_only_a_note_that_looks_new_is_bound_to_the_head():
    new = WEBHOOKS.parse({}, note()).comment
    assert (new.id, new.author, new.edited, new.head, new.target) == ("501", "lin", False, "a" * 40, "master")
    for hint in ({"updated_at": "2026-03-04T02:00:09Z"}, {"updated_by_id": 12}):
        edited = WEBHOOKS.parse({}, note(**hint)).comment
        assert (edited.edited, edited.head) == (True, None)
    assert WEBHOOKS.parse({}, note(author_id=13)).comment is None
    assert WEBHOOKS.parse({}, note(system=True)).comment is None
    assert WEBHOOKS.parse({}, note(noteable_type="Issue")) is None


@pytest.mark.parametrize("payload", [[], {"object_kind": "note"}, note(created_at="")])
def test_a_broken_payload_is_named_as_such(payload):
    with pytest.raises(MalformedPayload):
        WEBHOOKS.parse({}, payload)


def test_the_api_of_the_public_service_has_a_host_of_its_own():
    assert api_url("https://gitcode.com") == "https://api.gitcode.com/api/v5"
    assert api_url("https://code.example.test") == "https://code.example.test/api/v5"


@pytest.mark.parametrize(
    ("member", "access"),
    [
        ({"access_level": 50, "permission": "admin"}, Access.ADMIN),
        ({"access_level": 30, "permission": "write"}, Access.PUSH),
        ({"access_level": 20, "permission": "write"}, Access.MEMBER),
        ({"access_level": 0, "permission": "read"}, Access.STRANGER),
        ({"permission": "read"}, Access.STRANGER),
        ({"permission": "write"}, Access.UNKNOWN),
    ],
)
def test_access_goes_by_level(member, access):
    assert payloads.access(member) is access


@pytest.mark.parametrize(
    ("action", "content", "entries"),
    [
        (
            "label",
            "add label keeper_approved, kind/bug",
            [(HistoryKind.LABELLED, "keeper_approved"), (HistoryKind.LABELLED, "kind/bug")],
        ),
        ("enterprise_label", "delete label lgtm", [(HistoryKind.UNLABELLED, "lgtm")]),
        ("other", "added 2 commits\nadd label approved", [(HistoryKind.FORCE_PUSHED, "")]),
        ("title", "changed title from **a** to **force_push the target branch**", []),
        ("description", "add label approved", []),
    ],
)
def test_the_log_is_read_by_whole_names_and_never_from_peoples_text(action, content, entries):
    item = {"action": action, "content": content, "created_at": WRITTEN, "user": {"login": "CI"}}
    found = list(payloads.history_entries(item))
    assert [(entry.kind, entry.subject) for entry in found] == entries
    assert all((entry.actor, entry.at) == ("ci", datetime.fromisoformat(WRITTEN)) for entry in found)


@pytest.mark.parametrize(
    ("code", "error"), [(200, Unavailable), (404, NotFound), (403, Rejected), (429, Postponed)]
)
def test_an_error_inside_a_200_is_an_error(gitcode, code, error):
    gitcode.server.intercept(
        "POST", "/labels", lambda _: Reply(200, {"error_code": code, "error_message": "No"})
    )
    with pytest.raises(error):
        gitcode.forge.add_labels(gitcode.ref, ["lgtm"])


def test_a_comment_may_speak_of_an_error_message(gitcode):
    assert gitcode.forge.create_comment(gitcode.ref, json.dumps({"error_message": "x"})).isdecimal()


def test_a_comments_id_is_found_where_the_answer_has_only_the_threads(gitcode):
    gitcode.server.gives_note_id = False
    gitcode.forge.edit_comment(gitcode.ref, gitcode.forge.create_comment(gitcode.ref, "One"), "Two")
    assert [comment.body for comment in gitcode.owner.comments(gitcode.pull)] == ["Two"]


def test_a_list_is_whole_with_no_totals_and_with_pages_of_twenty(gitcode):
    server = gitcode.server
    server.sends_totals = False
    for number in range(45):
        gitcode.owner.comment(gitcode.pull, f"No. {number}")

    def ignore_the_page_size(answer):
        del server.calls[-1].query["per_page"]
        return answer()

    for _ in range(3):
        server.intercept("GET", "/comments", ignore_the_page_size)
    assert len(gitcode.forge.comments(gitcode.ref)) == 45


def test_a_comment_that_trips_the_filter_is_sent_without_its_code_and_never_twice_alike(gitcode):
    gitcode.forge.create_comment(gitcode.ref, "Unsafe:\n\n````html\n<script>\n```\n````\n\nMend it.")
    assert [comment.body for comment in gitcode.owner.comments(gitcode.pull)] == ["Unsafe:\n\n…\n\nMend it."]
    gitcode.server.calls.clear()
    gitcode.forge.create_comment(gitcode.ref, "It reads /etc/passwd")
    assert "refused the text" in gitcode.owner.comments(gitcode.pull)[-1].body
    # A thread that said only that would block the merge for nothing.
    with pytest.raises(Rejected, match="unsafe"):
        gitcode.forge.post_inline_comments(
            gitcode.ref, gitcode.head, [InlineComment("app.py", 3, 3, "<script>")]
        )
    assert [call.reply.status for call in gitcode.server.calls] == [418, 201, 418]


def test_an_open_thread_blocks_the_merge_until_we_resolve_it(gitcode):
    forge, ref = gitcode.forge, gitcode.ref
    forge.post_inline_comments(ref, gitcode.head, [InlineComment("app.py", 3, 3, "Wrong sign")])
    assert forge.pull(ref).open_threads
    with pytest.raises(MergeRefused, match="discussion not resolved") as refusal:
        forge.merge(forge.pull(ref), "squash", "Title", "")
    assert not refusal.value.passing
    forge.resolve_thread(ref, *forge.own_inline_comments(ref))
    assert [comment.resolved for comment in forge.own_inline_comments(ref)] == [True]
    assert not forge.pull(ref).open_threads


@pytest.mark.parametrize("status", [200, 400, 500])
@pytest.mark.parametrize(
    ("text", "passing"), [("git update-ref: exit status 128", True), ("Failed to squash", False)]
)
def test_a_refused_merge_is_known_by_its_text_whatever_the_code(gitcode, status, text, passing):
    gitcode.server.intercept("PUT", "/merge", lambda _: gitcode.server.error(status, text))
    with pytest.raises(MergeRefused, match=text) as refusal:
        gitcode.forge.merge(gitcode.forge.pull(gitcode.ref), "squash", "Title", "")
    assert refusal.value.passing is passing


def test_a_merge_with_no_clear_answer_is_not_called_refused(gitcode):
    gitcode.server.intercept("PUT", "/merge", lambda answer: answer() and Reply(504))
    with pytest.raises(Unavailable):
        gitcode.forge.merge(gitcode.forge.pull(gitcode.ref), "squash", "Title", "")


def test_no_wait_for_the_budget_comes_between_the_last_look_and_the_merge(gitcode):
    class Budget:
        def take(self, urgency, made, count):
            paid_after.extend([len(gitcode.server.calls)] * count)
            return 0

    paid_after, pull = [], gitcode.forge.pull(gitcode.ref)
    gitcode.server.calls.clear()
    gitcode.connect(Budget()).merge(pull, "squash", "Title", "")
    assert [call.method for call in gitcode.server.calls] == ["GET", "PUT"]
    assert paid_after == [0, 0]
