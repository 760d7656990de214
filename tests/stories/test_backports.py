import re

import pytest

from app.demo.model_server import ModelServer
from app.domain.errors import MenshenError
from tests.community import NO_CI, Story, eventually
from tests.git_helpers import Checkout
from tests.releasing import backport_of, branch_off, branches

CART = "def total(prices):\n    return sum(prices)\n"
FIXED = "def total(prices):\n    return round(sum(prices), 2)\n"
REWRITTEN = "def total(prices):\n    return float(sum(prices))\n"


def shop(community, *releases, policy=NO_CI, files=None):
    repository = community.repository({"cart.py": CART} | (files or {}), policy=policy)
    for release in releases:
        branch_off(community.people.bob, repository, release)
    return repository


def merged_fix(community, repository, files=None):
    pr = community.open(repository, files or {"cart.py": FIXED}, title="Round the total")
    pr.say(community.people.bob, "/approve")
    pr.expect_comment("thanks")
    return pr


def commits_of(pr):
    """Oldest first."""
    return [item["commit"] for item in reversed(pr.author.api("GET", f"{pr.pull.path}/commits"))]


def files_of(pr):
    return {item["filename"] for item in pr.author.api("GET", f"{pr.pull.path}/files")}


def merge_by_hand(pr, person, method):
    def merge():
        try:
            return person.api("POST", f"{pr.pull.path}/merge", Do=method) or True
        except MenshenError:  # Gitea is still checking whether it can be merged
            return False

    eventually(merge, "Gitea to merge")


def test_a_fix_goes_to_three_branches_and_one_of_them_conflicts(community, people, tmp_path):
    repository = shop(community, "v1", "release/v2")
    branch_off(people.bob, repository, "v0", {"cart.py": REWRITTEN})
    issue = people.eve.api("POST", f"/repos/{repository}/issues", title="Totals have 17 digits")["number"]
    body = f"Fixes #{issue}\n\nAs @dee asked.\n/approve"
    pr = community.open(repository, {"cart.py": FIXED}, title="Round the total", body=body)
    assert "author and people who can push" in pr.ask(people.dee, "/cherry-pick v1")
    pr.say(people.ann, "/cherry-pick v0 v1 release/v2")
    pr.expect_comment("backports", "`v0`", "`v1`", "`release/v2`", "Waits for this pull request to merge")
    before = branches(people.ann, repository)
    assert before == {"main", "v0", "v1", "release/v2", pr.branch}

    pr.say(people.bob, "/approve")
    first, second = backport_of(pr, "v1"), backport_of(pr, "release/v2")
    opened = people.ann.api("GET", first.pull.path)
    assert (opened["title"], opened["base"]["ref"]) == ("[v1] Round the total", "v1")
    assert pr.pull.url in opened["body"] and f"\nFixes #{issue}\n" in opened["body"]
    assert "As @dee asked." in opened["body"] and "\n/approve" not in opened["body"]
    (commit,) = commits_of(first)
    assert commit["author"]["name"] == "ann"
    assert f"cherry picked from commit {people.ann.state(pr.pull).merge_commit}" in commit["message"]
    first.expect_comment("review", f"same change as its original, #{pr.pull.number}")

    told = pr.expect(
        lambda: [c.body for c in pr.comments if "not-backported" in c.body], "word of the conflict"
    )
    assert "@ann" in told[0] and "`v0`: it conflicts in `cart.py`" in told[0]
    clone = Checkout(tmp_path / "clone")
    *preparations, picking = re.findall(r"^git (.*)", pr.comment("backports"), re.MULTILINE)
    for command in preparations:
        clone.git(*command.split())
    with pytest.raises(AssertionError, match="could not apply"):
        clone.git(*picking.split())
    assert clone.git("status", "--short") == "UU cart.py"

    assert "authors cannot vote" in first.ask(people.ann, "/approve")
    assert not first.merged
    first.say(people.cai, "/approve")
    first.expect_comment("thanks", "@ann")
    people.bob.close(second.pull)
    table = pr.expect_comment("backports", "Merged", "Closed without merging", "Conflicts on `v0`")
    pr.expect(lambda: branches(people.ann, repository) == before, "the backports' branches to go")
    assert [c.body for c in pr.comments if c.body.startswith("## Backports")] == [table]

    pr.say(people.bob, "/sync release/v2")
    pr.expect_comment("backports", "Open")
    assert backport_of(pr, "release/v2").pull.number > second.pull.number


def test_after_the_merge_every_request_gets_a_plain_answer_and_none_opens_a_second(community, people):
    repository = shop(community, "v1.0")
    pr = merged_fix(community, repository)
    branch_off(people.bob, repository, "v2.0")
    assert "author and people who can push" in pr.ask(people.eve, "/sync v1.0")
    pr.say(people.cai, "／sync　v1.0，v2.0、V1.0 main")
    backport = backport_of(pr, "v1.0")
    table = pr.expect_comment("backports", "no such branch. Did you mean `v1.0`?")
    assert re.findall(r"`(\S+)` \|  \| ✅ The change is already there", table) == ["v2.0", "main"]

    again = pr.say(people.ann, "/cherry-pick v1.0")
    pr.expect_comment(f"backport-{again}", "already asked for")
    still_open = people.ann.api("GET", f"/repos/{repository}/pulls?state=open")
    assert [item["number"] for item in still_open] == [backport.pull.number]


def test_a_request_can_be_withdrawn_and_one_on_a_closed_pull_request_pushes_nothing(community, people):
    repository = shop(community, "v1", "v2")
    pr = community.open(repository, {"cart.py": FIXED})
    pr.say(people.ann, "/cherry-pick v1 v2")
    pr.expect_comment("backports", "`v1`", "`v2`")
    pr.say(people.ann, "/cherry-pick cancel v1")
    pr.expect(lambda: "`v1`" not in pr.comment("backports"), "v1 to leave the table")
    people.ann.close(pr.pull)
    pr.expect_comment("backports", "`v2`", "Not made")
    assert branches(people.ann, repository) == {"main", "v1", "v2", pr.branch}


@pytest.mark.parametrize(
    ("method", "target_moved", "authors"),
    [
        ("squash", True, ["ann"]),
        ("merge", True, ["ann"]),
        ("rebase", True, ["ann", "cai"]),
        ("rebase", False, ["ann", "cai"]),
    ],
)
def test_exactly_what_was_merged_is_backported(community, people, method, target_moved, authors):
    repository = shop(community, "v1")
    people.bob.commit(repository, "main", {"earlier.txt": "Only for main.\n"})
    pr = community.open(repository, {"cart.py": FIXED})
    head = people.cai.commit(repository, pr.branch, {"NEWS": "Totals are rounded.\n"}, "Tell the news")
    pr.expect_status(head[:8])
    if target_moved:
        people.bob.commit(repository, "main", {"meanwhile.txt": "Only for main.\n"})
    merge_by_hand(pr, people.bob, method)
    people.ann.commit(repository, pr.branch, {"surprise.txt": "Nobody has read this.\n"})
    pr.say(people.ann, "/cherry-pick v1")

    backport = backport_of(pr, "v1")
    assert files_of(backport) == {"cart.py", "NEWS"}
    commits = commits_of(backport)
    assert [commit["author"]["name"] for commit in commits] == authors
    assert len(commits) == 2 or "Co-authored-by: cai <" in commits[0]["message"]


def test_a_fix_that_was_merged_before_menshen_came_is_backported_too(unserved, people):
    repository = shop(unserved, "v1")
    people.bob.commit(repository, "main", {"earlier.txt": "Only for main.\n"})
    pr = unserved.open(repository, {"cart.py": FIXED})
    head = people.cai.commit(repository, pr.branch, {"NEWS": "Totals are rounded.\n"})
    pr.expect(lambda: len(commits_of(pr)) == 2, "Gitea to see the push")
    merge_by_hand(pr, people.bob, "rebase")
    assert people.ann.state(pr.pull).merge_commit == head, "a fast-forward, which leaves no trace in git"
    people.bob.commit(repository, "main", {"later.txt": "Only for main.\n"})
    with unserved.served():
        pr.say(people.bob, "/cherry-pick v1")
        assert files_of(backport_of(pr, "v1")) == {"cart.py", "NEWS"}


def test_a_backport_meets_its_own_branchs_gate_and_the_cla_follows_whoever_wrote_it(community, people):
    signed = people.ann.api("GET", "/user")["email"]
    policy = NO_CI | {"cla": {"signers_file": "SIGNERS", "addresses": "both"}, "issue": {"required": True}}
    policy["branches"] = {"v*": {"votes": {"keeper": True}}}
    repository = shop(community, "v1", policy=policy, files={"SIGNERS": f"{signed}\n"})
    people.eve.api("POST", f"/repos/{repository}/issues", title="Totals have 17 digits")
    pr = community.open(repository, {"cart.py": FIXED}, body="Fixes #1")
    pr.say(people.bob, "/approve\n/cherry-pick v1")
    backport = backport_of(pr, "v1")
    backport.say(people.bob, "/approve")
    backport.expect_labels("lgtm", "approved", f"{community.name}-cla/yes")
    backport.expect_blocked("`/merge` from a keeper")

    people.cai.commit(repository, backport.branch, {"extra.txt": "Something more.\n"})
    backport.expect_labels(f"{community.name}-cla/no")
    backport.expect_comment("review", "not the same change", "`extra.txt`")
    people.bob.close(backport.pull)
    pr.expect_comment("backports", "Closed without merging")
    assert backport.branch in branches(people.ann, repository), "Cai's commit is on no other branch"


def test_a_description_does_not_make_a_backport(community, people):
    repository = shop(community, "v1")
    pr = merged_fix(community, repository)
    # Somebody is already using the name that the backport's branch would get.
    taken = f"backport-{pr.pull.number}-to-v1"
    head = people.cai.commit(repository, taken, {"cart.py": FIXED}, start="v1")
    pr.say(people.ann, "/cherry-pick v1")
    real = people.ann.api("GET", backport_of(pr, "v1").pull.path)
    pull = people.cai.open_pull(repository, taken, real["title"], real["body"], target="v1")
    lookalike = Story(community, people.cai, taken, pull)
    assert "same change" not in lookalike.expect_comment("review", head[:8])
    assert "authors cannot vote" in lookalike.ask(people.cai, "/approve")


def test_a_branch_that_the_forge_refuses_does_not_hold_up_the_others(community, people):
    repository = shop(community, "v1", "v2")
    people.admin.api(
        "POST", f"/repos/{repository}/branch_protections", rule_name="*-to-v1", enable_push=False
    )
    pr = merged_fix(community, repository)
    pr.say(people.ann, "/cherry-pick v1 v2")
    backport_of(pr, "v2")
    pr.expect_comment("backports", "`v1` |  | ❌ The forge refused it: pre-receive hook declined")


def test_on_separate_workers_the_model_reads_only_what_a_backport_changes(unserved, people, scaled_out):
    with ModelServer() as model, unserved.served(model={"base_url": model.url, "name": "m"}, **scaled_out):
        repository = shop(unserved, "v1")
        pr = unserved.open(repository, {"cart.py": FIXED})
        pr.expect_comment("review", "A scripted verdict.")
        pr.say(people.bob, "/approve\n/cherry-pick v1")
        assert model.take()
        backport = backport_of(pr, "v1")
        backport.expect_comment("review", "same change as its original", "risk: low")
        assert model.take() == []

        backport.push({"tax.py": "def tax(price):\n    return price * 0.13\n"})
        backport.expect_comment("review", "not the same change", "A scripted verdict.")
        assert [list(request.changes) for request in model.take()] == [["tax.py"]]
