import pytest

from app.review.source import Source
from app.review.summary import summarise
from app.review.syntax.symbols import symbols_of


@pytest.fixture
def summary_of(context_of):
    def lines(before, after, title="", language="en"):
        summary = summarise(
            context_of(before, after, title), {path for path in after if path.endswith(".lock")}
        )
        points = (
            f"{p.label.in_language(language)}: {p.detail.in_language(language)}" for p in summary.changes
        )
        return [summary.paragraph.in_language(language), *points]

    return lines


def test_a_new_method_is_tied_to_its_caller_and_its_test(summary_of):
    cache = "class Cache:\n    def load(self):\n        return 1\n"
    before = {
        "src/cache.py": cache,
        "src/main.py": "def start(cache):\n    cache.load()\n",
        "tests/test_a.py": "",
    }
    after = {
        "src/cache.py": cache
        + '\n    def forget_all(self):\n        """Drops each entry."""\n        self.x = 0\n',
        "src/main.py": "def start(cache):\n    cache.forget_all()\n    cache.load()\n",
        "tests/test_a.py": "def test_forgets():\n    assert make().forget_all()\n",
    }
    assert summary_of(before, after, "Reset the cache.") == [
        "“Reset the cache”. This change touches 3 files (+7 −0 lines), with its source in `src/`. "
        "It adds `Cache.forget_all`; changes `start`.",
        "New method `Cache.forget_all`: “Drops each entry”; in `cache.py`; used by `start`",
        "Changes in `main.py`: `start`: adds `cache.forget_all()`",
        "Tests: adds `test_forgets`; using `Cache.forget_all`; in `test_a.py`",
    ]


def test_a_changed_signature_names_callers_changed_and_not(summary_of):
    before = {
        "math.c": "int scale_by(int x) {\n  return x;\n}\n",
        "near.c": "int near(void) {\n  return scale_by(1);\n}\n",
        "far.c": "int far(void) {\n  return scale_by(2);\n}\n",
    }
    after = {
        "math.c": before["math.c"].replace("x)", "x, int k)"),
        "near.c": before["near.c"].replace("1)", "1, 2)"),
    }
    assert summary_of(before, after)[1] == (
        "Signature of `scale_by`: new parameter `int k`; callers updated: `near`; "
        "also named in `far.c`, unchanged"
    )


def test_one_edit_in_300_files_is_said_once(summary_of):
    before = {f"ops/op{n}.c": f"int f{n}(void) {{\n  return old_log({n});\n}}\n" for n in range(300)}
    after = {path: text.replace("old_log", "new_log") for path, text in before.items()}
    _, point = summary_of(before, after, language="zh")
    assert point.startswith("300 处相同改动: `old_log` → `new_log`；涉及 `ops/` 下的")


def test_300_different_edits_fit_one_screen(summary_of):
    before = {f"p{n % 9}/m{n}.py": f"def f{n}(a):\n    return a\n" for n in range(300)}
    after = {
        path: f"def f{n}(a, b{n}):\n    return g{n}(a)\n\ndef g{n}(a):\n    pass\n"
        for n, path in enumerate(before)
    }
    lines = summary_of(before, after)
    assert len(lines) <= 12 and len("".join(lines)) < 2500


def test_layout_and_generated_files_are_set_aside_but_indentation_is_not(summary_of):
    loop = "def f(items):\n    for a in items:\n        g(a)\n{}h()\n"
    before = {
        "a.py": "x = {'a':1}\n",
        "b.c": "int f(){return 1;}\n",
        "c.py": loop.format(" " * 4),
        "x.lock": "1",
    }
    after = {
        "a.py": 'x = {\n    "a": 1,\n}\n',
        "b.c": "// One.\nint f() {\n  return 1;\n}\n",
        "c.py": loop.format(" " * 8),
        "x.lock": "2",
    }
    *_, changed, aside = summary_of(before, after)
    assert changed.startswith("Changes in `c.py`")
    assert aside == "Set aside: only layout or comments in `a.py`, `b.c`; generated or vendored: `x.lock`"


def test_whole_folders_and_moves_are_one_line_each(summary_of):
    texts = {f"{name}.txt": f"{name}\n" * 20 for name in "abc"}
    before = {f"lib/old/{name}": text for name, text in texts.items()} | {"ops/README.md": "x"}
    after = {f"lib/old/{name}": None for name in texts} | {
        f"lib/new/{name}": text for name, text in texts.items()
    }
    after |= {
        "ops/add/add.go": "package a\nfunc Add() {}\n",
        "ops/add/README.md": "y",
        "ops/add/add_test.go": "package a",
    }
    assert summary_of(before, after)[1:] == [
        "New folder `ops/add/`: 3 files (docs 1, source 1, tests 1); defines `Add`",
        "Moves 3 files: `lib/old/` → `lib/new/` (3 files)",
    ]


def test_documents_and_settings_are_told_by_section(summary_of):
    before = {"guide.md": "# Guide\n\n## Use\n\nRun it.\n", "app.toml": "[net]\nport = 80\n"}
    after = {
        "guide.md": before["guide.md"] + "\n## Limits\n\n" + "Many words.\n" * 9,
        "app.toml": "[net]\nport = 81\n",
    }
    assert summary_of(before, after)[1:] == [
        "Configuration and data: `app.toml`: `port = 80` → `port = 81`",
        "Documentation: `guide.md`: adds `Limits`",
    ]


def test_a_secret_is_never_quoted(summary_of):
    line = "connect(host, port, timeout, retries, password='{}')\n"
    told = summary_of({"a.py": line.format("")}, {"a.py": line.format("Zq8vN3kLp0-XwT7yRb2Hs")})
    assert "Zq8v" not in str(told) and "XwT7" not in str(told)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.go",
            "package a\ntype Box struct{}\nfunc (b *Box) Open(k int) error {}\n"
            "func TestOpen(t *testing.T) {}\nconst N = 1",
            ["type Box", "method Box.Open(k int) -> error", "test TestOpen(t *testing.T)", "variable N"],
        ),
        (
            "A.java",
            "class Box { Box() {} int open(int k) { return 1; } @Test void opens() {} enum Lid { UP } }",
            [
                "class Box",
                "method Box.Box()",
                "method Box.open(int k) -> int",
                "test Box.opens() -> void",
                "type Box.Lid",
            ],
        ),
        (
            "a.ts",
            "export class Box { open(k: number): void {} }\nexport const shut = (b) => 1;\ninterface Lid {}",
            ["class Box", "method Box.open(k: number) -> void", "function shut(b)", "type Lid"],
        ),
        (
            "a.js",
            "function f(a) {}\ndescribe('x', () => { it('opens', () => {}) })",
            ["function f(a)", "test opens"],
        ),
        (
            "a.rs",
            "struct Box;\nimpl<T> Lid for Box<T> { fn open(&self) -> u8 { 1 } }\n"
            "mod t { #[test]\nfn opens() {} }",
            ["type Box", "method Box::open(&self) -> u8", "test opens()"],
        ),
    ],
)
def test_symbols_of_other_languages(path, text, expected):
    assert [f"{s.kind} {s.name}{s.signature}" for s in symbols_of(Source(path, "", text))] == expected


def test_an_address_between_backticks_is_no_comment(summary_of):
    code = "fetch(`https://shop.test/{}`)\n"
    assert "only layout" not in str(summary_of({"a.js": code.format("old")}, {"a.js": code.format("new")}))


def test_a_long_docstring_with_a_prefix_does_not_stall_the_summary(summary_of):
    code = 'u"""' + "A line.\n" * 60 + '"""\nx = 1\n'
    assert "only layout" in str(summary_of({"a.py": code}, {"a.py": code + "# Why.\n"}))
