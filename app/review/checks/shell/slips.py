"""Shell that parses, and does something other than what it seems to."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.checks._newly import newly
from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.shell import field_text, line_of, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

ASSIGNMENT = Rule(
    "shell.assignment",
    Priority.P1,
    0.9,
    Phrase("`{text}` runs a command and assigns nothing.", "`{text}` 会被当作命令执行，而不是赋值。"),
    Phrase("Write `name=value`, with no spaces and no `$`.", "请写成 `name=value`，不加空格和 `$`。"),
)
TEST_SPACING = Rule(
    "shell.test-spacing",
    Priority.P1,
    0.85,
    Phrase(
        "The test `{text}` lacks a space, so it does not compare what it seems to.",
        "条件 `{text}` 缺少空格，不会按预期比较。",
    ),
    Phrase("Put spaces around each bracket and operator.", "请在方括号和运算符两侧加上空格。"),
)
TEST_OPERATOR = Rule(
    "shell.test-operator",
    Priority.P1,
    0.85,
    Phrase(
        "In `{text}` the shell takes `{operator}` for itself, so the test never sees it.",
        "`{text}` 中的 `{operator}` 会被 shell 自己解释，不属于条件。",
    ),
    Phrase(
        "Use `[[ … ]]` for `&&` and `||`, and `-lt` or `-gt` for numbers.",
        "`&&`、`||` 请放在 `[[ … ]]` 中，数值比较请用 `-lt`、`-gt`。",
    ),
)
CONSTANT_TEST = Rule(
    "shell.constant-test",
    Priority.P2,
    0.85,
    Phrase(
        "`{text}` tests the word `{name}`, not the variable.",
        "`{text}` 判断的是字面量 `{name}`，而不是变量。",
    ),
    Phrase("Write `${name}`.", "请改为 `${name}`。"),
)
CONTINUATION = Rule(
    "shell.continuation",
    Priority.P1,
    0.85,
    Phrase(
        "The command has ended before `{text}`, which runs as a command of its own.",
        "命令在 `{text}` 之前已经结束，它会被当作另一条命令执行。",
    ),
    Phrase(
        r"End the line before it with `\`, with no space or comment after that.",
        r"请在上一行末尾加 `\`，其后不能有空格或注释。",
    ),
)
STATUS = Rule(
    "shell.lost-status",
    Priority.P2,
    0.8,
    Phrase(
        "`$?` here is the status of `{text}`, so a failure goes unseen.",
        "此处的 `$?` 是 `{text}` 的退出码，真正的失败不会被发现。",
    ),
    Phrase("Save the status straight after the command that matters.", "请紧接着要检查的命令保存退出码。"),
)
LOCAL = Rule(
    "shell.local-outside-function",
    Priority.P2,
    0.85,
    Phrase("`{text}` is outside any function, where `local` fails.", "`{text}` 不在函数内，`local` 会报错。"),
    Phrase("Drop `local`.", "请去掉 `local`。"),
)
WIDE = Rule(
    "shell.full-width",
    Priority.P2,
    0.8,
    Phrase(
        "The shell takes the full-width character in `{text}` as a letter.",
        "`{text}` 中的全角字符会被 shell 当作普通文字。",
    ),
    Phrase("Use the ASCII quote, space or semicolon.", "请改用半角的引号、空格或分号。"),
)

_OPAQUE = ("comment", "string", "raw_string", "heredoc_body", "ansi_c_string")
_TEST = re.compile(
    r"(?:^|\b(?:if|elif|while|until)|&&|\|\||!)[ \t]*"
    r"(?P<test>(?P<open>\[\[?)(?P<inside>[^\[\]\n]*)\]\]?)(?=[ \t]*(?:;|&&|\|\||$))",
    re.MULTILINE,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w* +\+?=(?![=~])|\$\{?[A-Za-z_]\w*\}?=(?!=)")
_WIDE = re.compile("[“”‘’；\u3000\u00a0]")
_QUOTED = re.compile(r"'[^']*'|\"(?:[^\"\\]|\\.)*\"|#.*|(?s:\$\(.*)")
_SILENT = re.compile(r"(echo|printf|local|export|declare|readonly)\b")


@file_check("shell.slips", "shell")
def shell_slips(file: ChangedFile) -> list[Finding]:
    return newly(file, _faults)


def _faults(source: Source) -> Iterator[Finding]:
    root = parse(source)
    yield from _tests(source, _bare(source, root))
    # After a stretch that the parser could not follow, its tree says little.
    trusted = min((line_of(error) for error in root.find_all(kind="ERROR")), default=len(source.lines) + 1)
    yield from (finding for finding in _statements(source, root) if finding.line < trusted)


def _bare(source: Source, root: "SgNode") -> str:
    """The text with strings turned to rows of quotes, and comments and here-documents to spaces."""
    letters = list(source.text)
    for node in root.find_all(any=[{"kind": kind} for kind in _OPAQUE]):
        start, end = node.range().start.index, node.range().end.index
        filler = " " if node.kind() in ("comment", "heredoc_body") else '"'
        letters[start:end] = re.sub(r"[^\n]", filler, source.text[start:end])
    return "".join(letters)


def _tests(source: Source, bare: str) -> Iterator[Finding]:
    for found in _TEST.finditer(bare):
        inside, text = found["inside"], source.text[found.start("test") : found.end("test")]
        line = bare.count("\n", 0, found.start("test")) + 1
        if "$" not in text:
            written = re.fullmatch(r"\[+ +(?:-[nz] +)?\"?([A-Za-z_]\w+)\"?(?: +[=!]=? +\S+)? +\]+", text)
            if written and re.search(rf"\b{written[1]}=", bare):
                yield CONSTANT_TEST.at(source.path, line, text=text, name=written[1])
        elif not re.fullmatch(r"\s.*\s", inside) or re.fullmatch(r"\s+[^\s=!]+[=!]?=[^\s=]+\s+", inside):
            if not re.search(r"^\s*\(|\)\s*$|:[-=]|\$\(", inside) and re.search(r'[$"]', inside):
                yield TEST_SPACING.at(source.path, line, text=text)
        elif (
            found["open"] == "["
            and (operator := re.search(r" (&&|\|\||[<>]=?) ", inside))
            and not re.search(r"[(`]", inside)
        ):
            yield TEST_OPERATOR.at(source.path, line, text=text, operator=operator[1])


def _statements(source: Source, root: "SgNode") -> Iterator[Finding]:
    path = source.path
    for command in root.find_all(kind="command"):
        text, line = command.text().partition("\n")[0][:60], line_of(command)
        name = field_text(command, "name")
        opens_line = source.lines[line - 1].lstrip().startswith(text)
        if opens_line and _ASSIGNMENT.match(text) and name not in ("echo", "printf", "test", "expr", "log"):
            yield ASSIGNMENT.at(path, line, text=text)
        elif opens_line and re.match(r"--?[A-Za-z]", text) and not command.inside(kind="test_command"):
            yield CONTINUATION.at(path, line, text=text)
        elif not _SILENT.match(name) and _WIDE.search(_QUOTED.sub("", command.text())):
            yield WIDE.at(path, line, text=text)
    for declaration in root.find_all(kind="declaration_command", regex=r"^local\b"):
        # A script with no `#!` may be sourced from inside a function.
        if source.text.startswith("#!") and not declaration.matches(
            inside={"kind": "function_definition", "stopBy": "end"}
        ):
            yield LOCAL.at(path, line_of(declaration), text=declaration.text().partition("=")[0])
    for test in root.find_all(
        any=[{"kind": "if_statement"}, {"kind": "variable_assignment"}], regex=r"^(if \[+ \"?|\w+=)\$\?"
    ):
        before = next(
            (node for node in test.prev_all() if node.is_named() and node.kind() != "comment"), None
        )
        if before and before.kind() in ("command", "declaration_command") and _SILENT.match(before.text()):
            yield STATUS.at(path, line_of(test), text=before.text().split()[0])
