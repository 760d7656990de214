import pytest

from app.review.checks.cpp.functions.ownership import find

FAULTS = [
    ("invalid-free", "void f(S *s) { char *v = s->copy ? duplicate(s) : s->value; use(v); free(v); }"),
    ("invalid-free", 'void f() { char *v = getenv("A"); free(v); }'),
    ("mismatched-release", "void f() { int *p = new int[4]; delete p; }"),
    ("mismatched-release", "void f() { char *p = zmalloc(4); free(p); }"),
]
SOUND = [
    "void f(S *s) { char *v = s->copy ? duplicate(s) : s->value; if (s->copy) free(v); }",
    "void f() { int *p = new int[4]; delete[] p; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
