import re

import httpx

from tests.community import NO_CI

BUG = "def greet(name):\n    return 'Hello ' + nmae_of_user\n"


def finding_id(pr, people):
    (comment,) = pr.expect(lambda: people.ann.inline_comments(pr.pull), "the inline comment")
    return re.search(r"dismiss `?(\w{6})", comment.body)[1]


def test_a_blocking_finding_is_posted_once_and_only_a_committer_dismisses_it(community, people):
    repository = community.repository(policy=NO_CI | {"review": {"blocks_at": "P1"}})
    pr = community.open(repository, {"greet.py": BUG})
    finding = finding_id(pr, people)
    head = pr.push({"greet.py": '"""Greetings."""\n\n\n' + BUG})
    pr.expect_comment("review", head[:8], "greet.py:5")
    pr.say(people.bob, "/approve")
    pr.expect_blocked(finding)
    assert "only a committer" in pr.ask(people.ann, f"/review dismiss {finding}")
    pr.say(people.bob, f"/review dismiss {finding}")
    pr.expect_merged()
    pr.expect_comment("review", "Dismissed (1)")
    assert finding_id(pr, people) == finding


def test_review_runs_again_on_request_and_a_summary_can_be_dismissed(community, people):
    repository = community.repository()
    pr = community.open(repository, {"greet.py": BUG})
    pr.expect_comment("review", "P1 × 1")
    people.bob.commit(repository, "main", {".menshen.yaml": "review: {ignore_paths: [greet.py]}\n"})
    pr.say(people.eve, "/review")
    pr.expect_comment("review", "P1 × 0")
    pr.say(people.ann, "/review dismiss summary")
    pr.expect_comment("summary", "dismissed this summary")


def test_a_hostile_title_and_path_stay_text(community, people):
    hostile = "@cai <img src=x> ![a](http:x) <!-- menshen:status -->"
    pr = community.open(community.repository(), {"@cai/<b>[a](b).py": BUG}, title=hostile)
    pr.expect_comment("review", "P1 × 1")
    for key in ("summary", "review"):
        request = {"Mode": "comment", "Text": pr.comment(key), "Context": pr.pull.repository}
        login = (people.ann.login, people.ann.password)
        html = httpx.post(
            f"{community.gitea.url}/api/v1/markdown", json=request, auth=login, trust_env=False
        ).text
        assert "<h2" in html
        assert not any(markup in html for markup in ("<img", "<b>", 'class="mention"', '/cai"'))
