from app.review.checks.python.near_misses import near_misses

FAULTY = """
def store(node):
    node.meta["peak_memory"] = 1  # <- misspelt-key

def load(node):
    return node.meta["peak_mem"] + node.meta["peak_mem"]
"""
SOUND = """
def store(node):
    node.meta["layer_1"] = node.meta["min_size"] = 1

def load(node):
    return node.meta["layer_2"], node.meta["max_size"]
"""


def test_a_key_spelt_two_ways_is_reported(expect):
    expect(near_misses, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(near_misses, SOUND)


def test_a_key_that_another_file_knows_is_left_alone(expect):
    expect(near_misses, FAULTY.replace("# <-", "#"), {"shop/report.py": "KEYS = ['peak_memory']\n"})
