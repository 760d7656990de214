from app.review.checks.python.error_messages import error_messages

FAULTY = """
def check(width, height):
    if width < 0:
        raise ValueError("width is negative")
    if height < 0:  # <- message-names-another
        raise ValueError("width is negative")

def check_more(width, height):
    assert width < 9, f"width is {width}"
    assert height < 9, f"height is {width}"  # <- message-shows-another
"""
SOUND = """
def check(width, height):
    assert width > 0, "sizes must be positive"
    assert height > 0, "sizes must be positive"
    assert width < 9, f"width is {width}"
    assert height < 9, f"height is {height}"
"""


def test_a_message_left_over_from_a_copy_is_reported(expect):
    expect(error_messages, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(error_messages, SOUND)
