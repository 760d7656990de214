from app.review.checks.python.returns import returns

FAULTY = """
def fetch(key, cached):
    if cached:
        return load(key)
    load(key, fresh=True)  # <- result-not-returned

def timed(function):
    @wraps(function)
    def wrapper(*args):
        function(*args)  # <- wrapper-drops-result
    return wrapper

def bounds():
    return 0, 1, 2

def fill(items):
    items.append(1)

def use():
    low, high = bounds()  # <- unpacking-mismatch
    items = fill([])  # <- returns-nothing
    return items
    close()  # <- unreachable-code
"""
SOUND = """
def bounds(with_middle):
    if with_middle:
        return 0, 1, 2
    return 0, 2

def hook():
    raise NotImplementedError

def use():
    low, high = bounds(False)
    value = hook()
"""


def test_a_lost_or_misread_result_is_reported(expect):
    expect(returns, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(returns, SOUND)
