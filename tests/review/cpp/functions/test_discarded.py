import pytest

from app.review.checks.cpp.functions.discarded import find

FAULTS = [
    ("discarded-result", 'void f() { std::runtime_error("bad"); }'),
    ("discarded-result", "void f(std::vector<int> v) { v.empty(); }"),
    ("discarded-result", "void f(at::Tensor t) { t.contiguous(); }"),
    ("missing-return", "Status f() { if (bad) { api::STATUS_FAILED; } return ok; }"),
]
SOUND = [
    'void f() { throw std::runtime_error("bad"); }',
    "void f(Bin b) { b.empty(); }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
