import pytest

from app.git.merging import drifted_paths
from app.service.changes import place

LINES = "".join(f"line {number}\n" for number in range(20))
START = {"a.txt": LINES, "b.txt": LINES, "picture.bin": b"\0one"}
VOTED = {"a.txt": LINES + "mine\n", "b.txt": LINES + "mine\n"}


@pytest.mark.parametrize(
    ("voted", "target", "now", "drifted"),
    [
        pytest.param(VOTED, {}, VOTED, (), id="squashed"),
        pytest.param(VOTED, {"c.txt": "new"}, VOTED, (), id="rebased"),
        pytest.param(
            VOTED, {"a.txt": "top\n" + LINES}, VOTED | {"a.txt": f"top\n{LINES}mine\n"}, (), id="same file"
        ),
        pytest.param(VOTED, {}, VOTED | {"b.txt": LINES + "mine \n"}, ("b.txt",), id="white space"),
        pytest.param(VOTED, {}, VOTED | {"c.txt": ""}, ("c.txt",), id="a file added"),
        pytest.param(VOTED, {}, {"a.txt": VOTED["a.txt"]}, ("b.txt",), id="a file dropped"),
        pytest.param(VOTED, {"b.txt": LINES + "theirs\n"}, VOTED, ("b.txt",), id="a conflict resolved"),
        pytest.param(VOTED, {"b.txt": None}, VOTED, ("b.txt",), id="modified and deleted"),
        pytest.param(
            {"picture.bin": b"\0two"}, {"picture.bin": b"\0three"}, {}, ("picture.bin",), id="binary"
        ),
        pytest.param(VOTED, {"a.txt": "top\n" + LINES}, VOTED, ("a.txt",), id="the target's fix undone"),
    ],
)
def test_what_has_drifted_since_a_vote(checkout, voted, target, now, drifted):
    old_base, old_head = checkout.commit(START), checkout.commit(voted)
    checkout.git("checkout", "--detach", old_base)
    base = checkout.commit(target) if target else old_base
    head = checkout.commit(now, "Reworded")
    assert drifted_paths(checkout.repository, (old_base, old_head), (base, head)) == drifted


def test_a_change_of_mode_is_a_change(checkout):
    base, voted = checkout.commit(START), checkout.commit(VOTED)
    (checkout.path / "a.txt").chmod(0o755)
    assert drifted_paths(checkout.repository, (base, voted), (base, checkout.commit({}))) == ("a.txt",)


def test_a_file_that_the_target_has_moved_also_counts_where_the_change_will_land(checkout):
    base, head = checkout.commit(START), checkout.commit({"a.txt": VOTED["a.txt"]})
    checkout.git("checkout", "--detach", base)
    tip = checkout.commit({"a.txt": None, "vault/a.txt": LINES})
    assert place(checkout.repository, tip, head).paths == ("a.txt", "vault/a.txt")
