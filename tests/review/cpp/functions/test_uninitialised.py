import pytest

from app.review.checks.cpp.functions.uninitialised import find

FAULTS = [
    ("uninitialised", "int f(int k) { int n; if (k) n = 1; return n; }"),
    ("uninitialised", "int f() { int sum; for (int i = 0; i < 3; i++) sum += i; return sum; }"),
    (
        "uninitialised",
        "//c\nint f(int k) { char *p; if (k) goto out; p = make(); out: release(p); return 0; }",
    ),
]
SOUND = [
    "int f(int k) { int n; if (k) n = 1; else n = 2; return n; }",
    "int f(int k) { int n; if (k) n = 1; if (k) return n; return 0; }",
    "int f() { int n; read(n); return n; }",
    "int f() { int n; for (auto x : all) n = x; return n; }",
    "int f() { if (int n = get()) return n; return 0; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
