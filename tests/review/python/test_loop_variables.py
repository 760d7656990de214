from app.review.checks.python.loop_variables import loop_variables

FAULTY = """
def copy(inputs, outputs):
    for source in inputs:
        read(source)
    for target in outputs:
        write(source)  # <- stale-loop-variable

def scan(rows):
    for i in rows:
        for i in range(3):
            visit(i)
        done(i)  # <- clobbered-by-loop

def send(orders):
    for order in orders:
        ship(orders)  # <- wrong-loop-variable
"""
SOUND = """
def search(items, others):
    for item in items:
        if item.ready:
            break
    for other in others:
        pair(item, other)

def repeat(items):
    for item in items:
        first(item)
    for item in items:
        second(item)
"""


def test_the_wrong_loop_variable_is_reported(expect):
    expect(loop_variables, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(loop_variables, SOUND)
