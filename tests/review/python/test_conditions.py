from app.review.checks.python.conditions import conditions

FAULTY = """
def route(mode, size):
    if mode == "a" or "b":  # <- constant-operand
        pass
    if mode != "a" or mode != "b":  # <- always-true
        pass
    if size < 0 and size > 8:  # <- never-true
        pass
    if size:
        pass
    elif size and mode:  # <- unreachable-branch
        pass
"""
SOUND = """
def is_foreign(file):
    return file.read(1) != b"P" or file.read(1) != b"6"

def route(mode, size):
    label = mode == "a" and "first" or "other"
    if mode != "a" and mode != "b":
        pass
    if size > 0 and size < 8 or size < 0 or size > 8:
        pass
    if size and mode:
        pass
    elif size:
        pass
"""


def test_a_condition_with_a_fixed_outcome_is_reported(expect):
    expect(conditions, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(conditions, SOUND)
