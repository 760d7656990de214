from app.review.checks.python.shared_state import shared_state

FAULTY = """
def add(item, items=[]):
    items.append(item)  # <- shared-default

def grid(size):
    rows = [[]] * size  # <- shared-rows
    rows[0].append(1)

def wire(names, handlers):
    for name in names:
        handlers.append(lambda: show(name))  # <- late-binding
"""
SOUND = """
def show(items=[]):
    print(items)

def wire(names, handlers):
    rows = [[]] * 3
    rows[0] = [1]
    for name in names:
        handlers.append(lambda name=name: show(name))
        handlers.sort(key=lambda handler: handler.rank(name))
"""


def test_an_object_shared_by_mistake_is_reported(expect):
    expect(shared_state, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(shared_state, SOUND)
