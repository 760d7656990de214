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
from app.review.syntax.python_tree import Jump, is_none, parameters, text

DROPPED = Rule(
    "python.result-not-returned",
    Priority.P2,
    0.7,
    Phrase(
        "This path ends by calling `{callee}` and returns None, while line {line} returns that call's "
        "result.",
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
        # A `raise`, or an exit at the very top, switches code off on purpose.
        for jump, after in pairwise(block[1:]):
            if isinstance(jump, ast.Return | ast.Continue | ast.Break) and _does_something(after):
                yield code.report(UNREACHABLE, after, line=jump.lineno)
    # The callers of an edited function need not have been edited themselves.
    edited = {function.name for function in code.functions}
    calls = [call for call in code.module.every(ast.Call) if last_name(call) in edited]
    for call in dict.fromkeys([*code.each(ast.Call), *calls]):
        yield from _misread(code, call)


def _does_something(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return not isinstance(statement.value, ast.Constant | ast.Yield)
    return not isinstance(statement, Jump | ast.Pass)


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
            yield code.report(DROPPED, call, callee=call.func, line=same[0].lineno)
        elif isinstance(outer, Function) and not code.is_test and _wraps(outer, function, call):
            yield code.report(WRAPPER, call, callee=call.func)


def _wraps(decorator: Function, wrapper: Function, call: ast.Call) -> bool:
    """Whether the call is to the decorated function, and that function may have a result."""
    has_no_result = re.search("init|set|test", decorator.name + text(call.func))
    return "wraps" in decorators(wrapper) and dotted(call.func) in parameters(decorator) and not has_no_result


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
    returned, last = _returns(function), function.body[-1]
    if not returned and _does_something(last) and not leaves(last) and not code.is_test:
        yield code.report(NOTHING, call, callee=call.func, line=function.lineno)
    expected = _size(use.targets[0]) if isinstance(use, ast.Assign) else 0
    sizes = {_size(node.value): node for node in returned}
    # A parameter may choose between shapes.
    tested = module.names(*(test for node in returned for test in module.conditions(node)))
    if expected and (len(sizes) == 1 or tested.isdisjoint(parameters(function))):
        for size, node in sizes.items():
            if size not in (0, expected):
                yield code.report(
                    ARITY, call, expected=expected, callee=call.func, actual=size, line=node.lineno
                )
                return


def _size(node: ast.expr | None) -> int:
    """0 for anything but a tuple of known length."""
    items = node.elts if isinstance(node, ast.Tuple) else []
    return 0 if any(isinstance(item, ast.Starred) for item in items) else len(items)
