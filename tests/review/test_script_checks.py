"""Shell and CMake."""

import pytest

from app.review.checks.cmake.names import cmake_names
from app.review.checks.cmake.slips import cmake_slips
from app.review.checks.shell.names import shell_names
from app.review.checks.shell.slips import shell_slips
from app.review.checks.shell.syntax import shell_syntax


@pytest.fixture
def rules_of(findings_of):
    def rules(path, before, after, others=None):
        checks = (
            (shell_syntax, shell_slips, shell_names) if path.endswith(".sh") else (cmake_slips, cmake_names)
        )
        found = (
            f for check in checks for f in findings_of(check, {path: before} | (others or {}), {path: after})
        )
        return [finding.rule.partition(".")[2] for finding in found]

    return rules


@pytest.mark.parametrize(
    ("rule", "wrong", "right"),
    [
        ("syntax", "if true; then\n  ls\n", "if true; then\n  ls !(a)\nfi\n"),
        ("crlf", "ls\r\n", "ls\n"),
        ("assignment", "jobs = 4\n", "jobs=4\necho = 4\n"),
        ("assignment", "$jobs=4\n", "cat <<E\njobs = 4\nE\n"),
        (
            "test-spacing",
            'echo "开始"\nif [ -d "$a"]; then ls; fi\n',
            'echo "开始 [$a]"\nif [ -d "$a" ]; then ls; fi\n',
        ),
        ("test-spacing", '[ "$a"="y" ] && ls\n', '[ "$a" = "y=1" ] && [ "$b" ]\n'),
        (
            "test-operator",
            "if [ $a > 3 ]; then ls; fi\n",
            'if [[ $a > 3 && $b ]] || [ "$a" = ">" ]; then ls; fi\n',
        ),
        (
            "constant-test",
            "mode=$1\nif [ mode = fast ]; then ls; fi\n",
            "mode=$1\nif [ $mode = fast ]; then ls; fi\n",
        ),
        ("continuation", "run --a 1\n  --b 2\n", 'run --a 1 \\\n  --b 2\nargs=(\n  --c\n)\nx="\n --d"\n'),
        ("continuation", "run --a 1 \\ \n  --b 2\n", "case $1 in\n  --b) ls;;\nesac\n"),
        (
            "lost-status",
            "make\necho done\nif [ $? -ne 0 ]; then exit; fi\n",
            "make\nif [ $? -ne 0 ]; then exit; fi\n",
        ),
        ("lost-status", "f() {\n  local a=$(make)\n  s=$?\n}\n", "f() {\n  a=$(make)\n  s=$?\n}\n"),
        ("local-outside-function", "#!/bin/bash\nlocal a=1\n", "#!/bin/bash\nf() { local a=1; }\n"),
        ("full-width", "cd “$a”\n", 'cd "“$a”" # “x”\n'),
        ("undefined-variable", "build_path=x\nls $build_pth\n", "build_path=x\nls $build_path $HOME\n"),
        ("removed-name", "clean\n", "clean() { ls; }\nclean\n"),
        ("removed-name", "ls $out\n", "out=x\nls $out\n"),
        ("overwritten", "ops=$(list)\necho $ops\nops=log\n", "ops=$(list)\nuse $ops\nops=log\n"),
    ],
)
def test_shell(rules_of, rule, wrong, right):
    assert rules_of("a.sh", right, wrong) == [rule]
    assert rules_of("a.sh", wrong, right + "true\n") == []


@pytest.mark.parametrize(
    ("rule", "wrong", "right"),
    [
        ("syntax", "set(A 1\nset(B 2)\n", 'set(A "(" [[ ) ]]) # (\n'),
        ("unbalanced", "foreach(a b)\nif(a)\nendforeach()\n", "FOREACH(a b)\nif(a)\nendif()\nendforeach()\n"),
        ("foreign-syntax", "if(A == 1)\nendif()\n", 'if(A STREQUAL "==")\nendif()\n'),
        ("else-condition", "if(A)\nelse(B)\nendif()\n", "if(A)\nelse(A)\nendif(A)\n"),
        ("repeated-condition", "if(A)\nelseif(A)\nendif()\n", "if(A)\nelseif(B)\nendif()\n"),
        ("message-mode", 'message(ERROR "no")\n', 'message(FATAL_ERROR "no")\n'),
        ("variable-reference", "use(${A} $(A)/x)\n", "use(${A} $ENV{A} $<A:b> $ORIGIN)\n"),
        ("unused-variable", "set(OUT ${A}/x)\nuse(${A})\n", "set(DIR ${A}/x)\nuse(${DIR})\n"),
        (
            "undefined-variable",
            "set(KERNEL_PATH x)\nuse(${KERNEL_PTH})\n",
            "set(KERNEL_PATH x)\nuse(${KERNEL_PATH})\n",
        ),
        ("removed-name", "add_op(x)\n", "function(add_op)\nendfunction()\nadd_op(x)\n"),
    ],
)
def test_cmake(rules_of, rule, wrong, right):
    assert rules_of("a.cmake", right, wrong) == [rule]
    assert rules_of("a.cmake", wrong, right) == []


def test_an_old_slip_is_not_reported_again(rules_of):
    assert rules_of("a.sh", "jobs = 4\n", "ls\njobs = 4\n") == []


def test_another_file_may_define_or_read_the_name(rules_of):
    assert rules_of("a.sh", "out=x\nls $out\n", "ls $out\n", {"env.sh": "export out=y\n"}) == []
    assert rules_of("a.cmake", "\n", "set(OUT ${A}/x)\n", {"sub/CMakeLists.txt": "use(${OUT})\n"}) == []
