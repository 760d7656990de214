from app.review.checks.python.never_filled import never_filled

FAULTY = """
def start(plugins, started):
    loaded = []  # <- never-filled
    for plugin in plugins:
        started.append(plugin)
    logger.info("loaded %s", loaded)
"""
SOUND = """
def start(plugins):
    loaded, failed = [], []
    found = []
    collect(plugins, found)
    names = []
    names.append("a")
    empty = {}
    return len(found), len(names), empty
"""


def test_a_collection_that_stays_empty_is_reported(expect):
    expect(never_filled, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(never_filled, SOUND)
