from app.review.checks.python.loop_control import loop_control

FAULTY = """
def has_error(lines):
    for line in lines:
        if "error" in line:
            return True
        return False  # <- loop-runs-once

def count(limit):
    done = 0
    while done < limit:  # <- loop-never-ends
        work()

def weigh(parts):
    total = 0
    for part in parts:
        total = part.weight  # <- last-round-wins
    return total

def prune(jobs):
    for job in jobs:
        if job.done:
            jobs.remove(job)  # <- changed-while-iterating
"""
SOUND = """
def first(items):
    for item in items:
        return item

def drop_one(jobs):
    for job in jobs:
        if job.done:
            jobs.remove(job)
            break

def weigh(parts):
    total = 0
    for part in parts:
        total += part.weight
    while total < 9:
        total += 1
"""


def test_a_loop_that_does_not_repeat_as_meant_is_reported(expect):
    expect(loop_control, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(loop_control, SOUND)
