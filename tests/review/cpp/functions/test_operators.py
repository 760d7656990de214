import pytest

from app.review.checks.cpp.functions.operators import find

FAULTS = [
    ("precedence", "bool f(int m) { return !m & FLAG_ON; }"),
    ("precedence", "bool f(int m) { return m & MASK_LOW == 0; }"),
    ("precedence", "bool f(int x) { return 0 < x < 9; }"),
    ("precedence", "void f(int rc) { if ((rc = run() != 0)) stop(); }"),
    ("wrong-operator", "void f(int k) { if (k = KIND_A) stop(); }"),
    ("wrong-operator", "//c\nvoid f(int k) { if (k = KIND_A) stop(); }"),
    ("wrong-operator", "void f(S *s) { assert(s->kind = KIND_A); }"),
    ("wrong-operator", "bool f(S *s) { return s->flags && FLAG_ON; }"),
    ("wrong-operator", "void f(int k) { k == 1; }"),
]
SOUND = [
    "void f(int rc) { if ((rc = run()) != 0) stop(); }",
    "bool f(int m) { return !(m & FLAG_ON); }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
