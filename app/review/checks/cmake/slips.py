"""CMake that does not parse, or that parses and means something else."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.checks._newly import newly
from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.cmake import Command, parse

SYNTAX = Rule(
    "cmake.syntax",
    Priority.P1,
    0.9,
    Phrase("CMake cannot parse the file from `{text}` on.", "CMake 无法解析从 `{text}` 开始的内容。"),
    Phrase("Look for a missing or extra bracket or quote.", "请检查是否多了或少了括号、引号。"),
)
UNBALANCED = Rule(
    "cmake.unbalanced",
    Priority.P1,
    0.9,
    Phrase("This `{name}()` has no matching `{partner}()`.", "此处的 `{name}()` 没有配对的 `{partner}()`。"),
    Phrase("Look at the blocks that the change opens and closes.", "请检查本次改动中各代码块的开始与结束。"),
)
OPERATOR = Rule(
    "cmake.foreign-syntax",
    Priority.P1,
    0.9,
    Phrase("CMake has no `{wrong}`.", "CMake 不支持 `{wrong}`。"),
    Phrase("Write `{right}`.", "请改为 `{right}`。"),
)
ELSE_CONDITION = Rule(
    "cmake.else-condition",
    Priority.P2,
    0.85,
    Phrase(
        "`else()` ignores its arguments, so `{condition}` is never tested.",
        "`else()` 会忽略参数，`{condition}` 不会被判断。",
    ),
    Phrase("Write `elseif`.", "请改为 `elseif`。"),
)
REPEATED_CONDITION = Rule(
    "cmake.repeated-condition",
    Priority.P2,
    0.9,
    Phrase(
        "An earlier branch tests `{condition}` too, so this one never runs.",
        "前面的分支已判断过 `{condition}`，此分支永远不会执行。",
    ),
    Phrase("Correct the condition, or drop the branch.", "请修正条件，或删除该分支。"),
)
MESSAGE_MODE = Rule(
    "cmake.message-mode",
    Priority.P2,
    0.85,
    Phrase(
        "`{mode}` is no mode of `message()`: it is printed, and the build goes on.",
        "`{mode}` 不是 `message()` 的模式，只会被当作文本打印，构建不会中止。",
    ),
    Phrase("Write `FATAL_ERROR`.", "请改为 `FATAL_ERROR`。"),
)
REFERENCE = Rule(
    "cmake.variable-reference",
    Priority.P2,
    0.8,
    Phrase("`{written}` does not expand the variable `{name}`.", "`{written}` 不会展开变量 `{name}`。"),
    Phrase("Write `${{{name}}}`.", "请改为 `${{{name}}}`。"),
)

_BLOCKS = ("if", "foreach", "while", "function", "macro", "block")
_OPERATORS = {"==": "STREQUAL", "!=": "NOT … STREQUAL", "&&": "AND", "||": "OR", ">=": "GREATER_EQUAL"}
_MISSPELT = {"elif": "elseif", "elsif": "elseif", "endfor": "endforeach"}
_MISWRITTEN = re.compile(r"\$\((\w+)\)|\{\$(\w+)\}|\$\{(\w+)(?=[\"\s]|$)|(?<![\\$])\$(\w+)(?![\w{])")
# These hand their text to a shell or a build tool, which has variables of its own.
_PASSING_ON = (
    "add_custom_command",
    "add_custom_target",
    "execute_process",
    "externalproject_add",
    "file",
    "string",
)


@file_check("cmake.slips", "cmake")
def cmake_slips(file: ChangedFile) -> list[Finding]:
    return newly(file, _faults)


def _faults(source: Source) -> Iterator[Finding]:
    script = parse(source)
    if stuck := script.stuck_at:
        # `@NAME@` is a blank in a template.
        if not stuck.text.startswith(("@", "<<<<<<<")):
            yield SYNTAX.at(source.path, stuck.line, text=stuck.text[:40])
        return
    yield from _blocks(source.path, script.commands)
    expanded = set(re.findall(r"\$\{(\w+)\}", source.text))
    for command in script.commands:
        yield from _slips(source.path, command, expanded)


def _blocks(path: str, commands: tuple[Command, ...]) -> Iterator[Finding]:
    opened: list[list[Command]] = []
    for command in commands:
        is_branch = command.name in ("else", "elseif")
        opener = "if" if is_branch else command.name.removeprefix("end")
        if command.name in _BLOCKS:
            opened.append([command])
        elif opener in _BLOCKS:
            if not any(block[0].name == opener for block in opened):
                yield UNBALANCED.at(path, command.line, name=command.name, partner=opener)
                return
            if opened[-1][0].name != opener:
                break
            if is_branch:
                yield from _branch(path, command, opened[-1])
                opened[-1].append(command)
            else:
                opened.pop()
    for block in opened[-1:]:
        yield UNBALANCED.at(path, block[0].line, name=block[0].name, partner=f"end{block[0].name}")


def _branch(path: str, command: Command, earlier: list[Command]) -> Iterator[Finding]:
    repeats = any(command.words == branch.words for branch in earlier)
    condition = " ".join(command.words)
    if command.name == "elseif" and repeats:
        yield REPEATED_CONDITION.at(path, command.line, condition=condition)
    # Old style repeats the `if`'s condition in its `else`, or the opposite of it.
    elif (
        command.name == "else"
        and command.words
        and not any({*command.words} - {"NOT"} <= {*b.words} for b in earlier)
    ):
        yield ELSE_CONDITION.at(path, command.line, condition=condition)


def _slips(path: str, command: Command, expanded: set[str]) -> Iterator[Finding]:
    if command.name in _MISSPELT:
        yield OPERATOR.at(path, command.line, wrong=command.name, right=_MISSPELT[command.name])
    if command.name == "message" and command.words[:1] in (
        ["ERROR"],
        ["FATAL"],
        ["FATAL_ERR"],
        ["FATA_ERROR"],
    ):
        yield MESSAGE_MODE.at(path, command.line, mode=command.words[0])
    for argument in command.arguments:
        if command.name in ("if", "elseif", "while") and argument.text in _OPERATORS:
            yield OPERATOR.at(path, argument.line, wrong=argument.text, right=_OPERATORS[argument.text])
        if (
            command.name not in _PASSING_ON
            and "\n" not in argument.text
            and not argument.text.startswith("[")
        ):
            for found in _MISWRITTEN.finditer(argument.text):
                if (name := found[found.lastindex or 0]) in expanded or found[3]:
                    yield REFERENCE.at(path, argument.line, written=found[0], name=name)
