"""A return value of the wrong kind, or none at all."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    arguments,
    callee,
    expression_of,
    is_constant,
    is_macro,
    last_name,
    statements,
    words,
)
from app.review.syntax.cpp_flow import Step, flow_of
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_text import bare_code
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import is_scalar, is_status

KIND = Rule(
    "cpp.return-kind",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` returns `{type}`, so `{value}` becomes `{becomes}`, and a caller takes this failure for "
        "success.",
        "`{name}` 的返回类型是 `{type}`，`{value}` 会被转换为 `{becomes}`，调用方会把这次失败当作成功。",
    ),
    Phrase("Return the failure value of this function's own type.", "请返回与该函数返回类型一致的失败值。"),
)
MISSING = Rule(
    "cpp.missing-return-value",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` must return `{type}`, but it can reach its closing brace without a return.",
        "`{name}` 应返回 `{type}`，但存在未经 return 就执行到函数末尾的路径。",
    ),
    Phrase("Return a value on every path.", "请确保每条路径都有返回值。"),
)
LOGGED = Rule(
    "cpp.error-not-returned",
    Priority.P2,
    0.7,
    Phrase(
        "This branch logs an error and then carries on, while the function's {count} other branches that "
        "call `{logger}` all leave.",
        "该分支记录错误后仍继续执行，而本文件中另外 {count} 个调用 `{logger}` 的分支都会退出。",
    ),
    Phrase(
        "Return a failure here, or log at a lower level if carrying on is meant.",
        "请在此处返回失败；若本意就是继续执行，请降低日志级别。",
    ),
)

_FAILURE = {"failed", "failure", "fail", "err", "error", "invalid"}
_SUCCESS = {"success", "ok", "none"}
_ERROR_LOG = re.compile(r"\w*LOG_?E(?:RROR)?")
_MIN_LEAVING = 3


def find(function: Function) -> Iterator[Finding]:
    if not function.parsed or not function.definition.has_body:
        return
    name, type_, values = function.definition.name, function.returns, _returned_values(function)
    has_codes = any(is_constant(value) and _SUCCESS & set(words(last_name(value))) for value in values)
    for value in values:
        said = set(words(last_name(value))) if is_constant(value) else set()
        if type_ == "bool" and said & _FAILURE and not said & _SUCCESS and not has_codes:
            yield KIND.at(function.path, value.line, name=name, type=type_, value=value.text, becomes="true")
        elif value.code == "false" and (is_status(type_) or (has_codes and type_.startswith("int"))):
            yield KIND.at(function.path, value.line, name=name, type=type_, value=value.text, becomes="0")
    needs_value = type_ not in ("", "void", "auto") if values else is_scalar(type_)
    if needs_value and name != "main" and _falls_off(function):
        yield MISSING.at(function.path, function.node.end_line, name=name, type=type_)
    yield from _logged_only(function)


def _returned_values(function: Function) -> list[Node]:
    """Those of `return`, of `CHECK(ok, return value)` and of `CHECK_RET(ok, value)`."""
    values = [each for node in function.node.find("return_statement") for each in node.children]
    for call in function.calls:
        if is_macro(name := callee(call)) and len(given := arguments(call)) > 1:
            before = function.unit.source.text[given[-2].end : given[-1].start]
            values += given[-1:] if "return" in before or (name.endswith("_RET") and len(given) == 2) else []
    return [value for value in values if not value.enclosing("lambda_expression")]


def _falls_off(function: Function) -> bool:
    body = function.body
    if not body.children or function.is_conditional(body.start, body.end):
        return False
    last = body.children[-1]
    # A macro may hold the return, and an `if constexpr` may cover every instance.
    macros = re.findall(
        r"(?:^|[;{}]|\w:\s)\s*(\w*[A-Z_]{4}\w*)", bare_code(function.unit.source.text[last.start : body.end])
    )
    if (
        last.kind == "return_statement"
        or "constexpr" in last.code
        or not all(map(_ERROR_LOG.fullmatch, macros))
    ):
        return False
    if "check" in words(callee(expression_of(last))):
        return False  # it throws
    flow = flow_of(function)
    return any(step is flow.end for step in flow.after(Step(None, [(flow.start, None)]), lambda _: False))


def _logged_only(function: Function) -> Iterator[Finding]:
    """A branch for a failed call that logs an error and nothing else, in a file where such branches leave."""
    for branch in function.body.children if function.returns != "void" else ():
        body = (
            statements(branch["consequence"])
            if branch.kind == "if_statement" and not branch.get("alternative")
            else []
        )
        if (
            len(body) == 1
            and _ERROR_LOG.fullmatch(logger := callee(expression_of(body[0])))
            and len(branch.following()) > 1
        ):
            after = re.findall(rf"\{{\s*{logger}\([^;]*;\s*(\w*)", bare_code(function.unit.source.text))
            if (leaving := after.count("return")) >= max(_MIN_LEAVING, len(after) - 1):
                yield LOGGED.at(function.path, body[0].line, body[0].end_line, count=leaving, logger=logger)
