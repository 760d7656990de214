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
