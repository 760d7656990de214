"""Faults that other bots' users have reported. docs/reliability.md names the tests for the rest."""

import json
import os
import subprocess
import time
from unittest import mock

import pytest

from app.demo.process import free_port
from app.demo.service import MENSHEN
from benchmarks.soak.proxies import Answer, Proxy
from tests.community import NO_CI, SECRET
from tests.standins.server import Reply, signature

YEAR = 365 * 86400
BUGGY = "def total(prices):\n    return sum(price)\n"


class Bystander(Proxy):
    """A server that keeps what it is asked, and answers as a CLA service does."""

    def __init__(self):
        super().__init__()
        self.calls, self.signed = [], False

    def answer(self, call):
        self.calls.append(call)
        return Answer(200, body=json.dumps({"signed": self.signed}).encode())


@pytest.fixture
def bystander():
    with Bystander() as server:
        yield server


def writes(calls):
    return [call for call in calls if call.method != "GET" and "graphql" not in call.path]


def test_a_signature_that_nobody_announces_is_found(stage, bystander):
    scene = stage(
        "github",
        NO_CI | {"cla": {"service": "legal"}},
        cla_services={"legal": {"url": bystander.url}},
        sweep_interval="60s",
    )
    pr = scene.open()
    pr.say(scene.bob, "/approve")
    scene.run_for(70)
    assert f"{scene.community.name}-cla/no" in pr.labels
    assert not pr.merged
    bystander.signed = True
    scene.run_for(180)
    assert pr.merged


def test_a_storm_of_checks_costs_one_look(stage):
    scene = stage("github")
    pr = scene.open()
    for number in range(32):
        pr.report("success", f"ci/job{number}")
    looks = [call for call in scene.run_for(70) if call.path.endswith(f"/pulls/{pr.pull.number}")]
    assert len(looks) == 1
    assert "ci-pipeline-passed" in pr.labels


def test_the_last_of_3100_files_still_needs_its_owner(stage):
    owners = {".github/CODEOWNERS": "* @bob\n/zoo/ @cai\n"}
    scene = stage("github", NO_CI | {"review": {"ignore_paths": ["many/"]}}, owners)
    pr = scene.open({f"many/{number}.txt": "Hello\n" for number in range(3099)} | {"zoo/cart.py": BUGGY})
    assert "zoo/cart.py:2" in pr.comment("review")
    pr.say(scene.bob, "/approve")
    scene.run_for(70)
    assert not pr.merged
    pr.say(scene.cai, "/approve")
    scene.run_for(70)
    assert pr.merged


@pytest.mark.parametrize("years", [-10, 10])
def test_a_commits_date_decides_nothing(stage, years):
    scene = stage("github", sweep_interval="60s")
    pr = scene.open()
    pr.say(scene.bob, "/approve")
    scene.run_for(10)
    with mock.patch("tests.standins.bare.time", time=lambda: time.time() + years * YEAR):
        scene.ann.commit(scene.repository, pr.branch, {"cart.py": BUGGY})
    scene.run_for(70)
    assert "cart.py:2" in pr.comment("review")
    assert pr.labels == set()
    assert writes(scene.run_for(300)) == []
    pr.say(scene.bob, "/approve")
    scene.run_for(10)
    assert pr.labels == {"lgtm", "approved"}
    assert len(pr.comments) == 3


def test_talk_and_a_new_title_start_no_review_and_a_push_edits_it_in_place(stage):
    scene = stage("github", NO_CI)
    pr = scene.open({"cart.py": BUGGY})
    before = [comment.id for comment in pr.comments]
    pr.say(scene.bob, "".join(f"> {line}\n" for line in pr.comment("summary").splitlines()) + "\nThanks!")
    scene.ann.edit(pr.pull, title="Total the prices")
    with mock.patch("workers.review.rules_of") as reviewing:
        assert writes(scene.run_for(70)) == []
    assert not reviewing.called
    head = scene.ann.commit(scene.repository, pr.branch, {"more.txt": "More\n"})
    scene.run_for(70)
    assert head[:8] in pr.comment("review")
    assert [comment.id for comment in pr.comments] == before
    assert len(scene.ann.inline_comments(pr.pull)) == 1


def test_a_batch_of_inline_comments_that_fails_half_way_is_not_repeated(stage):
    scene = stage("gitcode", NO_CI | {"review": {"blocks_at": "P1"}})
    for _ in range(4):  # the status, the summary, the review and the first finding
        scene.server.intercept("POST", "/comments$", lambda answer: answer())
    scene.server.intercept("POST", "/comments$", lambda _: Reply(500))
    pr = scene.open({"cart.py": BUGGY, "till.py": BUGGY})
    assert sorted(comment.path for comment in scene.ann.inline_comments(pr.pull)) == ["cart.py", "till.py"]


def test_one_repositorys_policy_stays_in_it(stage):
    scene = stage("github", {"language": "zh", "review": {"ignore_paths": ["cart.py"]}}, sweep_interval="60s")
    first = scene.open({"cart.py": BUGGY})
    second = scene.community.open(scene.community.repository(), {"cart.py": BUGGY})
    scene.run_for(130)
    assert "代码审查" in first.comment("review") and "cart.py:2" not in first.comment("review")
    assert "代码审查" not in second.comment("review") and "cart.py:2" in second.comment("review")


def test_no_address_in_a_payload_or_a_comment_is_ever_called(stage, bystander):
    scene = stage("github", NO_CI)
    receive = scene.server.deliver

    def readdress(url, headers, body):
        body = body.replace(scene.server.url.encode(), bystander.url.encode())
        receive(url, headers | {"X-Hub-Signature-256": signature(SECRET, body)}, body)

    with mock.patch.object(scene.server, "deliver", readdress):
        pr = scene.open()
        pr.say(scene.bob, f"/review --forges.main.url={bystander.url}\n/approve")
        scene.run_for(70)
    assert pr.merged
    assert bystander.calls == []


def test_a_first_review_needs_no_network(checkout, tmp_path):
    """Whatever would download goes through the proxy, and nothing listens there."""
    checkout.commit({"README.md": "# Shop\n"})
    checkout.commit({"cart.py": BUGGY, "cart.c": "int total(void) { return 0; }\n"})
    nowhere = f"http://127.0.0.1:{free_port()}"
    bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "http_proxy": nowhere, "https_proxy": nowhere}
    command = [*MENSHEN, "review", "HEAD", "--repo", checkout.path, "--format", "json"]
    review = json.loads(subprocess.run(command, env=bare, capture_output=True, check=True).stdout)
    assert {file["path"]: file["status"] for file in review["files"]} == {
        "cart.py": "findings",
        "cart.c": "clean",
    }
