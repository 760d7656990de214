"""A parameter that is accepted and then ignored, where the code shows that it was meant to count."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import local_callee
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, dotted
from app.review.syntax.python_tree import Module, parameters, string_of, text

REPLACED = Rule(
    "python.ignored-parameter",
    Priority.P2,
    0.7,
    Phrase(
        "The parameter `{name}` is never read, and here `{name}` is given `{value}` instead.",
        "参数 `{name}` 从未被读取，而此处的 `{name}` 取的是 `{value}`。",
    ),
    Phrase("Use the parameter, or remove it.", "请改用该参数，或将其删除。"),
)
NOT_PASSED = Rule(
    "python.parameter-not-passed",
    Priority.P2,
    0.7,
    Phrase(
        "The parameter `{name}` is never read. `{callee}` takes a `{name}` too, but this call leaves "
        "it at its default.",
        "参数 `{name}` 从未被读取；`{callee}` 也有同名参数，但这次调用没有传入，只会使用默认值。",
    ),
    Phrase("Pass `{name}={name}`.", "请传入 `{name}={name}`。"),
)
RAW = Rule(
    "python.raw-value-used",
    Priority.P2,
    0.65,
    Phrase(
        "Line {line} sets `{settled}` to `{value}`, but `{use}` still uses the raw `{raw}`.",
        "第 {line} 行已将 `{settled}` 设为 `{value}`，但 `{use}` 仍在使用未经处理的 `{raw}`。",
    ),
    Phrase("Use `{settled}`.", "请改用 `{settled}`。"),
)


@code_check("python.ignored-parameters")
def ignored_parameters(code: Code) -> Iterator[Finding]:
    module = code.module
    for function in code.functions:
        used = module.names(*function.body)
        if code.is_test or used & {"locals", "vars"}:
            continue
        for name in parameters(function):
            if name not in used and name not in ("self", "cls") and not name.startswith("_"):
                yield from _stand_ins(code, function, name)
                yield from _not_passed(code, function, name)
        yield from _raw_values(code, function)


def _stand_ins(code: Code, function: Function, name: str) -> Iterator[Finding]:
    """A place that bears the parameter's name, and holds a constant or a copy of its neighbour's value."""
    places = list(_labelled(code.module, function))
    for label, value in places:
        if label == name:
            copied = any(
                other != name and other in code.module.names(value) and text(same) == text(value)
                for other, same in places
            )
            stored = isinstance(code.module.parents[value], ast.Assign) and function.name == "__init__"
            if copied or (stored and isinstance(value, ast.Constant)):
                yield code.report(REPLACED, value, name=name, value=value)
                return


def _labelled(module: Module, function: Function) -> Iterator[tuple[str, ast.expr]]:
    for node in module.walk(*function.body):
        match node:
            case ast.keyword(str(label), value) | ast.Assign([ast.Attribute(ast.Name("self"), label)], value):
                yield label.lstrip("_"), value
            case ast.Dict(keys, values):
                yield from zip((string_of(key) or "" for key in keys), values, strict=True)


def _not_passed(code: Code, function: Function, name: str) -> Iterator[Finding]:
    for call in code.module.find(ast.Call, *function.body):
        callee = local_callee(code.module, call)
        if callee and callee.function is not function and name in callee.omitted(call):
            yield code.report(NOT_PASSED, call, name=name, callee=call.func)
            return


def _raw_values(code: Code, function: Function) -> Iterator[Finding]:
    module, flow = code.module, code.flow(function)
    for statement in function.body:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name("self"), member) as settled], value):
                name = member.lstrip("_")
            case _:
                continue
        if name not in parameters(function) or not _settles(value, name):
            continue
        for read in module.find(ast.Name, *module.following(statement)):
            use = module.parents[read]
            if read.id != name or not all(
                isinstance(origin, ast.arg) for origin in flow.reaching.get(read, [read])
            ):
                continue
            if name in module.names(*module.conditions(read)):
                continue
            computes = isinstance(
                use, ast.BinOp | ast.Attribute | ast.Subscript | ast.For | ast.comprehension
            )
            if computes or (
                isinstance(use, ast.Call) and re.fullmatch(r"math\.\w+|range|len", dotted(use.func))
            ):
                shown = use if isinstance(use, ast.expr) else read
                yield code.report(
                    RAW, read, line=statement.lineno, settled=settled, value=value, use=shown, raw=name
                )
                break


def _settles(value: ast.expr, name: str) -> bool:
    """Whether the value is the parameter, but clamped or given a fallback."""
    match value:
        case ast.Call(ast.Name("min" | "max"), options) | ast.BoolOp(ast.Or(), options):
            return any(dotted(option) == name for option in options)
        case ast.IfExp(test, one, other):
            return name in (dotted(one), dotted(other)) and name in text(test)
    return False
