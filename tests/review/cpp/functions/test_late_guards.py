import pytest

from app.review.checks.cpp.functions.late_guards import find

FAULTS = [
    ("guard-too-late", "int f(int a, int n) { int each = a / n; if (n == 0) return 0; return each; }"),
    ("guard-too-late", "void f(char *s, int i, int n) { while (s[i] != 0 && i < n) i++; }"),
]
SOUND = [
    "int f(int a, int n) { if (n == 0) return 0; int each = a / n; return each; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
