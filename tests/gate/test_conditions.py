from datetime import timedelta

import pytest

from app.domain.change import Commit
from app.domain.facts import ReviewFacts
from app.domain.pull import Access, HistoryEntry, HistoryKind, Issue, Stance
from app.domain.review import Finding, Priority, Review, Summary
from app.domain.text import Phrase
from app.domain.verdict import Action
from app.gate.cla import signers
from tests.gate.scene import DOCS, EARLIER, HEAD, START, Scene, approved


def orders(scene):
    return [(order.action, *order.subjects) for order in scene.decision.orders]


@pytest.mark.parametrize(
    ("comments", "held"),
    [
        ([("ann", "/hold")], True),
        ([("rae", "/hold too risky")], True),
        ([("eve", "/hold")], False),
        ([("dee", "/hold")], False),
        ([("nobody-knows", "/hold")], True),
        ([("ann", "/hold"), ("ann", "/hold cancel")], False),
        ([("bob", "/hold"), ("ann", "/hold cancel")], True),
        ([("bob", "/hold"), ("rae", "/unhold")], True),
        ([("bob", "/hold"), ("eve", "/unhold")], True),
        ([("bob", "/hold"), ("nobody-knows", "/unhold")], True),
        ([("bob", "/hold"), ("ann", "/hold"), ("cai", "/remove-hold")], False),
    ],
)
def test_holds(comments, held):
    scene = approved()
    for who, text in comments:
        scene.say(who, text)
    assert ("hold" in scene.labels) is held
    assert scene.verdict.ready is not held


@pytest.mark.parametrize(
    ("text", "stance", "blocker", "lifter", "lift"),
    [
        ("/hold", None, "hold", "dot", {"body": "/hold cancel"}),
        ("/hold", None, "hold", "bob", {"body": "/hold cancel"}),
        ("No", Stance.CHANGES_REQUESTED, "changes_requested", "dot", {"body": "", "stance": Stance.APPROVED}),
    ],
)
def test_an_owner_s_objection_outlives_their_part_of_the_change(text, stance, blocker, lifter, lift):
    scene = approved()
    engine_alone = scene.facts.modules
    scene.given(modules={**engine_alone, DOCS: ("docs/a.md",)}).say("dot", text, stance=stance)
    scene.given(modules=engine_alone).say("ann", "/hold cancel")
    assert scene.blockers == [blocker]
    scene.say(lifter, **lift)
    assert scene.blockers == []
    scene.say("dot", text, stance=stance)
    assert scene.blockers == [], "Dot owns nothing in it now"


def test_a_hold_from_somebody_who_turns_out_to_be_a_stranger_does_not_last():
    scene = approved()
    scene.say("zed", "/hold")
    assert scene.given(access={**scene.facts.access, "zed": Access.STRANGER}).blockers == []


def test_deleting_a_hold_or_editing_in_a_cancel_does_not_lift_it():
    scene = approved()
    scene.say("bob", "/hold", deleted=True)
    scene.say("bob", "/hold cancel", edited=True)
    assert scene.blockers == ["hold"]


@pytest.mark.parametrize(
    "title", ["[WIP] x", "【wip】x", "［ＷＩＰ］x", "WIP: x", "WIP修复缓存", "Draft: x", "Wipe the cache"]
)
def test_work_in_progress(title):
    assert approved().pull(title=title).blockers == ([] if title == "Wipe the cache" else ["draft"])


def test_being_a_draft_for_a_while_loses_no_vote():
    scene = approved().pull(draft=True)
    assert scene.blockers == ["draft"]
    assert scene.pull(draft=False).blockers == []


def test_conflicts_threads_and_pauses_each_block():
    assert approved().given(conflicts=("a.py",)).blockers == ["conflicts"]
    assert approved().pull(open_threads=True).blockers == ["open_threads"]
    assert approved().given(paused="an incident").blockers == ["paused"]
    assert approved().given(forge_is_behind=True).blockers == ["forge_behind"]


def commit(email, message="Fix"):
    return Commit("c" * 40, "Ann", email, "robot@example.test", message, is_merge=False)


@pytest.mark.parametrize(
    ("signed", "label", "blockers"),
    [
        ({"a@x.test": True, "b@x.test": True}, {"acme-cla/yes"}, []),
        ({"a@x.test": True, "b@x.test": False}, {"acme-cla/no"}, ["unsigned"]),
        ({"a@x.test": True}, set(), ["unknown"]),
    ],
)
def test_the_cla_covers_every_address_and_a_failed_look_up_is_no_yes(signed, label, blockers):
    scene = approved(cla={"service": "s"}).given(
        commits=(commit("A@x.test"), commit("b@x.test")), signed=signed
    )
    assert {name for name in scene.labels if "cla" in name} == label
    assert scene.verdict.unwanted_labels >= {"acme-cla/yes", "acme-cla/no"} - label
    assert scene.blockers == blockers


@pytest.mark.parametrize(
    ("message", "ready"),
    [
        ("Fix\n\nSigned-off-by: Ann <A@x.test>", True),
        ("Fix\n\nSigned-off-by: Bob <b@x.test>", False),
        ("Fix", False),
    ],
)
def test_a_sign_off_must_be_the_author_s(message, ready):
    assert approved(cla={"dco": True}).given(commits=(commit("a@x.test", message),)).verdict.ready is ready


def test_a_signers_file_as_people_keep_it():
    text = "name,address\r\nAnn <Ann@X.test>\r\n- bob@x.test  # since May\r\n# gone@x.test\r\n"
    assert signers(text + "- 'cai@x.test'") == {"ann@x.test", "bob@x.test", "cai@x.test"}


def test_a_linked_issue_can_be_waived_by_a_committer_alone():
    scene = approved(issue={"required": True})
    for who in ("ann", "eve", "dee"):
        assert "is for committers" in scene.say(who, "/remove-needs-issue")
    assert "needs-issue" in scene.labels
    scene.say("bob", "/remove-needs-issue")
    assert scene.blockers == []
    assert approved(issue={"required": True}).given(issues=(Issue("acme/shop", "3", True),)).blockers == []


def labelled(actor, name, kind=HistoryKind.LABELLED):
    return HistoryEntry(kind, START, actor, name)


def test_a_required_label_counts_only_from_its_account():
    scene = approved(labels={"required": [{"name": "qa-ok", "set_by": ["QA"]}]}).pull(
        labels=frozenset({"qa-ok"})
    )
    assert scene.blockers == ["label_from"]
    assert "qa-ok" not in scene.verdict.unwanted_labels, "the history may only be late"
    scene.given(history=(labelled("qa", "not-qa-ok"), labelled("ann", "qa-ok")))
    assert scene.blockers == ["label_from"]
    assert "qa-ok" in scene.verdict.unwanted_labels
    assert scene.given(history=(labelled("qa", "qa-ok"),)).blockers == []


def test_a_blocking_label_is_put_back_if_the_wrong_person_takes_it_off():
    scene = approved(labels={"blocking": [{"name": "stop", "set_by": ["qa"]}, "later"]})
    scene.given(history=(labelled("qa", "stop"), labelled("ann", "stop", HistoryKind.UNLABELLED)))
    assert scene.blockers == ["label_held"]
    assert "stop" in scene.labels
    assert scene.given(history=()).pull(labels=frozenset({"later"})).blockers == ["label_blocks"]


def test_where_the_policy_lists_hold_as_blocking_it_can_also_be_set_by_hand():
    scene = approved(labels={"blocking": ["hold"]}).pull(labels=frozenset({"hold"}))
    scene.given(history=(labelled("bob", "hold"),))
    assert scene.blockers == ["label_blocks"]
    assert "hold" not in scene.verdict.unwanted_labels
    scene.given(history=(labelled("menshen", "hold"),), own_login="menshen")
    assert scene.blockers == [], "ours is only left over from a lifted /hold"
    assert "hold" in scene.verdict.unwanted_labels


def test_labels_set_by_hand_grant_nothing_and_come_off():
    by_hand = frozenset({"lgtm", "approved", "keeper_approved", "hold"})
    verdict = Scene().pull(labels=by_hand).verdict
    assert not verdict.ready
    assert verdict.unwanted_labels >= by_hand


@pytest.mark.parametrize(
    ("who", "text", "expected"),
    [
        ("ann", "/kind bug", [(Action.ADD_LABELS, "kind/bug")]),
        ("dee", "/priority high", [(Action.ADD_KNOWN_LABELS, "priority/high")]),
        ("dee", "/remove-sig docs", [(Action.REMOVE_LABELS, "sig/docs")]),
        ("bob", "/label add a b", [(Action.ADD_LABELS, "a", "b")]),
        ("bob", "/assign", [(Action.ASSIGN, "bob")]),
        ("bob", "/cc @Cai,@rae", [(Action.REQUEST_REVIEWS, "cai", "rae")]),
        ("eve", "/kind bug", []),
        ("root", "/label Approved", []),
        ("root", "/label x,approved", []),
        ("root", "/remove-label later", []),
        ("root", "/label acme-cla/yes", []),
    ],
)
def test_a_request_has_its_effect_or_gets_a_reply(who, text, expected):
    scene = Scene(labels={"blocking": ["later"]})
    reply = scene.say(who, text)
    assert orders(scene) == expected
    assert bool(reply) != bool(expected)
    assert scene.decide().orders == ()


def test_a_committer_chooses_the_merge_method():
    scene = approved(merge={"method": "merge"})
    assert scene.say("ann", "/rebase") != ""
    scene.say("bob", "/squash\n/rebase")
    assert (scene.verdict.merge_method, "merge/rebase" in scene.labels) == ("rebase", True)
    scene.say("bob", "/rebase cancel")
    assert scene.verdict.merge_method == "merge"


def review(*priorities, **more):
    said = Phrase("x", "x")
    findings = (Finding("rule", Priority(p), 1, "a.py", 1, 1, said, id=f"id{p.lower()}") for p in priorities)
    return Review(EARLIER, HEAD, Summary(said), tuple(findings), (), **more)


@pytest.mark.parametrize(
    ("facts", "blockers"),
    [
        (ReviewFacts(), ["review_running"]),
        (ReviewFacts(review(running=("types",))), ["review_running"]),
        (ReviewFacts(review(failed=("types",))), ["review_failed"]),
        (ReviewFacts(review("P0", "P2")), ["findings"]),
        (ReviewFacts(review("P0", "P2"), frozenset({"idp0"})), []),
    ],
)
def test_a_review_blocks_only_where_the_policy_says_so(facts, blockers):
    assert approved(review={"blocks_at": "P1"}).given(review=facts).blockers == blockers
    assert approved().given(review=facts).blockers == []


def test_the_author_can_dismiss_advice_but_not_a_blocking_finding():
    scene = Scene(review={"blocks_at": "P1"}).given(review=ReviewFacts(review("P0", "P2")))
    assert "only a committer" in scene.say("ann", "/review dismiss idp0")
    assert "idp2" in scene.say("ann", "/review dismiss nonsense")
    for who, finding in (("ann", "idp2"), ("bob", "idp0"), ("ann", "summary")):
        scene.say(who, f"/review dismiss {finding}")
        assert (Action.DISMISS, finding) in orders(scene)


def test_a_stranger_can_ask_for_only_so_many_reviews():
    scene = Scene().given(review=ReviewFacts(requests={"eve": 5}))
    assert "try again later" in scene.say("eve", "/review")
    assert orders(scene) == []


def test_a_flood_of_commands_stops_getting_replies_but_a_cancel_still_counts():
    scene = approved()
    replies = [scene.later(seconds=-55).say("bob", "/help") for _ in range(32)]
    assert "further ones will get no reply" in replies[28]
    assert replies[29:] == ["", "", ""]
    scene.say("bob", "/approve cancel")
    assert not scene.verdict.ready


def test_one_reminder_when_only_votes_are_missing():
    scene = Scene(votes={"remind_after": "1d"})
    assert scene.decide().notices == ()
    assert scene.decision.changes_at == START + timedelta(days=1)
    assert scene.later(days=1).pull(draft=True).decide().notices == ()
    (notice,) = scene.pull(draft=False).decide().notices
    assert set(notice.to) == {"bob", "cai", "rae"}
