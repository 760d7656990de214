import pytest

from app.review.checks.cpp.functions.failure_tests import find

FAULTS = [
    ("failure-test", 'int f() { int fd = open("a", 0); if (!fd) return 1; return 0; }'),
    ("failure-test", 'void f(std::string s) { if (s.find("a")) stop(); }'),
    ("result-kind", "bool Valid();\nint f() { if (Valid() != OP_SUCCESS) return 1; return 0; }"),
    ("result-kind", "opStatus Prepare();\nint f() { CHECK_RET(Prepare(), 1); return 0; }"),
]
SOUND = [
    'int f() { int fd = open("a", 0); if (fd < 0) return 1; return 0; }',
    "opStatus Prepare();\nint f() { CHECK_RET(Prepare() == OP_SUCCESS, 1); return 0; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
