import pytest

from app.review.checks.cpp.functions.swapped_arguments import find

FAULTS = [
    (
        "swapped-arguments",
        "void Resize(int width, int height);\nvoid f(int width, int height) { Resize(height, width); }",
    ),
]
SOUND = [
    "void Resize(int width, int height);\nvoid f(int width, int height) { Resize(width, height); }",
    "void Resize(int width, int height);\n"
    "void f(int width, int height) { if (x) Resize(width, height); else Resize(height, width); "
    "}",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
