import pytest

from app.review.checks.cpp.functions.unused import find

FAULTS = [
    ("unused-computation", "#define TWICE(total) total * 2\nvoid f(int n) { int total = round(n * 2); }"),
    ("unused-value", "void f(Tensor input) { Tensor input_trans = input.t(); run(input); }"),
    (
        "unused-value",
        "void f(double scale_d, double scale_h) { double d_step = step(scale_h); "
        "double h_step = 1 / scale_h; use(d_step, h_step); }",
    ),
    ("unused-computation", "void f(int rows, int cols) { int total = rows * cols; make(rows); }"),
    (
        "repeated-argument",
        "bool Empty(T batch1, T batch2);\nbool f(T batch1, T batch2) { return Empty(batch1, batch1); }",
    ),
]
SOUND = [
    "void f(M a, M b) { auto guard = hold(a, b); run(); }",
    "#define RUN() go(total)\nvoid f(int rows, int cols) { int total = rows * cols; RUN(); }",
    "void f(int rows, int cols) { int total = rows * cols; Buffer b(total); use(b); }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
