import pytest

from app.review.checks.cpp.functions.use_after_release import find

FAULTS = [
    ("use-after-release", "void f(S *p) { free(p); use(p->n); }"),
    ("use-after-release", "void f(S *p, int bad) { if (bad) free(p); free(p); }"),
    ("use-after-release", "void f(S *p) { for (; p; p = next(p)) {} delete p; p->n = 1; }"),
    ("use-after-release", "void f(client *c) { freeClient(c); c->n = 1; }"),
    ("use-after-move", "void f(Name n) { keep(std::move(n)); use(n.size()); }"),
]
SOUND = [
    "void f(S *p, int bad) { if (bad) free(p); if (!bad) use(p->n); }",
    "void f(S *p) { free(p); p = make(); use(p->n); }",
    "void f(client *c) { freeClientArguments(c); c->n = 1; }",
    "void f() { while (more()) { S *p = make(); use(p->n); free(p); } }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
