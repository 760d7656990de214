from app.review.checks.python.error_handling import error_handling

FAULTY = """
def load(path):
    try:
        return read(path)
    except OSError:
        return None
    except FileNotFoundError:  # <- unreachable-handler
        return {}

@contextmanager
def quiet(log):
    level, log.level = log.level, 50
    log.muted = True
    yield  # <- not-restored-on-error
    log.muted = False
"""
SOUND = """
def load(path):
    try:
        return read(path)
    except Exception:
        return None
    except KeyboardInterrupt:
        return {}

@contextmanager
def quiet(log):
    log.muted = True
    try:
        yield
    finally:
        log.muted = False
"""


def test_handling_that_misses_its_error_is_reported(expect):
    expect(error_handling, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(error_handling, SOUND)
