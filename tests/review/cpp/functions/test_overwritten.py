import pytest

from app.review.checks.cpp.functions.overwritten import find

FAULTS = [
    ("overwritten-value", "void f(S *s) { s->key[0] = low(); s->key[0] = high(); }"),
    ("overwritten-value", "void f(C c, int w, int h) { c.width = w; c.width = h; }"),
    ("unchecked-status", "int f() { int ret = first(); ret = second(); return ret; }"),
]
SOUND = [
    "int f() { int ret = first(); ret = second(ret); return ret; }",
    "void f(S *s, int i) { s->a[i] = x; i = next; s->a[i] = y; }",
    "void f(C c, int w) { c.width = 0; c.width = w; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
