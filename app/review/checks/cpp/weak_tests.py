"""A new test that passes whatever the code does."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_text import bare_code
from app.review.syntax.cpp_tree import squeeze

GOLDEN = Rule(
    "cpp.test-ignores-expected",
    Priority.P3,
    0.6,
    Phrase(
        "`{test}` runs `{script}`, which writes the expected results to `{golden}`, but never compares "
        "anything with them. It passes whatever the code computes.",
        "`{test}` 运行的 `{script}` 会把期望结果写入 `{golden}`，但用例从未与之比对，"
        "无论计算结果如何都会通过。",
    ),
    Phrase(
        "Compare the output with `{golden}` and assert that they match.",
        "请将输出与 `{golden}` 比对，并断言二者一致。",
    ),
)
SILENT = Rule(
    "cpp.test-without-assertion",
    Priority.P3,
    0.6,
    Phrase(
        "`{test}` asserts nothing, unlike {count} other tests in this file. It can fail only by crashing.",
        "`{test}` 没有任何断言，而本文件另有 {count} 个用例都有；它只有在崩溃时才会失败。",
    ),
    Phrase("Assert the result that the test is about.", "请对该用例要验证的结果加上断言。"),
)
SELF = Rule(
    "cpp.test-cannot-fail",
    Priority.P3,
    0.9,
    Phrase("`{call}` holds whatever the code under test does.", "无论被测代码的行为如何，`{call}` 都成立。"),
    Phrase("Compare the actual result with the expected one.", "请改为比较实际结果与期望值。"),
)

_VERDICT = re.compile(
    r"(?i)expect|assert|check|verif|compar|valid|require|fail|throw|\btest\w*\s*[(<]|Test\w*\s*\("
)
_TAUTOLOGY = re.compile(
    r"\b(?:EXPECT|ASSERT)_(?:(?:STR)?EQ\(\s*([\w.>:-]+)\s*,\s*\1\s*|TRUE\([^;]*\|\|\s*true\s*)\)"
)
_SCRIPT = re.compile(r"[\w-]+\.py\b")
_EXPECTED_FILE = re.compile(r"""["'/]([\w{}]*(?:golden|expect)[\w{}]*\.(?:bin|npy|txt|json|csv))""")
_MIN_ASSERTING = 3


@check("cpp.tests", "cpp")
def weak_tests(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        if file.new and "TEST" in file.new.text:
            unit = parse(file.new)
            old_text = squeeze(parse(file.old).text) if file.old else ""
            tests = [each for each in unit.functions if each.kind == "test"]
            edited = [
                each
                for each in tests
                if file.touches(each.line, each.end_line) and squeeze(each.raw.text()) not in old_text
            ]
            # One finding says it for the file: its tests are copies of one another.
            yield from list(islice(_faults(context.head, file, tests, edited), 1))


def _faults(
    head: Snapshot, file: ChangedFile, tests: list[Definition], edited: list[Definition]
) -> Iterator[Finding]:
    assert file.new
    helpers = {
        each.short_name for each in parse(file.new).functions if each.kind != "test" and _asserts(each, set())
    }
    asserting = [test for test in tests if _asserts(test, helpers)] if edited else []
    old_tests = {each.name: each for each in parse(file.old).functions} if file.old else {}
    for test in edited:
        text = test.raw.text()
        for found in _TAUTOLOGY.finditer(text):
            if file.touches(line := test.line + text.count("\n", 0, found.start())) and not (
                file.old and found[0] in file.old.text
            ):
                yield SELF.at(file.path, line, call=found[0])
        was_silent = test.name in old_tests and not _asserts(old_tests[test.name], helpers)
        if test in asserting or was_silent:
            continue
        if ignored := _expected_results(head, file.path, text):
            yield GOLDEN.at(file.path, test.line, test=test.name, script=ignored[0], golden=ignored[1])
        elif len(asserting) >= max(_MIN_ASSERTING, len(tests) - 1):
            yield SILENT.at(file.path, test.line, test=test.name, count=len(asserting))


def _asserts(definition: Definition, helpers: set[str]) -> bool:
    body = definition.raw.text().partition("{")[2]
    code = bare_code(body)
    return bool(_VERDICT.search(code) or helpers.intersection(re.findall(r"\w+", code)))


def _expected_results(head: Snapshot, path: str, test: str) -> tuple[str, str] | None:
    """A script beside the test that it runs, and the file of expected results that the script writes."""
    if not (names := set(_SCRIPT.findall(test))):
        return None
    folder = posixpath.dirname(path)
    scripts = head.read(
        each for each in head.tree if each.startswith(folder) and posixpath.basename(each) in names
    )
    for script in scripts.values():
        if found := _EXPECTED_FILE.search(script.text):
            return posixpath.basename(script.path), found[1]
    return None
