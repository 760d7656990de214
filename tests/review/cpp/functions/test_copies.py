import pytest

from app.review.checks.cpp.functions.copies import find

FAULTS = [
    (
        "half-edited-copy",
        "void f(int inH, int inW, int padH, int padW) { outH = inH + padH; outW = inW + padH; }",
    ),
    (
        "half-edited-copy",
        "void f(T a1, T a2) { n1 = a1.dim(); check(n1, a1); n2 = a2.dim(); check(n2, a1); }",
    ),
    (
        "half-edited-copy",
        "void f(int srcH, int srcW) { if (isH) { dstH = srcH; } else if (isW) { dstW = srcH; } }",
    ),
]
SOUND = [
    "void f(int inH, int inW, int padH, int padW) { outH = inH + padH; outW = inW + padW; }",
    "void f(int inH, int inW, int padH) { outH = inH + padH; outW = inW + padH; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
