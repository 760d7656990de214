import pytest

from app.review.checks.cpp.functions.contradictions import find

FAULTS = [
    ("constant-condition", "bool f(int k) { return k != KIND_A || k != KIND_B; }"),
    ("constant-condition", "bool f(int k) { return k < 1 && k > 5; }"),
    ("constant-condition", "bool f(int k) { return k == 1 and k == 2; }"),
    ("constant-condition", "bool f(int k) { return k == KIND_A || KIND_B; }"),
    ("unsigned-below-zero", "void f(size_t n) { for (size_t i = n; i >= 0; i--) use(i); }"),
    ("unsigned-below-zero", "bool f(size_t a, size_t b) { return a - b < 0; }"),
]
SOUND = [
    "bool f(FILE *in) { return getc(in) != 'P' || getc(in) != '6'; }",
    "bool f(int k) { return k != KIND_A && k != KIND_B; }",
    "bool f(int k) { return k < 1 || k > 5; }",
    "bool f(int k) { return k == KIND_A || DEBUG_MODE; }",
    "bool f(size_t n) { return n < 0; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
