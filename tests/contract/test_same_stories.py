"""The same stories with the whole service, on real Gitea and on both stand-ins."""

import pytest

from app.config.forge_settings import ForgeSettings
from app.forges.kinds import connect
from tests import standins
from tests.community import NO_CI, Community, People, Story, eventually
from tests.contract.conftest import STAND_INS

BEFORE = "def total(prices):\n    return sum(prices)\n"
BUGGY = BEFORE + "\n\ndef average(prices):\n    return total(prices) / len(price)\n"
FIXED = BUGGY.replace("len(price)", "len(prices)")
OWNED = {
    "OWNERS": "approvers: [bob]\n",
    "docs/OWNERS": "options: {no_parent_owners: true}\napprovers: [cai]\n",
}
POLICIES = {
    "plain": (NO_CI, {"cart.py": BEFORE}),
    "owned": (NO_CI, OWNED),
    "labelled": ({"ci": {"pipelines": {"compile": {"runner": "labels", "accounts": ["cai"]}}}}, {}),
}


@pytest.fixture(scope="module", params=["gitea", "gitcode", "github"])
def unstarted(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "gitea":
        yield Community(request.getfixturevalue("gitea"), request.getfixturevalue("people"), folder), {}
        return
    # The stories come faster than any community's. The limits have tests of their own.
    with STAND_INS[request.param](folder / "forge") as server:
        forge = {"kind": server.kind, "calls_per_minute": 4000}
        if server.kind == "gitcode":
            server.limits, server.lag_seconds, forge["api_lag"] = {}, 0.3, "500ms"
        yield Community(server, People(standins.Admin(server)), folder), forge


@pytest.fixture(scope="module")
def served(unstarted):
    community, forge = unstarted
    for name, (policy, files) in POLICIES.items():
        community.repository(files, policy=policy, name=name, private=name == "owned")
    with community.served(webhooks=False, forge=forge):
        asked = community.service.settings["forges"]["main"]
        adapter = connect("main", ForgeSettings(**asked))
        # The labels come after the webhook.
        for name in POLICIES:
            eventually(lambda name=name: "lgtm" in adapter.labels(f"{community.name}/{name}"), "the set-up")
        yield community


@pytest.fixture
def cast(served):
    return served.people


def opened(community, name, files=None):
    pr = community.open(f"{community.name}/{name}", files)
    pr.expect_status("PR Approval Progress")
    return pr


def test_a_stranger_is_reviewed_fixes_it_and_is_merged(served, cast):
    repository = f"{served.name}/plain"
    fork = cast.eve.fork(repository)
    cast.eve.commit(fork, "average", {"cart.py": BUGGY})
    pr = Story(served, cast.eve, "average", cast.eve.open_pull(repository, "eve:average", "Add an average"))
    pr.expect_status("(0/1)")
    pr.expect_comment("summary", "`average")
    pr.expect_comment("review", "cart.py:6")
    assert "authors cannot vote" in pr.ask(cast.eve, "/approve")
    assert "only people who can push" in pr.ask(cast.dee, "/approve")
    pr.say(cast.cai, "/lgtm")
    pr.expect_labels("lgtm")

    head = cast.eve.commit(fork, "average", {"cart.py": FIXED})
    pr.expect_labels()
    pr.expect_comment("review", head[:8])
    pr.say(cast.bob, "/approve")
    pr.expect_merged()
    pr.expect_comment("thanks", "@eve")
    assert pr.head == head
    assert sum("PR Approval Progress" in comment.body for comment in pr.comments) == 1


def test_each_module_needs_its_owner_and_keeps_its_vote_while_it_is_unchanged(served, cast):
    pr = opened(served, "owned", {"engine.txt": "One\n", "docs/guide.txt": "One\n"})
    pr.say(cast.bob, "/approve")
    pr.expect_status("(1/1)", "(0/1)")
    pr.push({"docs/guide.txt": "Two\n"})
    pr.expect_blocked("docs")
    pr.say(cast.cai, "/approve")
    pr.expect_merged()


def test_a_hold_stops_the_merge_until_it_is_lifted(served, cast):
    pr = opened(served, "plain")
    pr.say(cast.cai, "/hold")
    pr.say(cast.bob, "/approve")
    pr.expect_labels("hold", "lgtm", "approved")
    pr.expect_blocked("on hold")
    pr.say(cast.cai, "/hold cancel")
    pr.expect_merged()


def test_a_label_set_by_hand_an_edit_and_a_deleted_vote_grant_nothing(served, cast):
    pr = opened(served, "plain")
    cast.ann.add_label(pr.pull, "approved")
    pr.expect_labels()
    remark, vote = pr.say(cast.bob, "Interesting"), pr.say(cast.cai, "/lgtm")
    pr.expect_labels("lgtm")
    cast.bob.edit_comment(pr.pull, remark, "/approve")
    cast.cai.delete_comment(pr.pull, vote)
    pr.expect_blocked("/approve")
    pr.expect_labels()


def test_a_retarget_drops_the_votes(served, cast):
    cast.bob.commit(f"{served.name}/plain", "release", {"VERSION": "1\n"})
    pr = opened(served, "plain")
    pr.say(cast.cai, "/lgtm")
    pr.expect_labels("lgtm")
    cast.ann.retarget(pr.pull, "release")
    pr.expect_labels()
    pr.expect_blocked("/approve")


def test_it_waits_for_another_systems_ci_label(served, cast):
    pr = opened(served, "labelled")
    pr.say(cast.bob, "/approve")
    pr.expect_blocked("has not run")
    cast.cai.add_label(pr.pull, "ci-pipeline-running")
    pr.expect_blocked("CI is running")
    cast.cai.add_label(pr.pull, "ci-pipeline-passed")
    pr.expect_merged()
