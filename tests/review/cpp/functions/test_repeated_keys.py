import pytest

from app.review.checks.cpp.functions.repeated_keys import find

FAULTS = [
    ("repeated-key", "const std::map<int, int> sizes = {{HALF, 2}, {FULL, 4}, {HALF, 8}};"),
]
SOUND = [
    "const std::map<int, int> sizes = {{HALF, 2}, {FULL, 4}, {WIDE, 4}};",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
