import pytest

from app.review.checks.cpp.duplicates import duplicates
from app.review.checks.cpp.edited_functions import edited_functions
from app.review.checks.cpp.removed_names import removed_names
from app.review.checks.cpp.signatures import signatures
from app.review.checks.cpp.undefined_names import undefined_names


def places(findings):
    return [f"{finding.rule.removeprefix('cpp.')} {finding.path}:{finding.line}" for finding in findings]


LIBRARY = {
    "lib/shape.h": "#define MAX_RANK 8\nint area(int w, int h);\nint ranked(int n);\n",
    "lib/shape.c": '#include "shape.h"\nint area(int w, int h) { return w * h; }\n',
    "app/main.c": '#include "lib/shape.h"\nint main() {\n  return area(1, 2) + MAX_RANK;\n}\n',
}


def edited(path, old, new):
    assert old in LIBRARY[path]
    return {path: LIBRARY[path].replace(old, new)}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (edited("lib/shape.h", "MAX_RANK", "RANK_LIMIT"), ["removed-name app/main.c:3"]),
        (
            edited("lib/shape.h", "MAX_RANK", "RANK_LIMIT") | edited("app/main.c", "MAX_RANK", "RANK_LIMIT"),
            [],
        ),
        (edited("lib/shape.h", "#define MAX_RANK 8", "enum { MAX_RANK = 8 };"), []),
        (edited("lib/shape.h", "#define MAX_RANK 8", "#include <vendor/limits.h>"), []),
        (edited("lib/shape.h", "int ranked(int n);\n", ""), []),
        ({"lib/shape.h": None, "geo/shape.h": LIBRARY["lib/shape.h"]}, ["removed-header app/main.c:1"]),
    ],
)
def test_removed_names(findings_of, after, expected):
    assert places(findings_of(removed_names, LIBRARY, after)) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (edited("lib/shape.h", "int h)", "int h, int d)"), ["call-arity app/main.c:3"]),
        (edited("lib/shape.h", "int h)", "int h, int d = 1)"), []),
        (edited("lib/shape.h", "int h)", "int h, int d)") | edited("app/main.c", "2)", "2, 3)"), []),
        (edited("lib/shape.h", "int h)", "int height)"), []),
        (edited("app/main.c", "1, 2", "1"), ["call-arity app/main.c:3"]),
    ],
)
def test_signatures(findings_of, after, expected):
    assert places(findings_of(signatures, LIBRARY, after)) == expected


def test_a_namesake_in_another_class_is_not_a_caller(findings_of):
    user = '#include "a.h"\nvoid f(Other o, Pool p) {\n  o.grow(1);\n  p.grow(1);\n}\n'
    before = {"a.h": "struct Pool { void grow(int n); };\n", "a.cpp": user}
    after = {"a.h": "struct Pool { void grow(int n, int m); };\n"}
    assert places(findings_of(signatures, before, after)) == ["call-arity a.cpp:4"]


POOLS = """namespace app {
template <class T> struct Pool { void grow(int n, int m); };
struct Heap : Base { void grow(int n, int m = 0); void clear(int n); };
APP_API int area(int w, int h);
}
"""


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("app::Pool<int> p; p.grow(1);", True),
        ("std::shared_ptr<Pool<int>> p; p->grow(1);", True),
        ("app::area(1);", True),
        ("area(1);", True),
        ("Heap h; h.grow(1);", False),
        ("vendor::Pool<int> p; p.grow(1);", False),
        ("vendor::area(1);", False),
        ("area(1); area(2);", False),
        ("unknown().clear();", False),
    ],
)
def test_a_new_call_in_cpp(findings_of, body, is_reported):
    after = {"a.cpp": f'#include "a.h"\nvoid f() {{ {body} }}\n'}
    assert places(findings_of(signatures, {"a.h": POOLS}, after)) == ["call-arity a.cpp:2"] * is_reported


SUM = "int scale_total(int n);\nint f(int rows) {\n  int count = rows;\n  use(count);\n  return count;\n}\n"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (SUM.replace("count", "total", 2), ["removed-variable a.c:5"]),
        (SUM.replace("count", "total"), []),
        (SUM.replace("use(count);", "{ int inner = 1; }\n  use(inner);"), ["undeclared-variable a.c:5"]),
        (SUM + "int g() {\n  return rows;\n}\n", ["undeclared-name a.c:8"]),
        (SUM.replace("use(count)", "scale_totl(count)"), ["undefined-name a.c:4"]),
        (SUM.replace("use(count)", "library_call(count, errno)"), []),
        (SUM.replace("use(count)", "use(row_count)"), ["undeclared-name a.c:4"]),
        ("void g(int *set);\n" + SUM.replace("use(count)", "use(set)"), ["undeclared-name a.c:5"]),
        ("struct S { int set; };\n" + SUM.replace("use(count)", "use(set)"), ["undeclared-name a.c:5"]),
        ("extern int set;\n" + SUM.replace("use(count)", "use(set)"), []),
        ("#define field(p, f) p->f\n" + SUM.replace("use(count)", "field(count, row_count)"), []),
        (SUM.replace("int count = rows;", "DECLARE(count, rows);"), []),
    ],
)
def test_undefined_names(findings_of, after, expected):
    assert places(findings_of(undefined_names, {"a.c": SUM}, {"a.c": after})) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("void g(void) { struct S *entry = first(); use(entry); }\n", ["undeclared-name a.c:4"]),
        ("void g(void) { use(entry); }\n", []),
    ],
)
def test_other_files_tell_a_copied_local_from_a_library_global(findings_of, other, expected):
    after = {"a.c": SUM.replace("use(count)", "use(entry)")}
    assert places(findings_of(undefined_names, {"a.c": SUM, "b.c": other}, after)) == expected


PLAN = "namespace app {\nstruct Plan { int rows; };\n}\n"
FLAGS = "#define JOB_FLAG_A (1<<0)\n#define JOB_FLAG_B (1<<1)\n"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"ops/b.cpp": PLAN.replace("rows", "cols")}, ["conflicting-definition ops/b.cpp:2"]),
        ({"ops/b.cpp": PLAN}, []),
        ({"ops/b.cpp": PLAN.replace("rows", "cols").replace("app ", "")}, []),
        ({"ops/tests/b.cpp": PLAN.replace("rows", "cols")}, []),
        ({"c.c": "int f(int a) { return 1; }\nint f(int a) { return 2; }\n"}, ["duplicate-definition c.c:2"]),
        ({"c.cpp": "int f(int a) { return 1; }\nint f(long a) { return 2; }\n"}, []),
        ({"c.c": "#if A\nint f() { return 1; }\n#else\nint f() { return 2; }\n#endif\n"}, []),
        ({"job.h": FLAGS + "#define JOB_FLAG_C (1<<1)\n"}, ["duplicate-flag job.h:3"]),
        ({"job.h": FLAGS + "#define JOB_FLAG_C (1<<2)\n"}, []),
    ],
)
def test_duplicates(findings_of, after, expected):
    assert places(findings_of(duplicates, {"ops/a.cpp": PLAN, "job.h": FLAGS}, after)) == expected


COPY = "void f(int64_t size) {\n  int64_t n = size;\n  copy(n);\n}\n"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (COPY.replace("int64_t n", "int32_t n"), ["narrowed-type a.cpp:2"]),
        (COPY.replace("int64_t", "int32_t"), []),
    ],
)
def test_edited_functions(findings_of, after, expected):
    assert places(findings_of(edited_functions, {"a.cpp": COPY}, {"a.cpp": after})) == expected


def test_a_users_own_git_settings_do_not_hide_a_use(findings_of, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'grep.lineNumber=true' 'color.ui=always'")
    findings = findings_of(removed_names, LIBRARY, edited("lib/shape.h", "MAX_RANK", "RANK_LIMIT"))
    assert places(findings) == ["removed-name app/main.c:3"]
