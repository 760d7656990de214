from dataclasses import replace
from datetime import timedelta

import pytest

from app.domain.errors import Fault
from app.domain.facts import Drift
from app.domain.ownership import PUSHERS, Module, People
from app.domain.pull import Access, Stance
from tests.gate.scene import ACCESS, DOCS, EARLIER, ENGINE, HEAD, Scene, approved

BOTH = {ENGINE: ("engine/run.py",), DOCS: ("docs/guide.md",)}


def test_an_approve_is_an_lgtm_too_and_makes_it_ready():
    scene = approved()
    assert scene.blockers == []
    assert scene.labels == {"lgtm", "approved", "ci-pipeline-passed"}


def test_an_lgtm_alone_does_not_ask_for_the_merge():
    scene = Scene()
    assert scene.say("rae", "/lgtm") == ""
    assert scene.blockers == ["votes"]
    assert "approved" not in scene.labels


def test_one_person_counts_once_however_often_they_vote():
    scene = Scene(votes={"lgtm": 2})
    scene.say("bob", "/lgtm\n/approve\n/lgtm")
    assert "needs 1 more `/lgtm`" in scene.reasons
    scene.say("rae", "/lgtm")
    assert scene.blockers == []


def test_each_module_needs_its_own_votes():
    scene = approved().given(modules=BOTH)
    assert "`docs` needs 1 more `/approve`" in scene.reasons
    assert not {"lgtm", "approved"} & scene.labels
    scene.say("dot", "/approve")
    assert scene.blockers == []


@pytest.mark.parametrize(
    ("who", "details", "reply"),
    [
        ("ann", {}, "their own pull request"),
        ("pat", {}, "not a reviewer or committer"),
        ("nobody-knows", {}, "will not tell Menshen"),
        ("rae", {}, "counts as `/lgtm`"),
        ("bob", {"edited": True}, "edited comment"),
        ("bob", {"head": None}, "cannot tell which commit"),
        ("bob", {"head": EARLIER}, "no longer be compared"),
        ("bob", {"target": "release"}, "target branch has changed"),
        ("bob", {"by_bot": True}, ""),
        ("bob", {"deleted": True}, ""),
        ("bob", {"missing": True}, ""),
    ],
)
def test_an_approve_that_does_not_count(who, details, reply):
    scene = Scene()
    said = scene.say(who, "/approve", **details)
    assert reply in said and bool(said) == bool(reply)
    assert "approved" not in scene.labels
    assert not scene.verdict.ready


def test_an_owner_who_is_no_longer_a_member_cannot_vote_unless_a_community_names_them():
    scene = Scene().given(access=ACCESS | {"bob": Access.STRANGER})
    assert "not a member" in scene.say("bob", "/approve")
    assert scene.given(owners_must_be_members=False).blockers == []


def test_a_team_s_members_vote_for_it():
    module = Module("db", People(), People(teams=frozenset({"acme/db"})), "CODEOWNERS")
    scene = Scene().given(modules={module: ("a.sql",)}, teams={"acme/db": frozenset({"dee"})})
    scene.say("dee", "/approve")
    assert scene.blockers == []


def test_a_solo_maintainer_is_told_how_to_approve_their_own_work():
    alone = {Module("repo", PUSHERS, PUSHERS): ("a.py",)}
    assert "self_approval: true" in Scene().given(modules=alone, pushers=("ann",)).reasons
    scene = Scene(votes={"self_approval": True}).given(modules=alone)
    scene.say("ann", "/approve")
    assert scene.blockers == []


@pytest.mark.parametrize(
    ("comments", "labels"),
    [
        ([("bob", "/approve"), ("bob", "/approve cancel")], set()),
        ([("bob", "/approve"), ("bob", "/lgtm cancel")], set()),
        ([("bob", "/lgtm\n/approve"), ("bob", "/approve cancel")], {"lgtm"}),
        ([("bob", "/approve"), ("cai", "/approve cancel")], {"lgtm", "approved"}),
        ([("bob", "/approve cancel\n/approve")], {"lgtm", "approved"}),
        ([("bob", "/approve\n/approve cancel")], set()),
    ],
)
def test_cancelling(comments, labels):
    scene = Scene()
    for who, text in comments:
        scene.say(who, text)
    assert scene.labels - {"ci-pipeline-passed"} == labels


@pytest.mark.parametrize("details", [{"deleted": True}, {"edited": True}])
def test_tampering_with_a_cancel_does_not_bring_the_vote_back(details):
    scene = approved()
    scene.say("bob", "/approve cancel", **details)
    assert not scene.verdict.ready


def test_after_a_push_only_the_changed_module_loses_its_votes():
    scene = Scene().given(modules=BOTH)
    scene.say("bob", "/approve")
    scene.say("dot", "/approve")
    scene.pull(head="c" * 40).given(drift=dict.fromkeys("12", Drift(frozenset({"docs"}))))
    assert [module.met for module in scene.verdict.modules] == [True, False]
    assert [vote.voter for vote in scene.verdict.discounted] == ["dot"]
    scene.say("dot", "/approve")
    assert scene.verdict.ready
    assert scene.verdict.discounted == ()


def test_a_vote_does_not_follow_a_change_that_was_emptied():
    scene = approved().pull(head="c" * 40)
    assert not scene.given(modules={ENGINE: ()}, drift={"1": Drift(frozenset({"docs"}))}).verdict.ready


def test_a_retarget_drops_votes_even_after_it_is_undone():
    scene = approved()
    assert not scene.given(retargeted_at=scene.now + timedelta(seconds=1)).verdict.ready


def test_the_reply_to_an_unproved_vote_waits_for_its_webhook():
    scene = Scene()
    scene.say("cai", "Thanks")
    remark = scene.facts.remarks[0]
    unproved = replace(remark.comment, id="2", body="/approve", head=None)
    scene.given(remarks=(remark, replace(remark, comment=unproved, stored_at=scene.now, handled=False)))
    assert scene.decide().notices == ()
    assert scene.later(seconds=6).decide().notices != ()


def test_the_approve_button_is_an_lgtm_unless_the_policy_says_more():
    for policy, ready in (({}, False), ({"approve_button": "approve"}, True)):
        scene = Scene(votes=policy)
        scene.say("bob", "", stance=Stance.APPROVED, target=None)
        assert "lgtm" in scene.labels
        assert scene.verdict.ready is ready


def test_an_owner_s_request_for_changes_blocks_until_they_vote():
    scene = approved()
    scene.say("eve", "No.", stance=Stance.CHANGES_REQUESTED)
    assert scene.blockers == []
    scene.say("rae", "No.", stance=Stance.CHANGES_REQUESTED, head=EARLIER)
    assert scene.blockers == ["changes_requested"]
    scene.say("rae", "/lgtm")
    assert scene.blockers == []
    assert scene.pull(head="c" * 40).blockers == ["votes"], "a push does not bring the request back"


def test_a_branch_with_keepers_needs_their_merge_for_this_very_change():
    scene = approved().given(keepers=frozenset({"kim"}))
    assert "keepers of this branch" in scene.say("bob", "/merge")
    assert scene.blockers == ["keeper"]
    scene.say("kim", "/merge")
    assert scene.blockers == []
    assert "keeper_approved" in scene.labels
    scene.pull(head="c" * 40).given(drift=dict.fromkeys("13", Drift(frozenset({"docs"}))))
    assert scene.blockers == ["keeper"]


def test_a_waived_folder_needs_no_approve_of_its_own_but_the_change_needs_one():
    waived = replace(DOCS, needs_votes=False)
    scene = Scene().given(modules={waived: ("docs/new/a.md",)})
    scene.say("dot", "/lgtm")
    assert not scene.verdict.ready
    scene.given(modules={waived: ("docs/new/a.md",), ENGINE: ("engine/run.py",)}).say("bob", "/approve")
    assert scene.verdict.ready


def test_a_broken_file_blocks_and_only_an_admin_can_approve_its_repair():
    faults = (Fault("OWNERS", 3, "not valid YAML"),)
    assert "`OWNERS:3` is broken" in approved().given(faults=faults).reasons
    repair = approved().given(faults=faults, modules={ENGINE: ("OWNERS",)})
    assert repair.blockers == ["repair"]
    repair.say("root", "/approve")
    assert repair.blockers == []
    assert repair.given(faults_after=faults).blockers == ["breaks_file"]
    assert not repair.given(faults_after=(), modules={ENGINE: ("OWNERS", "main.py")}).verdict.ready


def test_every_command_is_audited_once_with_its_commit_and_outcome():
    scene = Scene()
    scene.say("eve", "/lgtm")
    ((record,), again) = scene.decision.records, scene.decide().records
    assert (record.actor, record.action, record.commit) == ("eve", "lgtm", HEAD)
    assert record.reasons[-1].key == "reply.not_an_owner"
    assert again == ()
