import pytest

from app.review.checks.cpp.functions.sizes import find

FAULTS = [
    ("sizeof-pointer", "void f(S *p) { memset(p, 0, sizeof(p)); }"),
    ("sizeof-element", "void f(int n) { S **all = malloc(n * sizeof(**all)); }"),
    ("sizeof-wide", "void f() { WCHAR path[9]; GetPathW(path, sizeof(path)); }"),
    ("out-of-bounds", "void f() { int a[4]; a[4] = 1; }"),
    ("out-of-bounds", "void f(size_t n) { char b[8]; if (n > sizeof(b)) n = sizeof(b); b[n] = 0; }"),
    ("out-of-bounds", "void f(char *s) { char *p = malloc(strlen(s)); strcpy(p, s); }"),
    ("literal-length", 'bool f(char *s) { return strncmp(s, "prefix", 5); }'),
]
SOUND = [
    "void f() { char b[8]; memset(b, 0, sizeof(b)); use(&b[8]); }",
    'void f(char *p) { memcpy(p, "ab\\n", 4); }',
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
