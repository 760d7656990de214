"""Log and error messages that do not fit their arguments."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import LOG_METHODS
from app.review.syntax.python import dotted, last_name
from app.review.syntax.python_tree import Module, string_of

COUNT = Rule(
    "python.format-arguments",
    Priority.P2,
    0.85,
    Phrase(
        "`{callee}` fills in its message with `%`. Placeholders: {expected}; values given: {actual}.",
        "`{callee}` 用 `%` 填充消息：占位符有 {expected} 个，而传入的值有 {actual} 个。",
    ),
    Phrase("Give each value one `%s`.", "请为每个值写一个 `%s`。"),
)
NEVER_FILLED = Rule(
    "python.format-not-applied",
    Priority.P2,
    0.85,
    Phrase(
        "`{callee}` does not format its arguments, so `{placeholder}` appears as it is.",
        "`{callee}` 不会格式化参数，`{placeholder}` 会被原样输出。",
    ),
    Phrase("Use an f-string.", "请改用 f-string。"),
)
NO_PREFIX = Rule(
    "python.missing-f-prefix",
    Priority.P2,
    0.8,
    Phrase(
        "`{placeholder}` names a variable, but its string has no `f` prefix, so the braces appear as "
        "they are.",
        "`{placeholder}` 引用了变量，但所在字符串缺少 `f` 前缀，花括号会被原样输出。",
    ),
    Phrase("Add the prefix to that piece of the string.", "请为这一段字符串加上 `f` 前缀。"),
)
_PERCENT = re.compile(r"%[-+#0]*\d*(?:\.\d+)?[sdrifgxeXoac]")
_FIELD = re.compile(r"(?<![{$\\])\{([A-Za-z_]\w*)(?:[.\[(][^{}\n]*)?(?:![rs])?(?::[.\d<>,]+[a-z%]?)?\}(?!\})")


@code_check("python.formats")
def formats(code: Code) -> Iterator[Finding]:
    for call in code.each(ast.Call):
        if call.args and not any(isinstance(argument, ast.Starred) for argument in call.args):
            yield from _arguments(code, call)
    for constant in code.each(ast.Constant):
        if "{" in (message := string_of(constant) or "") and _is_shown(code.module, constant):
            scope = code.module.scope(constant)
            known = code.module.names(scope) | {argument.arg for argument in code.module.find(ast.arg, scope)}
            for field in _FIELD.finditer(message):
                # In an f-string, doubled braces are a choice.
                if field[1] in known and f"{{{field[0]}}}" not in code.module.source.text:
                    yield code.report(NO_PREFIX, constant, placeholder=field[0])
                    break


def _is_logging(call: ast.Call) -> bool:
    match call.func:
        case ast.Attribute(owner, method):
            return method in LOG_METHODS and bool(
                re.search(r"(^|_)log(ger|ging)?$", last_name(owner).lower())
            )
    return False


def _prints_as_is(call: ast.Call) -> bool:
    return bool(
        re.fullmatch(
            r"print|warnings\.warn|(Value|Runtime|Type|Key|Assertion|NotImplemented|Import)Error|Exception",
            dotted(call.func),
        )
    )


def _arguments(code: Code, call: ast.Call) -> Iterator[Finding]:
    first, *values = call.args
    pieces = [string_of(piece) for piece in (first.values if isinstance(first, ast.JoinedStr) else [first])]
    if all(piece is None for piece in pieces):
        return
    message = "".join(piece or "_" for piece in pieces).replace("%%", "")
    placeholders = _PERCENT.findall(message)
    if _prints_as_is(call):
        if values and (found := placeholders or re.findall(r"\{\}", message)):
            yield code.report(NEVER_FILLED, call, callee=call.func, placeholder=found[0])
    elif _is_logging(call) and len(placeholders) != len(values):
        # Other logging libraries fill in braces, or take their values by keyword.
        is_standard = not re.search(r"loguru|structlog|twisted", code.module.source.text)
        is_countable = not re.search(r"%[(*]|%\.\*", message) and (values or re.search(r"%[sdr]\b", message))
        if is_standard and is_countable:
            yield code.report(COUNT, call, callee=call.func, expected=len(placeholders), actual=len(values))


def _is_shown(module: Module, node: ast.AST) -> bool:
    """Whether the text goes straight into a message, where no later `format` can fill it in."""
    parent = module.parents[node]
    if isinstance(parent, ast.JoinedStr) or (
        isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add)
    ):
        return _is_shown(module, parent)
    if isinstance(parent, ast.Call):
        raised = isinstance(module.parents[parent], ast.Raise)
        return (
            (raised and not parent.keywords)
            or _prints_as_is(parent)
            or (_is_logging(parent) and not parent.keywords)
        )
    return isinstance(parent, ast.Assert) and parent.msg is node
