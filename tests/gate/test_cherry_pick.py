import pytest

from app.domain.verdict import Action
from tests.gate.scene import Scene


@pytest.mark.parametrize(
    ("author", "text", "action", "branches"),
    [
        ("ann", "/cherry-pick v1 release/v2 v1", Action.BACKPORT, ("v1", "release/v2")),
        ("pat", "/SYNC `V1`, v2、v3。", Action.BACKPORT, ("V1", "v2", "v3")),
        ("pat", "Needed there too.\r\n／backport\u3000v1，v2\r\n", Action.BACKPORT, ("v1", "v2")),
        ("ann", "/sync cancel v1", Action.CANCEL_BACKPORT, ("v1",)),
        ("ann", "/cherry-pick 取消", Action.CANCEL_BACKPORT, ()),
    ],
)
def test_branches_are_read_as_people_type_them(author, text, action, branches):
    scene = Scene()
    assert scene.say(author, text) == ""
    assert [(order.action, order.subjects) for order in scene.decision.orders] == [(action, branches)]
    assert scene.decide().orders == ()


@pytest.mark.parametrize(
    ("author", "text", "details", "answer"),
    [
        ("dee", "/cherry-pick v1", {}, "people who can push"),
        ("eve", "/sync cancel", {}, "people who can push"),
        ("pat", "/cherry-pick v1", {"edited": True}, "edit"),
        ("ann", "/cherry-pick", {}, "<branch>"),
        ("ann", "/cherry-pick ,", {}, "<branch>"),
        ("ann", "/cherrypick v1", {}, "/cherry-pick"),
        ("ann", "/sync " + " ".join(f"v{number}" for number in range(31)), {}, "at most 30"),
        ("ann", "/sync " + "v" * 201, {}, "200 characters"),
    ],
)
def test_a_refusal_says_why_and_orders_nothing(author, text, details, answer):
    scene = Scene()
    assert answer in scene.say(author, text, **details)
    assert scene.decision.orders == ()
