import pytest

from app.review.checks.cpp._introduced import functions_of
from app.review.source import Source
from app.review.syntax.cpp import parse, symbols
from app.review.syntax.cpp_flow import Flow
from app.review.syntax.cpp_text import parsable


@pytest.mark.parametrize(
    "code",
    [
        "__global__ __aicore__ inline void f(__gm__ float* x) { g((__gm__ int*)x); }",
        "LIB_API const char* f() { return 0; }",
        "class LIB_API Shape { int f() { return 0; } };",
        'int f() { CHECK(ok, LOG("失败"); return -1); CHECK(ok, return); }',
        "void f() { launch<<<1, 2>>>(x); }",
        "void f() {\n  VECTOR_SCOPE\n  {\n    if IS_HOST {\n g();\n }\n  }\n}",
        'void f() { printf("%" PRIu64 " of %d", a, b); }',
        "void f() {\n#pragma unroll\n  for (;;) g(owner(p, struct node, link));\n}",
    ],
)
def test_macros_are_blanked_in_place(code):
    assert [len(line) for line in parsable(code).split("\n")] == [len(line) for line in code.split("\n")]
    assert parse(Source("a.cpp", "", code)).root.find(kind="ERROR") is None


def test_symbols():
    text = """#define LIMIT 4
namespace app {
const int kSize = 2;
template <typename T> class Box {
  int width;
  int area() const;
};
template <typename T> int Box<T>::area() const { return 1; }
static char *name(int id,
                  bool full = true) { return 0; }
}
TEST_F(BoxTest, grows) {}
"""
    assert [
        (s.name, s.kind, s.line, s.end_line, s.signature) for s in symbols(Source("a.cpp", "", text))
    ] == [
        ("LIMIT", "macro", 1, 1, ""),
        ("kSize", "variable", 3, 3, ""),
        ("Box", "class", 4, 7, ""),
        ("Box::width", "property", 5, 5, ""),
        ("Box::area", "method", 8, 8, "() -> int"),
        ("name", "function", 9, 10, "(int id, bool full = true) -> char*"),
        ("BoxTest.grows", "test", 12, 12, ""),
    ]


def test_a_long_chain_of_else_if_is_followed():
    source = Source("a.c", "", "void f(int x) { " + "if (x) g(); else " * 600 + "g(); }")
    (function,) = functions_of([source], parse(source).definitions)
    assert len(Flow(function).start.next) == 2
