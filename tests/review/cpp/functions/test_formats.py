import pytest

from app.review.checks.cpp.functions.formats import find

FAULTS = [
    ("format-width", 'void f(int64_t a, size_t b) { printf("%d %u", a, b); }'),
    ("format-type", 'struct A { int n; };\nstruct B { char *n; };\nvoid f(A *a) { printf("%s", a->n); }'),
    ("format-arguments", 'void f(int a) { printf("%d of %d", a); }'),
    ("format-arguments", 'void f(int a) { APP_LOGE(tag, "%" PRIu64 " of %s", a); }'),
    (
        "format-arguments",
        'void g() { say(1, "%d", 1); say(1, "%s", s); say(1, "%d", 2); }\nvoid f() { say(1, "%d %d", 1); }',
    ),
    ("format-surplus", 'void f(int a) { printf("%d", a, a); }'),
    ("format-type", 'void f(const std::string& name) { APP_LOGD("in %s", name); }'),
    ("format-type", 'std::string Join(int n);\nvoid f() { Format("%s", Join(1)); }'),
    ("format-type", 'void f(double x) { printf("%d", x); }'),
    ("format-type", 'void f(char *s, double *x) { sscanf(s, "%f", x); }'),
]
SOUND = [
    'void f(int64_t a, size_t b) { printf("%" PRId64 " %zu", a, b); }',
    'void f(std::string s, int n) { printf("%-*s 100%%", n, s.c_str()); }',
    'void f(int a) { CHECK(a, "over 50%d", " of ", a); }',
    'void f() { printf("%" WIDTH_FORMAT " %d", 1, 2); }',
    'void f(va_list rest) { log("%d %d", rest); }',
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
