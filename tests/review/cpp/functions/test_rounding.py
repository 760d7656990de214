import pytest

from app.review.checks.cpp.functions.rounding import find

FAULTS = [
    ("rounding-mismatch", "int f(int n) { return (n + BLOCK_ROWS - 1) / BLOCK_COLS; }"),
]
SOUND = [
    "int f(int n) { return (n + BLOCK_ROWS - 1) / BLOCK_ROWS; }",
    "int f(int n, int pad, int stride) { return (n + pad - 1) / stride; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
