from app.review.checks.python.lint import lint

FAULTY = """
def total(prices):
    return sum(price)  # <- undefined-name

def label(name): ...
def label(name):  # <- duplicate-definition
    name == "x"  # <- no-effect
    assert (name, "empty")  # <- misleading-code
    breakpoint()  # <- debugger
    print("%s %s" % (name,))  # <- format-string
    raise "no label"  # <- fails-when-run
"""
SOUND = """
import os
import os

from plugins import register

try:
    text = unicode
except NameError:
    text = str

@register("a")
def convert(): ...
@register("b")
def convert(item: "Later"): ...
"""


def test_ruffs_bug_rules_are_reported(expect):
    expect(lint, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(lint, SOUND)


def test_removing_an_import_is_reported_where_it_is_still_used(expect):
    use = "print(os.sep)  # <- undefined-name\n"
    expect(lint, use, "import os\n" + use)


def test_a_fault_that_moves_to_another_file_is_not_new(expect):
    kept, faulty = "import sys\nprint(sys.argv)\n", "print(missing)\n"
    expect(lint, {"a.py": kept, "b.py": faulty}, {"a.py": kept + faulty})


def test_the_repositorys_own_configuration_is_not_read(expect):
    expect(lint, "print(missing)  # <- undefined-name\n", {"ruff.toml": "lint.ignore = ['ALL']\n"})


def test_a_file_with_lone_carriage_returns_does_not_stop_the_others(expect):
    expect(lint, {"old.py": "a = 1\rprint(b)\r", "new.py": "print(b)  # <- undefined-name\n"})
