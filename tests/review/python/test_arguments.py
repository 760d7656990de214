from app.review.checks.python.arguments import arguments

FAULTY = """
def resize(width, height, smooth=False, crop=False):
    return width, height

def use(width, height, crop):
    resize(height, width)  # <- swapped-arguments
    resize(width, height, crop)  # <- shifted-argument
    height, width = resize(1, 2)  # <- swapped-results
"""
SOUND = """
def resize(width, height):
    if width < height:
        return resize(height, width)

def use(width, height):
    resize(width, width)
    resize(height=height, width=width)
"""


def test_arguments_in_the_wrong_places_are_reported(expect):
    expect(arguments, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(arguments, SOUND)


def test_an_imported_function_is_looked_up(expect):
    caller = "from .sizes import resize\nresize(height, width)  # <- swapped-arguments\n"
    expect(arguments, caller, {"shop/sizes.py": "def resize(width, height): ...\n"})


def test_a_swap_that_is_made_repeatedly_is_meant(expect):
    expect(arguments, "def send(source, target): ...\nsend(target, source)\nsend(target, source)\n")
