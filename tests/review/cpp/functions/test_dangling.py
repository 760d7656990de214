import pytest

from app.review.checks.cpp.functions.dangling import find

FAULTS = [
    ("dangling-temporary", "void f(O o) { auto axes = o.value_or(at::IntArrayRef({0, 1})); use(axes); }"),
    ("dangling-temporary", "std::string Name();\nvoid f() { const char *p = Name().c_str(); use(p); }"),
    ("dangling-temporary", "std::vector<long> Dims();\nvoid f() { at::IntArrayRef d = Dims(); use(d); }"),
    ("dangling-local", "char *f() { char b[8]; return b; }"),
    (
        "dangling-local",
        "void f() { const char *p; if (x) { std::string s = get(); p = s.c_str(); } use(p); }",
    ),
    (
        "erased-while-iterating",
        "void f(M m) { for (auto it = m.begin(); it != m.end(); ++it) { if (old(it)) { m.erase(it); } } }",
    ),
]
SOUND = [
    "void f() { auto t = make(at::IntArrayRef({0, 1})); use(t); }",
    "const std::string& Name();\nvoid f() { const char *p = Name().c_str(); use(p); }",
    "char *f() { static char b[8]; return b; }",
    "void f(M m) { for (auto& e : m) { if (old(e)) { m.erase(e); break; } } }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
