from app.review.checks.python.unused_values import unused_values

FAULTY = """
def gather(scores, ranks):
    merged = collect(scores)
    merged = merged.reshape(ranks, -1)  # <- lost-update
    return scores

def limit(fast):
    if fast:
        size = 8  # <- overwritten-value
    size = 2
    return size

def area(width, height):
    padded = width + 2  # <- unused-value
    scaled = scale(height)  # <- unused-value
    return height * height

def load(path):
    expanded_path = expand(path)  # <- unused-result
    return read(path)
"""
SOUND = """
def total(items):
    result = 0
    for item in items:
        show(result)
        result = result + item

def later(value):
    value = value + 1
    return lambda: value

def cleanup(value):
    try:
        value = value + 1
        work()
    finally:
        show(value)

def train(model):
    history = fit(model)
"""


def test_a_wanted_value_that_is_never_read_is_reported(expect):
    expect(unused_values, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(unused_values, SOUND)


def test_removing_the_only_read_is_reported_on_the_unchanged_line(expect):
    start = "def f(x):\n    x = x + 1{}\n    y = other()\n"
    marked = start.format("  # <- lost-update")
    expect(unused_values, marked + "    return y\n", marked + "    return x + y\n")


def test_a_fault_that_was_there_before_is_not_reported_when_it_moves(expect):
    body = "    x = x + 1\n    return 0\n"
    expect(unused_values, "def f(x):\n    show(x)\n" + body, "def f(x):\n" + body)
