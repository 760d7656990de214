from app.review.checks.python.lost_assignments import lost_assignments

FAULTY = """
_ready = False

def start():
    _ready = True  # <- missing-global

class Cart:
    def __init__(self):
        self.total = 0

    def clear(self):
        total = 0  # <- missing-self
"""
SOUND = """
_ready = False

def start():
    global _ready
    _ready = True

class Cart:
    def clear(self):
        total = 0
        self.total = total
"""


def test_a_local_in_place_of_an_attribute_or_global_is_reported(expect):
    expect(lost_assignments, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(lost_assignments, SOUND)
