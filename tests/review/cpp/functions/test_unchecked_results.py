import pytest

from app.review.checks.cpp.functions.unchecked_results import find

FAULTS = [
    (
        "unchecked-pointer",
        "void f() { auto a = get(0); if (!a) return; auto b = get(1); if (!b) return; "
        "auto c = get(2); if (!c) return; auto d = get(3); d->run(); }",
    ),
    ("ignored-status", "bool CheckShape();\nbool f() { CheckShape(); return true; }"),
]
SOUND = [
    "void f() { auto a = get(0); a->run(); auto b = get(1); b->run(); }",
    "void CheckShape();\nbool f() { CheckShape(); return true; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
