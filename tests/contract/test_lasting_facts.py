"""What the service remembers between looks must neither revive a result nor hold a pull request for ever."""

import json
from unittest import mock

from app.service.callbacks import take_report
from benchmarks.soak.proxies import Answer, Proxy
from tests.community import NO_CI


class Agreeable(Proxy):
    """A CLA service for which everybody has signed, and a runner that takes every run."""

    def answer(self, call):
        self.last = call
        return Answer(200, body=json.dumps({"signed": True}).encode())


def test_more_authors_than_one_round_of_look_ups_can_still_merge(stage):
    with Agreeable() as legal, mock.patch("app.clients.cla_service.MAX_LOOK_UPS", 1):
        policy = NO_CI | {"cla": {"service": "legal"}}
        scene = stage("github", policy, cla_services={"legal": {"url": legal.url}}, sweep_interval="60s")
        pr = scene.open()
        scene.cai.commit(scene.repository, pr.branch, {"more.txt": "More\n"})
        scene.run_for(10)
        pr.say(scene.bob, "/approve")
        scene.run_for(200)
    assert pr.merged


def test_leaving_a_commit_and_coming_back_does_not_revive_a_pass_that_the_target_has_outrun(stage):
    with Agreeable() as farm:
        ci = {"expires_after_commits": 1, "pipelines": {"compile": {"runner": "farm", "start": "auto"}}}
        scene = stage("github", {"ci": ci}, runners={"farm": {"url": farm.url, "secret": "s"}})
        pr = scene.open()
        tested, run = pr.head, json.loads(farm.last.body)
        take_report(scene.clockwork.runtime, run["run_id"], run["callback_token"], None, "passed", None)
        scene.bob.commit(scene.repository, "main", {"other.txt": "Other\n"})
        scene.run_for(70)
        assert pr.labels == {"ci-pipeline-expired"}
        scene.ann.commit(scene.repository, pr.branch, {"more.txt": "More\n"})
        scene.run_for(70)
        scene.ann.force_push(scene.repository, pr.branch, tested)
        scene.run_for(70)
    assert pr.labels == {"ci-pipeline-expired"}
