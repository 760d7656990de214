import pytest

from app.review.checks.cpp.functions.nulls import find

FAULTS = [
    ("null-dereference", "int f() { assert(!current); return current->n; }"),
    ("null-dereference", "int f(S *p) { if (p != NULL) return 1; start(); return p->n; }"),
    ("null-dereference", "void f(S *p) { if (p) { a(); } else { p->b(); } }"),
    ("null-dereference", "void f(S *p, int n) { if (!p && n) { p->b(); } }"),
    ("null-dereference", "bool f(S *p) { return p != NULL || p->ok; }"),
    ("null-dereference", "int f(S *p) { RETURN_IF(p == nullptr, LOG(p->name()), return 1); return 0; }"),
    ("null-dereference", 'void f(S *p) { if (!p) { LOG("none"); } p->run(); }'),
    ("late-null-check", "void f(S *p) { int n = p->n; if (!p) return; use(n); }"),
    ("unguarded-dereference", "void f(S *p) { if (p) { p->a(); } p->b(); }"),
]
SOUND = [
    "int f(S *p) { if (p) return 1; p = make(); return p->n; }",
    "int f() { if (current) return 1; start(); return current->n; }",
    "int f(S *p) { ASSERT_FALSE(p == nullptr); return p->n; }",
    "int f(S *p) { OP_CHECK(p == nullptr, log(), return 1); return p->n; }",
    "bool f(S *p) { return p == NULL || p->ok; }",
    "void f(S *p) { if (!p) { p = make(); p->n = 1; } }",
    "void f(S *p) { int n = p->n; p = p->next; if (!p) return; use(n); }",
    'void f(S *p) { if (!p) { fatal("none"); } p->run(); }',
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
