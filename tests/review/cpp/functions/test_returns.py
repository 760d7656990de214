import pytest

from app.review.checks.cpp.functions.returns import find

FAULTS = [
    ("return-kind", 'bool f() { FAIL_IF(bad, LOG("x"), return api::GRAPH_FAILED); return true; }'),
    ("return-kind", "opStatus f() { CHECK_RET(ok(), false); return OP_SUCCESS; }"),
    ("missing-return-value", "int f(int k) { if (k) return 1; run(); }"),
    (
        "error-not-returned",
        'int f() { if (a) { LOGE("a"); return 1; } if (b) { LOGE("b"); return 1; '
        '} if (c) { LOGE("c"); } if (d) { LOGE("d"); return 1; } return 0; }',
    ),
]
SOUND = [
    "int f(int k) { switch (k) { case 1: return 1; default: abort(); } }",
    "int f() { while (true) { if (done()) return 1; } }",
    "Object *f() { run(); Py_RETURN_NONE; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
