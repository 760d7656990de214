import random

import pytest

from app.review.check import Partial, all_checks
from app.review.checks.cpp.within_functions import within_functions

FAULTY = 'void f(std::string name) {\n  printf("%s", name);\n}\n'


def test_a_new_fault_comes_with_its_fix(findings_of):
    (finding,) = findings_of(
        within_functions, {}, {"a.cpp": "// 中文注释\n" + FAULTY.replace("%s", "名字 %s")}
    )
    assert (finding.line, finding.suggestion) == (3, '  printf("名字 %s", name.c_str());')
    assert "`name`" in finding.message.en
    assert "`name`" in finding.message.zh


@pytest.mark.parametrize(
    "after",
    [
        {"a.cpp": FAULTY.replace("{\n", "{\n  start();\n")},
        {"a.cpp": FAULTY.replace(", name", ",\n    name")},
        {"a.cpp": FAULTY.replace("f(std", "renamed(std")},
        {"a.cpp": "int kept;\n", "b.cpp": "int other;\n" * 9 + FAULTY},
    ],
)
def test_an_old_fault_is_not_reported_when_edited_around_or_moved(findings_of, after):
    assert findings_of(within_functions, {"a.cpp": FAULTY}, after) == []


def test_an_old_fault_is_not_reported_when_the_function_above_is_deleted(findings_of):
    before = "int kept;\n\nvoid unused() {\n  start();\n}\n\n" + FAULTY
    assert findings_of(within_functions, {"a.cpp": before}, {"a.cpp": "int kept;\n\n" + FAULTY}) == []


def test_a_second_fault_of_the_same_kind_is_reported(findings_of):
    after = FAULTY.replace("}", '  printf("and %s", name);\n}')
    assert [each.line for each in findings_of(within_functions, {"a.cpp": FAULTY}, {"a.cpp": after})] == [3]


def test_a_type_is_found_in_an_included_header(findings_of):
    before = {"lib/op.h": "class Op {\n  std::string name_;\n};\n"}
    after = {"src/op.cpp": '#include "op.h"\nvoid Op::run() { LOGD("%s", name_); }\n'}
    assert [each.rule for each in findings_of(within_functions, before, after)] == ["cpp.format-type"]


def test_a_function_that_does_not_parse_makes_its_file_partial(results_of):
    (result,) = results_of(within_functions, {}, {"a.cpp": "void f() {\n  int a = 1 2 3 @;\n}\n"})
    assert isinstance(result, Partial)


def test_mangled_code_never_crashes_a_check(context_of):
    from tests.review.cpp.functions import test_leaks, test_loops, test_nulls, test_sizes, test_unused

    modules = (test_leaks, test_loops, test_nulls, test_sizes, test_unused)
    cases = [code for module in modules for _, code in module.FAULTS]
    choose = random.Random(1)

    def mangled(code):
        start = choose.randrange(len(code))
        return code[:start] + code[start + choose.randint(1, 6) :] + "\n"

    before = {f"src/{n}.{'c' if n % 2 else 'cpp'}": code for n, code in enumerate(cases * 5)}
    context = context_of(before, {path: mangled(code) for path, code in before.items()})
    checks = [check for check in all_checks() if check.name.startswith("cpp.")]
    results = [result for check in checks for result in check.run(context, context.files)]
    assert {result.path for result in results} <= set(before)
    assert results
