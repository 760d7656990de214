from app.review.checks.python.classes import classes

FAULTY = """
class Cart:
    def __init__(self, limit):
        self.free = self.limit - 1  # <- attribute-read-too-early
        self.limit = limit
        self.clear = True  # <- method-hidden

    def clear(self):
        pass

    @property
    def size(self):
        return self.size  # <- endless-recursion
"""
SOUND = """
class Cart(Base):
    def __init__(self):
        super().__init__()
        self.limit = self.limit or 1

    def depth(self, node):
        if not node:
            return 0
        return self.depth(node.parent) + 1
"""


def test_a_slip_in_a_class_is_reported(expect):
    expect(classes, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(classes, SOUND)
