import pytest

from app.review.checks.cpp.functions.wrong_check import find

FAULTS = [
    (
        "wrong-variable-checked",
        "int f() { auto a = get(0); CHECK_RET(a != nullptr, 1); auto b = get(1); "
        "CHECK_RET(a != nullptr, 1); return use(b); }",
    ),
    ("wrong-pointer-checked", "int f(char **out) { *out = malloc(4); if (out == NULL) return 1; return 0; }"),
]
SOUND = [
    "int f() { auto a = get(0); CHECK_RET(a != nullptr, 1); auto b = get(1); "
    "CHECK_RET(b != nullptr, 1); return 0; }",
    "int f(S *a) { auto b = get(1); if (!a) return 1; return use(b); }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
