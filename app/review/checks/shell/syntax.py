"""Shell scripts that cannot run at all."""

import re
import shutil
import subprocess
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Partial, Result, Rule, file_check
from app.review.checks._newly import newly
from app.review.context import ChangedFile
from app.review.source import Source

SYNTAX = Rule(
    "shell.syntax",
    Priority.P1,
    0.95,
    Phrase("Bash cannot parse the script: {problem}.", "Bash 无法解析该脚本：{problem}。"),
    Phrase("Look above for an unclosed quote, `if` or loop.", "请检查上文是否有未闭合的引号、`if` 或循环。"),
)
LINE_ENDS = Rule(
    "shell.crlf",
    Priority.P2,
    0.85,
    Phrase(
        "The script has Windows line ends, and a shell takes the carriage return as part of each command.",
        "脚本使用了 Windows 换行符（CRLF），shell 会把回车符当作命令的一部分。",
    ),
    Phrase("Save it with LF line ends.", "请改用 LF 换行。"),
)

_NO_BASH = Phrase("bash is not installed, so the syntax was not checked", "未安装 bash，未检查语法")
# Another shell's script, a template with blanks, or an installer with its archive appended.
_NOT_BASH = re.compile(
    r"\A#!.*\b(zsh|fish|t?csh|ksh|python\d?|expect)\b|\{%|^<{7} |^__\w+__$|^\w+=<\w+>", re.MULTILINE
)


@file_check("shell.syntax", "shell")
def shell_syntax(file: ChangedFile) -> Iterator[Result]:
    if not file.new or _NOT_BASH.search(file.new.text):
        return
    if file.new.crlf and not (file.old and file.old.crlf):
        yield LINE_ENDS.at(file.path, 1)
    if bash := shutil.which("bash"):
        yield from newly(file, lambda source: _errors(bash, source))
    else:
        yield Partial(file.path, _NO_BASH)


def _errors(bash: str, source: Source) -> Iterator[Finding]:
    # With -n bash reads the script and runs none of it.
    command = [bash, "--norc", "--noprofile", "-n", "-O", "extglob"]
    done = subprocess.run(command, input=source.text.encode(), capture_output=True, env={}, check=False)
    errors = re.findall(r"line (\d+): (?!warning)(.*)", done.stderr.decode(errors="replace"))
    for line, problem in errors[:1] if done.returncode else ():
        plain = re.sub(r"`(.*)'", r"`\1`", problem)
        yield SYNTAX.at(source.path, min(int(line), len(source.lines)), problem=plain)
