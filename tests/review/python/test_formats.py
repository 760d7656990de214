from app.review.checks.python.formats import formats

FAULTY = """
def report(name, size):
    run_logger.info("%s has %d items", name)  # <- format-arguments
    logger.info("loaded {}", name)  # <- format-arguments
    print("size: %d", size)  # <- format-not-applied
    raise ValueError(f"{name} is too large: " "{size} items")  # <- missing-f-prefix
"""
SOUND = """
def report(name, size):
    logger.info("%s is 100%% full", name)
    logger.info("%(name)s", {"name": name})
    print("{name}".format(name=name), f"{{size}} is a placeholder")
    template = "{size}"
"""


def test_a_message_that_is_not_filled_in_is_reported(expect):
    expect(formats, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(formats, SOUND)
