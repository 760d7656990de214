import pytest

from app.review.checks.cpp.functions.dead_branches import find

FAULTS = [
    ("dead-branch", "void f(int k) { if (k == KIND_A) { if (k == KIND_B) run(); } }"),
    ("dead-branch", "void f(int a, int b) { if (a) { x(); } else if (a && b) { y(); } }"),
    (
        "repeated-guard",
        'void f(T a, T b) { CHECK(a.dim() == 2, "a must be 2D"); CHECK(a.dim() == 2, "b must be 2D"); }',
    ),
]
SOUND = [
    "void f(int k) { if (k == KIND_A) { k = next(); if (k == KIND_B) run(); } }",
    "void f(int a, int b) { if (a && b) { x(); } else if (a) { y(); } }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
