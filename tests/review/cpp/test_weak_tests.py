import pytest

from app.review.checks.cpp.weak_tests import weak_tests

SCRIPT = {"tests/data/make_data.py": 'expected.tofile("./golden.bin")\n'}
RUNS = 'TEST(Op, runs) {\n  system("python3 make_data.py");\n  run();\n}\n'
ASSERTING = "".join(f"TEST(Op, case{n}) {{ EXPECT_EQ(run({n}), 1); }}\n" for n in range(3))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", RUNS, ["cpp.test-ignores-expected"]),
        ("", RUNS.replace("run();", 'EXPECT_TRUE(same("golden.bin"));'), []),
        (RUNS, RUNS.replace("run();", "run(2);"), []),
        (ASSERTING, ASSERTING + "TEST(Op, more) { run(4); }\n", ["cpp.test-without-assertion"]),
        (ASSERTING, ASSERTING + "void go() { ASSERT_TRUE(run(4)); }\nTEST(Op, more) { go(); }\n", []),
        ("", "TEST(Op, smoke) { run(4); }\n", []),
        ("", "TEST(Op, same) { EXPECT_EQ(got, got); }\n", ["cpp.test-cannot-fail"]),
    ],
)
def test_tests_that_cannot_fail(findings_of, before, after, expected):
    found = findings_of(weak_tests, SCRIPT | {"tests/op.cpp": before}, {"tests/op.cpp": after})
    assert [finding.rule for finding in found] == expected
