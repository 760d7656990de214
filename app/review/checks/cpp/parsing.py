"""A file that certainly no longer compiles: its brackets or its conditionals do not balance."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.checks.cpp._search import line_at
from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.cpp_text import DIRECTIVE, bare_code, without_directives

BRACKET = Rule(
    "cpp.unbalanced-bracket",
    Priority.P0,
    0.95,
    Phrase(
        "`{bracket}` has no partner, so the file no longer compiles.",
        "`{bracket}` 没有与之配对的括号，该文件已无法编译。",
    ),
    Phrase("Add the missing bracket, or remove the extra one.", "请补上缺少的括号，或删除多余的括号。"),
)
DIRECTIVE_RULE = Rule(
    "cpp.unbalanced-conditional",
    Priority.P0,
    0.95,
    Phrase(
        "`#{directive}` has no matching `#{partner}`, so the file no longer compiles.",
        "`#{directive}` 没有与之配对的 `#{partner}`，该文件已无法编译。",
    ),
    Phrase(
        "Add the missing directive, or remove the extra one.", "请补上缺少的预处理指令，或删除多余的指令。"
    ),
)
GUARD = Rule(
    "cpp.include-guard",
    Priority.P2,
    0.9,
    Phrase(
        "The include guard tests `{tested}` but defines `{defined}`, so it guards nothing.",
        "头文件保护宏判断的是 `{tested}`，定义的却是 `{defined}`，起不到保护作用。",
    ),
    Phrase("Use the same name in both lines.", "请在两行中使用相同的宏名。"),
)

_TOKEN = re.compile(rf"{DIRECTIVE.pattern}|[(){{}}\[\]]", re.MULTILINE)
_OPENERS = {")": "(", "}": "{", "]": "["}
_GUARD = re.compile(r"\s*#\s*ifndef\s+(\w+)\s*#\s*define\s+(\w+)[ \t]*\n")

Fault = tuple[int, str]


@file_check("cpp.parsing", "cpp")
def parsing(file: ChangedFile) -> Iterator[Finding]:
    if file.new and (found := _first_fault(file.new)) and not (file.old and _first_fault(file.old)):
        yield found


def _first_fault(source: Source) -> Finding | None:
    code = bare_code(source.text)
    if fault := _unbalanced_directive(code):
        partner = "endif" if fault[1].startswith("if") else "if"
        return DIRECTIVE_RULE.at(source.path, line_at(code, fault[0]), directive=fault[1], partner=partner)
    plain = without_directives(code)
    is_even = all(plain.count(opener) == plain.count(closer) for closer, opener in _OPENERS.items())
    # Branches may each hold half of a pair, so it is a fault only if no simple choice of them balances.
    if (
        not is_even
        and (fault := _unbalanced_bracket(code, first=True))
        and _unbalanced_bracket(code, first=False)
    ):
        return BRACKET.at(source.path, line_at(code, fault[0]), bracket=fault[1])
    guard = _GUARD.match(code)
    if (
        guard
        and guard[1] != guard[2]
        and code.count(guard[1]) == 1
        and code.rstrip().endswith("#endif")
        and not source.path.endswith((".c", ".cc", ".cpp"))
    ):
        line = line_at(code, guard.start(2))
        return GUARD.at(source.path, line, line, f"#define {guard[1]}", tested=guard[1], defined=guard[2])
    return None


def _unbalanced_directive(code: str) -> Fault | None:
    opened = []
    for found in DIRECTIVE.finditer(code):
        if found[1].startswith("if"):
            opened.append((found.start(1), found[1]))
        elif found[1] in ("else", "elif", "endif") and not opened:
            return found.start(1), found[1]
        elif found[1] == "endif":
            opened.pop()
    return opened[-1] if opened else None


def _unbalanced_bracket(code: str, first: bool) -> Fault | None:
    """Reads the first branch of each conditional, or else only what follows its `#else`."""
    opened: list[Fault] = []
    reading: list[bool] = []
    for found in _TOKEN.finditer(code):
        token, directive = found[0], found[1]
        if directive is None and all(reading):
            if token not in _OPENERS:
                opened.append((found.start(), token))
            elif not opened or opened[-1][1] != _OPENERS[token]:
                return opened[-1] if opened and token == "}" else (found.start(), token)
            else:
                opened.pop()
        elif directive and directive.startswith("if"):
            reading.append(first and found[2].strip() != "0")
        elif directive in ("else", "elif"):
            reading[-1] = directive == "else" and not first
        elif directive == "endif":
            reading.pop()
    return opened[-1] if opened else None
