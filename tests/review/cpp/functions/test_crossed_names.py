import pytest

from app.review.checks.cpp.functions.crossed_names import find

FAULTS = [
    (
        "crossed-names",
        "enum { INDEX_MEAN, INDEX_VAR };\nvoid f() { auto mean = input(INDEX_MEAN); check(mean); "
        "auto var = input(INDEX_MEAN); }",
    ),
]
SOUND = [
    "enum { INDEX_MEAN, INDEX_VAR };\nvoid f() { auto mean = input(INDEX_MEAN); "
    "auto var = input(INDEX_VAR); }",
    "void f(int size) { int width = size; int height = size; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
