import pytest

from app.review.checks.python.repeats import repeats

FAULTY = """
def place(box, wide):
    if box.width > 0 and box.width > 0:  # <- repeated-operand
        pass
    size = 2 if wide else 2  # <- identical-branches
    box.left = size * 2
    box.left = size * 3  # <- assigned-twice
    kinds = [Kind.SMALL]
    kinds.append(Kind.SMALL)  # <- repeated-item
"""
SOUND = """
def place(box, value):
    if value != value or next(box) == next(box):
        pass
    box.left = value * 2
    box.left = box.left + 1
    box.area = value * value
"""


def test_the_same_code_twice_is_reported(expect):
    expect(repeats, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(repeats, SOUND)


@pytest.mark.parametrize(
    ("old", "new"),
    [("def unused():\n    pass\n\n\n", ""), ("# Cached.\n", "@cache\n"), ("    # print(a)", "    print(a)")],
)
def test_an_old_fault_is_not_reported_for_an_edit_at_the_edge_of_its_function(expect, old, new):
    faulty = "def place(a):\n    a.b = a.c > 0 and a.c > 0\n"
    before = f"import os\n\n\n{faulty}{old}\n" if "print" in old else f"import os\n\n\n{old}{faulty}"
    expect(repeats, before.replace(old, new), before)
