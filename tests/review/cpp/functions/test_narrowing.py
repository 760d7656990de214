import pytest

from app.review.checks.cpp.functions.narrowing import find

FAULTS = [
    (
        "narrowing",
        "struct J { int n_; };\nJ::J(long long int file_size, int threads) : n_(file_size / threads) {}",
    ),
    (
        "narrowing",
        "void f(Tensor t) { int64_t count = t.numel(); uint32_t length = (count + 127) / 128 * 128; }",
    ),
    ("widened-too-late", "void f(int a, int b) { double ratio = a / b; }"),
    ("widened-too-late", "void f(int seconds) { int64_t micros = seconds * 1000000; }"),
    ("widened-too-late", "void f(V v) { int64_t n = std::accumulate(v.begin(), v.end(), 1, times); }"),
    ("widened-too-late", "void f(int a, int b) { use(std::ceil(a / b)); }"),
    ("narrow-product", "void f(uint32_t row, uint32_t width) { uint64_t offset = row * width; }"),
]
SOUND = [
    "void f(int64_t file_size) { int pages = file_size / 4096; }",
    "void f(uint32_t row, uint32_t width) { uint64_t offset = static_cast<uint64_t>(row) * width; }",
    "void f(Tensor t) { int n = static_cast<int>(t.numel()); }",
    "void f(int a, int b) { double ratio = 1.0 * a / b; }",
]


@pytest.mark.parametrize(("rule", "code"), FAULTS)
def test_a_fault_is_reported(found_by, rule, code):
    assert [finding.rule for finding in found_by(find, code)] == [f"cpp.{rule}"]


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_passes(found_by, code):
    assert found_by(find, code) == []
