from app.review.checks.python.punctuation import punctuation

FAULTY = """
def setup(self, kind, step, items):
    self.size = 3,  # <- stray-comma
    names = ["red", "green" "blue"]  # <- missing-comma
    if kind in ("cpu"):  # <- not-a-tuple
        pass
    if len(items > 0):  # <- misplaced-bracket
        pass
    return step + 1 % 10 == 0  # <- precedence
"""
SOUND = """
def setup(self, kind, step):
    self.shape = (3,)
    lines = ["first", "a long sentence " "in two parts"]
    assert 0 < (step & 3) < 3
    return kind in ("cpu",) or kind in "rwx" or (step + 1) % 10 == 0
"""


def test_a_misplaced_comma_or_bracket_is_reported(expect):
    expect(punctuation, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(punctuation, SOUND)


def test_the_suggestion_is_the_whole_corrected_line(expect):
    [finding] = expect(punctuation, "标题 = '名',  # <- stray-comma\n")
    assert finding.suggestion == "标题 = '名'  # <- stray-comma"
