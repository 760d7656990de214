import pytest

from app.review.checks.cpp.functions.repeats import find

FAULTS = [
    ("repeated-operand", "bool f() { return CheckA() == BAD || CheckA() == BAD; }"),
    ("repeated-operand", "bool f(T a) { return a.size() != a.size(); }"),
    ("repeated-condition", "void f(int k) { if (k == 1) a(); else if (k == 2) b(); else if (k == 1) c(); }"),
    ("identical-branches", "void f(int k) { if (k) { a(1); } else { a(1); } }"),
    ("self-assignment", "void f() { Options o = o.with(1); use(o); }"),
    ("self-assignment", "void S::f(int n) { n = n; }"),
]
SOUND = [
    "bool f(float x) { return x != x; }",
    "//c\nint f() { return next() && next(); }",
    "void S::f(int n) { this->n = n; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
