from app.review.checks.python.none_guards import none_guards

FAULTY = """
def name(user):
    return user is None and user.name  # <- inverted-guard

def home(settings):
    return "home" in settings or exists(settings["home"])  # <- inverted-guard

def run(options=None):
    level = options.level  # <- used-before-check
    if options is None:
        options = defaults()
"""
SOUND = """
def name(user=None):
    if user is None:
        user = guest()
        return user.name
    return user is None or user.name

def connect(self):
    if self.link is None:
        self.open()
        self.link.ping()
"""


def test_a_use_of_what_may_be_missing_is_reported(expect):
    expect(none_guards, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(none_guards, SOUND)
