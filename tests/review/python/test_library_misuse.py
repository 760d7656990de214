from app.review.checks.python.library_misuse import library_misuse

FAULTY = """
def setup(parser, name):
    parser.add_argument("--fast", type=bool)  # <- text-as-flag
    parser.add_argument("--save", action="store_true", default=True)  # <- option-has-no-effect
    if os.getenv("RANK") == 0:  # <- environment-is-text
        pass
    if hasattr("size", name):  # <- bad-attribute-name
        pass
    if torch.cuda.is_available:  # <- method-not-called
        pass
    print(name[: len(name) / 2])  # <- float-as-count
    return name.rstrip(".json")  # <- strip-is-not-a-suffix
"""
SOUND = """
def setup(parser, name, device):
    parser.add_argument("--save", action="store_true", default=False)
    if int(os.getenv("RANK", "0")) == 0 and hasattr(name, "size") and device.is_available:
        return name.rstrip("/ "), tf.range(device.size / 2)
"""


def test_a_call_that_misleads_is_reported(expect):
    expect(library_misuse, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(library_misuse, SOUND)
