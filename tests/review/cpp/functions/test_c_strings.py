import pytest

from app.review.checks.cpp.functions.c_strings import find

FAULTS = [
    (
        "string-address",
        'const std::set<const char *> levels = {"0", "1"};\n'
        "bool f(const char *s) { return levels.count(s); }",
    ),
    ("string-address", 'bool f(const char *s) { return s == "on"; }'),
    ("string-plus-number", 'void f(int n) { say("code " + n); }'),
    ("missing-comma", 'const char *names[] = {"a", "b", "c", "d",\n"e"\n"f"};'),
]
SOUND = [
    'bool f(std::string s) { return s == "on"; }',
    'const char *help[] = {"a", "b", "c", "d",\n"a long "\n"line"};',
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
