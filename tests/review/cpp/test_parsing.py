import pytest

from app.review.checks.cpp.parsing import parsing

SPLIT = "void f() {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("void f() {\n  if (a) {\n}\n", [("cpp.unbalanced-bracket", 1)]),
        ("void f() {\n  g(1));\n}\n", [("cpp.unbalanced-bracket", 2)]),
        ("int a;\n#ifdef A\nint b;\n", [("cpp.unbalanced-conditional", 2)]),
        ("int a;\n#endif\n", [("cpp.unbalanced-conditional", 2)]),
        ("#ifndef A_H\n#define B_H\n#endif\n", [("cpp.include-guard", 2)]),
        (SPLIT, []),
        ('char a = \'{\'; auto b = "("; // }\nauto c = R"x(")x"; int n = 1\'000;\n', []),
        ("#define OPEN {\n#if 0\n{\n#endif\n", []),
    ],
)
def test_only_certain_faults_are_reported(findings_of, text, expected):
    found = findings_of(parsing, {"a.h": "int a;\n"}, {"a.h": text})
    assert [(finding.rule, finding.line) for finding in found] == expected


def test_a_file_that_was_broken_before_is_left_alone(findings_of):
    assert findings_of(parsing, {"a.h": "{\n"}, {"a.h": "{\nint a;\n"}) == []
