import pytest

from app.review.checks.cpp.functions.leaks import find

FAULTS = [
    ("leak", "int f() { char *p = malloc(4); if (!p) return 1; if (bad(p)) return 2; free(p); return 0; }"),
    ("leak", "void f() { while (more()) { char *p = parse(); if (skip()) continue; free(p); } }"),
    ("never-released", "void f(int n) { char *p = malloc(n); memset(p, 0, n); }"),
    ("lock-not-released", "int f() { mutex_lock(&m); if (bad()) return 1; mutex_unlock(&m); return 0; }"),
]
SOUND = [
    "int f() { char *p = malloc(4); if (bad(p)) goto out; use(p); out: free(p); return 0; }",
    "int f(S *s) { char *p = malloc(4); if (keep) { s->p = p; return 1; } free(p); return 0; }",
    "int f() { if (shared) mutex_lock(&m); if (!shared) return 1; mutex_unlock(&m); return 0; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
