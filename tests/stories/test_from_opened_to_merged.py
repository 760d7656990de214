import pytest

from tests.community import NO_CI, eventually

BEFORE = "def total(prices):\n    return sum(prices)\n"
BUGGY = BEFORE + "\n\ndef average(prices):\n    return total(prices) / len(price)\n"
FIXED = BUGGY.replace("len(price)", "len(prices)")


@pytest.mark.parametrize("mode", ["embedded", "scaled out"])
def test_a_pull_request_goes_from_opened_to_merged(mode, request, unserved, people):
    repository = unserved.repository({"cart.py": BEFORE})
    settings = request.getfixturevalue("scaled_out") if mode == "scaled out" else {}
    with unserved.served(webhooks=False, policy={"ci": {"settle": "1s"}}, **settings):
        eventually(lambda: people.admin.api("GET", f"/repos/{repository}/hooks"), "the webhook")
        pr = unserved.open(repository, {"cart.py": BUGGY})
        pr.expect_status("PR Approval Progress", "(0/1)", "@bob")
        pr.expect_comment("summary", "变更摘要", "主要改动", "`average")
        pr.expect_comment("review", "代码审查", "cart.py:6", "`price`")
        inline = pr.expect(lambda: people.ann.inline_comments(pr.pull), "an inline comment")
        assert {(comment.path, comment.line) for comment in inline} == {("cart.py", 6)}
        first_comments = {comment.id for comment in pr.comments}

        pr.report("pending")
        pr.expect_labels("ci-pipeline-running")
        pr.report("failure")
        pr.expect_labels("ci-pipeline-failed")
        assert "作者不能" in pr.ask(people.ann, "/approve")
        assert "推送权限" in pr.ask(people.eve, "/lgtm")
        assert "推送权限" in pr.ask(people.dee, "/lgtm")
        pr.say(people.bob, "/approve")
        pr.expect_labels("ci-pipeline-failed", "lgtm", "approved")

        head = pr.push({"cart.py": FIXED})
        pr.expect_labels()
        pr.expect_status("已失效的投票")
        pr.expect_comment("review", head[:8], "已修复")
        assert {c.id for c in pr.comments if c.body.startswith("## ")} == first_comments

        pr.report("success")
        pr.say(people.cai, "/lgtm")
        pr.expect_labels("ci-pipeline-passed", "lgtm")
        assert not pr.merged
        pr.say(people.bob, "/approve")
        pr.expect_merged()
        pr.expect_comment("thanks", "@ann")

    merge = people.ann.api("GET", f"/repos/{repository}/branches/main")["commit"]["message"]
    assert "Reviewed-by: cai\nApproved-by: bob" in merge
    assert people.ann.state(pr.pull).head == head
    on_disk = [unserved.service.log, *unserved.service.data_dir.glob("mirrors/*/*/config")]
    assert len(on_disk) == 2
    assert all(people.menshen.token not in path.read_text() for path in on_disk)


def test_with_no_webhooks_the_sweep_finds_everything(unserved, people):
    with unserved.served(webhooks=False, sweep_interval="1s", forge={"webhook_secret": None}):
        pr = unserved.open(unserved.repository())
        pr.expect_status("(0/1)")
        pr.say(people.bob, "/approve")
        pr.expect_labels("lgtm", "approved")
        pr.report("success")
        pr.expect_merged()


def test_a_vote_given_while_the_service_was_down_counts_only_if_nothing_was_pushed(unserved, people):
    with unserved.served(webhooks=False, sweep_interval="1s", forge={"webhook_secret": None}):
        repository = unserved.repository(policy=NO_CI)
        untouched, pushed_to = unserved.open(repository), unserved.open(repository)
        untouched.expect_status("(0/1)")
        pushed_to.expect_status("(0/1)")
        unserved.service.stop()
        untouched.say(people.bob, "/approve")
        vote = pushed_to.say(people.bob, "/approve")
        people.ann.commit(repository, pushed_to.branch, {"surprise.txt": "Nobody has read this.\n"})
        unserved.service.start()

        untouched.expect_merged()
        pushed_to.expect_comment(f"reply-{vote}", "cannot tell which commit")
        assert not pushed_to.merged


def test_in_review_mode_it_only_comments(unserved, people):
    with unserved.served(forge={"mode": "review"}):
        pr = unserved.open(unserved.repository(policy=NO_CI))
        pr.expect_comment("review", "Code review")
        pr.say(people.bob, "/approve")
        pr.expect_status("(1/1)", "only comments")
        pr.ask(people.bob, "/help")
        assert pr.labels == set()
        assert not pr.merged
