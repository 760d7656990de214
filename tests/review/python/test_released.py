from app.review.checks.python.released import released

FAULTY = """
def read(path):
    with open(path) as file:
        header = file.readline()
    return file.read()  # <- use-after-release

def write(path):
    file = open(path, "w")
    file.close()
    file.write("done")  # <- use-after-release

def mean(rows):
    sizes = map(len, rows)
    total = sum(sizes)
    return total / len(list(sizes))  # <- exhausted-iterator
"""
SOUND = """
def read(path, rows):
    with open(path) as file:
        pass
    sizes = map(len, rows)
    if path:
        return sum(sizes), file.name
    return max(sizes)
"""


def test_a_use_after_the_end_is_reported(expect):
    expect(released, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(released, SOUND)
