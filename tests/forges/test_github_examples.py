"""Our readers on GitHub's own examples."""

import pytest

from app.domain.event import EventKind
from app.domain.pull import PullRef, RepositoryRef
from app.forges.github.webhooks import SUBSCRIPTIONS, GitHubWebhooks
from tests.forges import octokit
from tests.standins.server import Reply

pytestmark = pytest.mark.skipif(not octokit.FOLDER, reason="OCTOKIT_DIR is not set; .ci/run sets it")


def test_every_example_delivery_is_read_or_ignored():
    heard = set()
    for name, payload in octokit.deliveries():
        if name == "issue_comment":  # all of these are on plain issues
            payload["issue"]["pull_request"] = {"url": payload["issue"]["url"]}
        if not (event := GitHubWebhooks().parse({"x-github-event": name}, payload)):
            continue
        heard.add(name)
        assert event.repository == payload["repository"]["full_name"]
        assert event.sender == payload["sender"]["login"].lower()
        if pull := payload.get("pull_request"):
            assert (event.number, event.head, event.target) == (
                pull["number"],
                pull["head"]["sha"],
                pull["base"]["ref"],
            )
        if event.kind is EventKind.CHECK:
            assert len(event.head) == 40
        if comment := payload.get("comment"):
            assert event.comment.id == f"{'inline-' if pull else ''}{comment['id']}"
            assert (event.comment.body, event.comment.head) == (comment["body"], None)
            assert event.comment.edited is (payload["action"] != "created")
        if payload.get("action") == "submitted":
            assert (event.comment.head, event.comment.edited) == (payload["review"]["commit_id"], False)
    assert heard == set(SUBSCRIPTIONS)


def test_every_example_answer_is_read(github, github_description):
    server, forge, repository = github.server, github.forge, "octocat/Hello-World"
    for _ in range(30):
        server.intercept("GET", "", lambda _: Reply(200, github_description.example(server.calls[-1].path)))
    ref = PullRef(RepositoryRef("main", repository), 1347)
    pull = forge.pull(ref)
    assert (pull.ref, pull.author, pull.target, pull.labels) == (ref, "octocat", "master", {"bug"})
    assert [each.head for each in forge.pulls(repository, None)] == [pull.head]
    assert sorted(comment.id for comment in forge.comments(ref)) == ["1", "inline-10"]
    assert [review.id for review in forge.reviews(ref)] == ["review-80"]
    assert [(each.line, each.end_line) for each in forge.own_inline_comments(ref)] == [(1, 2)]
    assert {"continuous-integration/jenkins", "mighty_readme"} <= {
        job.name for job in forge.checks(repository, pull.head)
    }
    assert forge.required_checks(repository, "main") == []
    assert forge.access(repository, "octocat").name == "ADMIN"
    assert forge.repository(repository).name == repository
    assert all(entry.actor == "octocat" for entry in forge.history(ref))
    server.calls.clear()  # they are GitHub's answers, so not the stand-in's to answer for
