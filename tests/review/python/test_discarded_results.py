from app.review.checks.python.discarded_results import discarded_results

FAULTY = """
def clean(name, weight):
    name.strip()  # <- discarded-result
    weight.to("cpu")  # <- discarded-result
    if not name:
        ValueError("empty")  # <- exception-not-raised
    names = [name]
    names = names.sort()  # <- result-is-none
"""
SOUND = """
def prepare(model, path, frame):
    model.to("cpu")
    path.replace(other)
    frame = frame.append(row)
    try:
        len(model)
    except TypeError:
        raise ValueError("no length")
"""


def test_a_result_that_is_thrown_away_is_reported(expect):
    expect(discarded_results, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(discarded_results, SOUND)
