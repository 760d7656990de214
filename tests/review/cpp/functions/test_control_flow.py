import pytest

from app.review.checks.cpp.functions.control_flow import find

FAULTS = [
    (
        "fallthrough",
        "void f(int k) { switch (k) { case 1: a(); break; case 2: b(); case 3: c(); break; default: d(); } }",
    ),
    ("misleading-layout", "void f(int k) {\n  if (k)\n    a();\n    b();\n}"),
    ("misleading-layout", "void f(int k) { if (k); { a(); } }"),
    ("unreachable", "int f() { return 1; cleanup(); }"),
    ("static-from-argument", "bool f(int device) { static bool ready = probe(device); return ready; }"),
]
SOUND = [
    "void f(int k) { switch (k) { case 1: a(); break; case 2: b(); "
    "/* falls through */ case 3: c(); break; default: d(); } }",
    "void f(int k) {\n  if (k)\n    a();\n  b();\n}",
    "bool f(int device) { static bool ready = probe(); return ready; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
