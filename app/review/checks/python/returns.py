"""A function that loses its result on some path, and callers that expect another shape of result."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import local_callee
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, decorators, dotted, last_name, statements
from app.review.syntax.python_flow import leaves
from app.review.syntax.python_tree import (
    Jump,
    Module,
    is_none,
    parameters,
    text,
)

DROPPED = Rule(
    "python.result-not-returned",
    Priority.P2,
    0.7,
    Phrase(
        "This path ends by calling `{callee}` and returns None, while line {line} returns that call's result.",
        "这条路径调用 `{callee}` 后返回 None，而第 {line} 行返回的是该调用的结果。",
    ),
    Phrase("Return the result here too.", "请在此处同样返回结果。"),
)
WRAPPER = Rule(
    "python.wrapper-drops-result",
    Priority.P2,
    0.6,
    Phrase(
        "This wrapper calls `{callee}` and throws its result away, so the wrapped function now returns None.",
        "该包装函数调用 `{callee}` 后丢弃了返回值，被包装的函数将总是返回 None。",
    ),
    Phrase("Return the result.", "请返回调用结果。"),
)
NOTHING = Rule(
    "python.returns-nothing",
    Priority.P1,
    0.8,
    Phrase(
        "The result of `{callee}` is used, but that function never returns a value.",
        "这里使用了 `{callee}` 的返回值，但该函数从不返回任何值。",
    ),
    Phrase(
        "Add the missing `return` to the function on line {line}.", "请为第 {line} 行的函数补上 `return`。"
    ),
)
ARITY = Rule(
    "python.unpacking-mismatch",
    Priority.P1,
    0.85,
    Phrase(
        "This unpacks {expected} values from `{callee}`, which returns {actual} on line {line}.",
        "此处从 `{callee}` 解包 {expected} 个值，而它在第 {line} 行返回 {actual} 个。",
    ),
    Phrase("Make the two agree.", "请使两者的个数一致。"),
)
UNREACHABLE = Rule(
    "python.unreachable-code",
    Priority.P2,
    0.75,
    Phrase(
        "This never runs: line {line} always leaves the block.",
        "这段代码永远不会执行：第 {line} 行总会离开当前代码块。",
    ),
    Phrase("Move it up, or remove it.", "请将其前移，或删除。"),
)


@code_check("python.returns")
def returns(code: Code) -> Iterator[Finding]:
    for function in code.functions:
        yield from _dropped(code, function)
    for block in code.blocks:
        for jump, after in pairwise(block):
            # A `raise` or bare `return` at the top switches code off on purpose.
            deliberate = isinstance(jump, ast.Raise) or jump is block[0]
            if isinstance(jump, Jump) and not deliberate and not isinstance(after, Jump | ast.Pass):
                if not code.module.find(ast.Yield, after) and not isinstance(
                    getattr(after, "value", None), ast.Constant
                ):
                    yield code.report(UNREACHABLE, after, line=jump.lineno)
    # The callers of an edited function need not have been edited themselves.
    edited = {function.name for function in code.functions}
    calls = [call for call in code.module.every(ast.Call) if last_name(call) in edited]
    for call in dict.fromkeys([*code.each(ast.Call), *calls]):
        yield from _misread(code, call)


def _returns(function: Function) -> list[ast.Return]:
    return [
        node
        for node in statements(function.body)
        if isinstance(node, ast.Return) and node.value and not is_none(node.value)
    ]


def _last_statements(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    for last in block[-1:]:
        if isinstance(last, ast.If | ast.With):
            yield from _last_statements(last.body)
            yield from _last_statements(getattr(last, "orelse", []))
        else:
            yield last


def _dropped(code: Code, function: Function) -> Iterator[Finding]:
    returned = _returns(function)
    for last in _last_statements(function.body):
        if not isinstance(last, ast.Expr) or not isinstance(call := last.value, ast.Call):
            continue
        same = [
            node
            for node in returned
            if isinstance(node.value, ast.Call) and text(node.value.func) == text(call.func)
        ]
        outer = code.module.scope(function)
        if same and last_name(call) != function.name:
            yield code.report(DROPPED, call, f"return {text(call)}", callee=call.func, line=same[0].lineno)
        elif isinstance(outer, Function) and dotted(call.func) in parameters(outer) and not code.is_test:
            if "wraps" in decorators(function) and not re.search(
                "init|set|test", outer.name + text(call.func)
            ):
                yield code.report(WRAPPER, call, callee=call.func)


def _misread(code: Code, call: ast.Call) -> Iterator[Finding]:
    module = code.module
    use = module.parents[call]
    if not isinstance(use, ast.Assign | ast.Attribute | ast.Subscript | ast.BinOp | ast.If | ast.For):
        return
    callee = local_callee(module, call)
    if (
        not callee
        or not isinstance(function := callee.function, ast.FunctionDef)
        or function.name == "__init__"
    ):
        return
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in module.walk(function)):
        return
    returned = _returns(function)
    last = function.body[-1]
    is_placeholder = (
        leaves(last)
        or isinstance(last, ast.Pass)
        or (isinstance(last, ast.Expr) and isinstance(last.value, ast.Constant))
    )
    if not returned and not is_placeholder and not code.is_test:
        yield code.report(NOTHING, call, callee=call.func, line=function.lineno)
    match use:
        case ast.Assign([ast.Tuple(targets)]) if not module.find(ast.Starred, *targets):
            for node in returned:
                if (
                    isinstance(node.value, ast.Tuple)
                    and not module.find(ast.Starred, node)
                    and len(node.value.elts) != len(targets)
                ):
                    # A parameter may choose between shapes.
                    if not any(
                        dotted(name) in parameters(function)
                        for test in _tests(module, function)
                        for name in _flags(test)
                    ):
                        yield code.report(
                            ARITY,
                            call,
                            expected=len(targets),
                            callee=call.func,
                            actual=len(node.value.elts),
                            line=node.lineno,
                        )
                    break


def _tests(module: Module, function: Function) -> list[ast.expr]:
    returned = _returns(function)
    sizes = {len(node.value.elts) if isinstance(node.value, ast.Tuple) else 0 for node in returned}
    return [test for node in returned for test in module.conditions(node)] if len(sizes) > 1 else []


def _flags(test: ast.expr) -> Iterator[ast.AST]:
    return ast.walk(test)
