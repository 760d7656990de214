from app.review.checks.python.unbound import unbound

FAULTY = """
def price(member):
    if member:
        discount = 5
    return 100 - discount  # <- unbound-variable

def scale(fast):
    if fast:
        size = 1
    else:
        size = size * 2  # <- assigned-on-another-path

def load(path):
    try:
        data = read(path)
    except OSError:
        print("cannot read")
    return data  # <- unbound-after-failure
"""
SOUND = """
def timed(verbose):
    if verbose:
        start = now()
    work()
    if verbose:
        print(start)

def pick(kind):
    if kind == "a":
        size = 1
    elif kind == "b":
        size = 2
    return size

def load(path):
    try:
        data = read(path)
    except OSError:
        sys.exit(1)
    return data
"""


def test_a_read_on_a_path_with_no_assignment_is_reported(expect):
    expect(unbound, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(unbound, SOUND)
