import pytest

from app.review.checks.cpp.functions.loops import find

FAULTS = [
    ("loop-variable", "void f() { for (int i = 0; i < 4; i++) for (int j = 0; j < 4; i++) use(j); }"),
    ("loop-variable", "void f() { for (int i = 0; i < 4; i++) for (int j = 0; i < 4; j++) use(j); }"),
    ("loop-index", "void f(int n) { for (int i = 0; i < n; i++) release(items[n]); }"),
    (
        "stale-loop-variable",
        "void f() { int i, j; for (i = 0; i < 4; i++) use(i); for (j = 0; j < 4; j++) use(b[i]); }",
    ),
    (
        "reused-loop-variable",
        "void f() { int i; for (i = 0; i < 4; i++) { for (i = 0; i < 2; i++) use(i); } }",
    ),
    ("counter-after-loop", "void f(int n) { int i; for (i = 0; i < n; i++) use(a[i]); use(a[i]); }"),
    ("loop-bound", "void f(V v) { for (size_t i = 0; i <= v.size(); i++) use(v[i]); }"),
    ("loop-bound", "void f(int n) { for (int i = n; i >= 0; i++) use(i); }"),
]
SOUND = [
    "void f(int n) { for (int i = 0; i < n; i++) use(a[i], a[n]); }",
    "void f(int n) { int i; for (i = 0; i < n; i++) if (a[i]) break; use(a[i]); }",
    "void f(int n) { int i; for (i = 0; i < n; i++) a[i] = 1; a[i] = 0; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
