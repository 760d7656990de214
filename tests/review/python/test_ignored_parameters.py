from app.review.checks.python.ignored_parameters import ignored_parameters

FAULTY = """
def write(data, strict=False):
    pass

def save(data, strict=False):
    write(data)  # <- parameter-not-passed

def build(width, height):
    return Box(width=width, height=width)  # <- ignored-parameter

class Plan:
    def __init__(self, steps):
        self.steps = max(1, steps)
        self.rate = 1 / steps  # <- raw-value-used
"""
SOUND = """
def on_event(event, context):
    handle(event)

class Plan:
    def __init__(self, steps):
        self.steps = max(1, steps)
        self.rate = 1 / self.steps
        log(steps)
"""


def test_a_parameter_that_should_have_counted_is_reported(expect):
    expect(ignored_parameters, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(ignored_parameters, SOUND)
