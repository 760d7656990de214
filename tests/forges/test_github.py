"""What is particular to GitHub."""

import time
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from app.domain.ci import JobState
from app.domain.errors import MenshenError, Postponed
from app.domain.event import EventKind
from app.domain.pull import Access, Stance
from app.forges.errors import MergeRefused, NotFound, Rejected
from app.forges.forge import InlineComment
from app.forges.github.api import api_url
from tests.community import SECRET
from tests.forges.scene import Receiver
from tests.standins.server import Reply


def states(github):
    return {job.name: job.state for job in github.forge.checks(github.repository, github.head)}


def run_workflow(github, results, workflow="CI"):
    run = github.server.start_workflow(github.repository, github.head, results, workflow)
    for name, conclusion in results.items():
        if conclusion:
            github.server.finish_job(run, name, conclusion)
    return run


@pytest.fixture
def app(github, tmp_path):
    key = rsa.generate_private_key(65537, 2048)
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    (tmp_path / "app.pem").write_bytes(key.private_bytes(*pem, serialization.NoEncryption()))
    github.admin.create_organisation("other")
    github.admin.create_repository("other/secret", private=True)
    app_id = github.server.install_app("menshen", key.public_key(), [github.organisation, "other"])
    return github.connect(token="", app_id=app_id, private_key_file=tmp_path / "app.pem")


@pytest.mark.parametrize(
    ("web", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://git.example.test", "https://git.example.test/api/v3"),
    ],
)
def test_the_api_is_found_from_the_web_address(web, api):
    assert api_url(web) == api


def test_an_app_uses_each_accounts_own_token(github, app):
    assert app.own_login() == "menshen[bot]"
    assert [each.name for each in app.repositories(None)] == [github.repository, "other/secret"]
    assert app.repository("other/secret").private
    app.create_comment(github.ref, "Hello")
    assert [(each.author, each.by_bot) for each in app.comments(github.ref)] == [("menshen[bot]", True)]
    assert app.remote("other/secret").password != app.remote(github.repository).password
    assert sum(call.path.endswith("/access_tokens") for call in github.server.calls) == 2
    with pytest.raises(NotFound, match="not installed for elsewhere"):
        app.repository("elsewhere/app")
    with Receiver(github) as receiver:
        app.install_webhook(github.repository, receiver.url, SECRET)
        app.add_labels(github.ref, ["lgtm"])
        assert receiver.next(lambda event: event.kind is EventKind.LABELS).sender == app.own_login()


def test_an_apps_token_is_renewed_before_it_ends(github, app):
    github.server.token_life = timedelta(minutes=5)
    assert app.remote(github.repository).password != app.remote(github.repository).password


def test_a_key_that_is_none_is_named(github, tmp_path):
    (tmp_path / "app.pem").write_text("not a key")
    with pytest.raises(MenshenError, match=r"app\.pem cannot be read"):
        github.connect(token="", app_id=1, private_key_file=tmp_path / "app.pem").own_login()


def test_an_unchanged_answer_is_not_sent_again_and_a_changed_one_is(github):
    first = github.forge.pull(github.ref)
    assert github.forge.pull(github.ref) == first
    assert github.push() == github.forge.pull(github.ref).head
    assert [call.reply.status for call in github.server.calls] == [200, 304, 200]


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (Reply(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": 17}), 17),
        (Reply(403, {"message": "You have exceeded a secondary rate limit."}), 60),
        (Reply(429, {"message": "Slow down"}, {"Retry-After": 5}), 5),
    ],
)
def test_a_secondary_limit_postpones(github, reply, seconds):
    github.server.intercept("POST", "/comments", lambda _: reply)
    with pytest.raises(Postponed) as postponed:
        github.forge.create_comment(github.ref, "Hello")
    assert postponed.value.seconds == seconds


def test_the_hourly_limit_postpones_until_its_reset_and_a_plain_403_does_not(github):
    with pytest.raises(Rejected):
        github.connect(token=github.reader.token).add_labels(github.ref, ["lgtm"])
    github.server.hourly_limit, github.server.reset_at = 0, int(time.time()) + 900
    with pytest.raises(Postponed) as postponed:
        github.forge.pull(github.ref)
    assert 800 < postponed.value.seconds < 903


def test_access_that_a_token_may_not_read_is_unknown(github):
    assert github.connect(token=github.reader.token).access(github.repository, "anyone") is Access.UNKNOWN


def test_a_team_is_listed(github):
    assert github.forge.team_members(f"{github.organisation}/owners") == {github.bot.login.lower()}
    assert github.forge.team_members(f"{github.organisation}/none") == frozenset()


def test_only_the_webhook_vouches_for_a_reviews_text(github):
    with Receiver(github) as receiver:
        github.forge.install_webhook(github.repository, receiver.url, SECRET)
        review = github.owner.approve(github.pull, "Fine")
        delivered = receiver.next(lambda event: event.kind is EventKind.REVIEW).comment
    voted_on = github.head
    github.push()
    github.author.edit_comment(github.pull, review, "/approve")
    (listed,) = github.forge.reviews(github.ref)
    assert (delivered.body, delivered.edited, delivered.head, delivered.target) == (
        "Fine",
        False,
        voted_on,
        "main",
    )
    assert (listed.id, listed.stance, listed.edited, listed.head) == (
        delivered.id,
        Stance.APPROVED,
        True,
        voted_on,
    )


def test_reactions_reach_both_kinds_of_comment(github):
    github.owner.comment(github.pull, "/retry")
    github.owner.comment_on_line(github.pull, "app.py", 3, "/retry")
    for comment in github.forge.comments(github.ref):
        github.forge.acknowledge(github.ref, comment.id)
    assert [note.reactions for note in github.owner.stored(github.pull).notes] == [["+1"], ["+1"]]


def test_inline_comments_are_one_call(github):
    github.forge.post_inline_comments(
        github.ref, github.head, [InlineComment("app.py", n, n, "Why?") for n in (1, 2, 3)]
    )
    assert len(github.server.calls) == 1


def test_statuses_and_check_runs_are_one_list_without_our_own(github):
    github.owner.set_status(github.repository, github.head, "failure", "jenkins")
    github.owner.set_status(github.repository, github.head, "success", "jenkins")
    github.forge.set_status(github.repository, github.head, False, "长" * 200, "")
    run_workflow(github, {"unit": "success", "docs": "skipped", "gpu": "cancelled", "lint": None})
    jobs = github.forge.checks(github.repository, github.head)
    assert {job.name: (job.state, job.reporter, bool(job.handle)) for job in jobs} == {
        "jenkins": (JobState.PASSED, github.owner.login.lower(), False),
        "unit": (JobState.PASSED, "github-actions[bot]", True),
        "docs": (JobState.SKIPPED, "github-actions[bot]", True),
        "gpu": (JobState.FAILED, "github-actions[bot]", True),
        "lint": (JobState.RUNNING, "github-actions[bot]", True),
    }


@pytest.mark.parametrize(
    ("workflow", "conclusion", "state"),
    [
        ("CI", "success", JobState.PASSED),
        ("CI", "skipped", JobState.FAILED),
        ("Docs", "success", JobState.FAILED),
    ],
)
def test_a_failure_gives_way_only_to_its_own_workflow_really_running_again(
    github, workflow, conclusion, state
):
    run_workflow(github, {"test": "failure"})
    run_workflow(github, {"test": conclusion}, workflow)
    assert states(github) == {"test": state}


def test_a_forks_workflow_that_awaits_approval_is_not_overlooked(github):
    github.server.start_workflow(github.repository, github.head, ["test"], awaits_approval=True)
    github.owner.set_status(github.repository, github.head, "success", "cla")
    assert states(github) == {"cla": JobState.PASSED, "CI": JobState.WAITING}


@pytest.mark.parametrize("chosen", [{"b"}, {"b", "c"}, {"a", "b", "c"}])
def test_the_jobs_asked_for_are_run_again_and_can_be_cancelled(github, chosen):
    run_workflow(github, {"a": "success", "b": "failure", "c": "timed_out"})
    before = github.forge.checks(github.repository, github.head)
    github.forge.restart_checks(github.repository, [job for job in before if job.name in chosen])
    fresh = [
        job
        for job in github.forge.checks(github.repository, github.head)
        if job.id not in {job.id for job in before}
    ]
    assert {job.name: job.state for job in fresh} == dict.fromkeys(chosen, JobState.RUNNING)
    for _ in range(2):
        github.forge.cancel_checks(github.repository, fresh)
    assert all(states(github)[name] is JobState.FAILED for name in chosen)


def test_required_checks_come_from_protection_and_rulesets(github):
    github.server.required_checks[github.repository, "main"] = ["unit"]
    github.server.ruleset_checks[github.repository, "main"] = ["test [3.11]", "unit"]
    assert github.forge.required_checks(github.repository, "main") == ["unit", "test [[]3.11]"]
    with pytest.raises(MergeRefused, match='"unit" is expected'):
        github.forge.merge(github.forge.pull(github.ref), "squash", "Title", "")
