"""A test that passes whatever the code under test does."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import local_callee
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, dotted, last_name
from app.review.syntax.python_tree import Module, string_of, text

SELF_COMPARISON = Rule(
    "python.test-compares-with-itself",
    Priority.P2,
    0.8,
    Phrase(
        "Both sides of this assertion are `{value}`, so it cannot fail.",
        "该断言两边都是 `{value}`，不可能失败。",
    ),
    Phrase("Compare the result with the expected value.", "请将实际结果与期望值比较。"),
)
NOT_ASSERTED = Rule(
    "python.test-result-ignored",
    Priority.P2,
    0.85,
    Phrase(
        "`{call}` only returns its verdict, and nothing looks at it, so the test cannot fail here.",
        "`{call}` 只返回比较结果而无人检查，测试不会在此失败。",
    ),
    Phrase("Put it in an assertion.", "请将其放入断言。"),
)
ALWAYS_PASSES = Rule(
    "python.test-always-passes",
    Priority.P2,
    0.85,
    Phrase(
        "`{call}` checks only that `{value}` is true; it compares nothing.",
        "`{call}` 只检查 `{value}` 是否为真，并没有做任何比较。",
    ),
    Phrase(
        "Use `assertEqual`, or `all(...)` for a sequence of tests.",
        "请改用 `assertEqual`；多个判断请用 `all(...)`。",
    ),
)
SWALLOWED = Rule(
    "python.test-swallows-failure",
    Priority.P2,
    0.75,
    Phrase(
        "The handler on line {line} catches this assertion's failure and carries on.",
        "第 {line} 行的异常处理会吞掉该断言的失败。",
    ),
    Phrase("Move the assertion out of the `try`.", "请将断言移出 `try`。"),
)
NEVER_COMPARED = Rule(
    "python.test-expected-unused",
    Priority.P3,
    0.7,
    Phrase(
        "The expected value `{name}` is computed but never compared with anything.",
        "计算了期望值 `{name}`，却从未与任何结果比较。",
    ),
    Phrase("Assert that the result matches it.", "请断言实际结果与其一致。"),
)
NO_ASSERTION = Rule(
    "python.test-asserts-nothing",
    Priority.P3,
    0.55,
    Phrase(
        "`{test}` never reads `{name}` and asserts nothing, unlike this file's {count} other tests.",
        "`{test}` 从未读取 `{name}`，也没有任何断言，而本文件其余 {count} 个测试都有。",
    ),
    Phrase("Assert something about the result.", "请对结果加以断言。"),
)
_ASSERTS = re.compile(
    r"assert|raises|warns|check|compare|verify|expect|validate|fail|test|equal|close", re.IGNORECASE
)
_EXPECTED = re.compile(r"(^|_)(golden|expected|expect)(_|$)")
_VERDICTS = {"allclose", "equal", "array_equal", "isclose"}


@code_check("python.weak-tests")
def weak_tests(code: Code) -> Iterator[Finding]:
    module = code.module
    if not code.is_test:
        return
    for call in code.each(ast.Call):
        yield from _weak_call(code, call)
    for assertion in code.each(ast.Assert):
        match assertion.test:
            case ast.Compare(left, [ast.Eq()], [right]) if _are_same(code, left, right):
                yield code.report(SELF_COMPARISON, assertion, value=left)
            case ast.GeneratorExp() | ast.ListComp() | ast.JoinedStr():
                yield code.report(ALWAYS_PASSES, assertion, call="assert", value=assertion.test)
    for test in code.functions:
        if test.name.startswith("test") and not module.names(test) & {"locals", "eval"}:
            yield from _swallowed(code, test)
            yield from _unread(code, test)


def _are_same(code: Code, one: ast.expr, other: ast.expr) -> bool:
    # Calling the same thing twice tests that it is repeatable.
    return (
        text(one) == text(other)
        and not isinstance(one, ast.Constant)
        and all(
            not call.args
            and isinstance(call.func, ast.Attribute)
            and last_name(call) in ("cpu", "numpy", "float", "item", "detach")
            for call in code.module.find(ast.Call, one)
        )
    )


def _weak_call(code: Code, call: ast.Call) -> Iterator[Finding]:
    name = last_name(call)
    is_comparison = re.search(r"(?<!Not)Equal|_equal|close", name) or name in _VERDICTS
    if is_comparison and len(call.args) > 1 and _are_same(code, *call.args[:2]):
        yield code.report(SELF_COMPARISON, call, value=call.args[0])
    if isinstance(code.module.parents[call], ast.Expr) and not code.module.in_try(call):
        is_verdict = name in _VERDICTS and dotted(call.func).startswith(("torch.", "np.", "numpy.", "math."))
        if is_verdict or (name.startswith("assertRaises") and len(call.args) == 1 + name.endswith("Regex")):
            yield code.report(NOT_ASSERTED, call, call=call)
    if name == "assertTrue" and call.args:
        value, *rest = call.args
        compares = (
            rest
            and isinstance(rest[0], ast.Constant | ast.Attribute | ast.List)
            and string_of(rest[0]) is None
        )
        is_verdict = isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp)
        if (
            isinstance(value, ast.GeneratorExp)
            or string_of(value)
            or (compares and not is_verdict and text(rest[0]) != "True")
        ):
            yield code.report(ALWAYS_PASSES, call, call=name, value=value)


def _assertions(module: Module, *roots: ast.AST) -> list[ast.stmt | ast.expr]:
    nodes = module.walk(*roots)
    return [
        node
        for node in nodes
        if isinstance(node, ast.Assert | ast.Raise)
        or (isinstance(node, ast.Call) and _ASSERTS.search(dotted(node.func)))
    ]


def _swallowed(code: Code, test: Function) -> Iterator[Finding]:
    module = code.module
    for attempt in module.find(ast.Try, test):
        inside = [
            node
            for node in _assertions(module, *attempt.body)
            if isinstance(node, ast.Assert) or re.match("assert(?!Logs|Raises|Warns)", last_name(node))
        ]
        for handler in attempt.handlers:
            broad = not handler.type or last_name(handler.type) in (
                "Exception",
                "BaseException",
                "AssertionError",
            )
            quiet = all(
                isinstance(each, ast.Pass)
                or last_name(getattr(each, "value", None)) in ("print", "info", "warning", "error")
                for each in handler.body
            )
            if inside and broad and quiet and not module.enclosing(attempt, ast.While):
                yield code.report(SWALLOWED, inside[0], line=handler.lineno)


def _unread(code: Code, test: Function) -> Iterator[Finding]:
    module, flow = code.module, code.flow(test)
    unread = [
        target
        for name, target in flow.bindings
        if isinstance(target, ast.Name)
        and target not in flow.readers
        and name not in flow.shared
        and not name.startswith("_")
        and isinstance(statement := module.parents[target], ast.Assign)
        and not isinstance(statement.value, ast.Constant)
    ]
    for target in unread:
        if _EXPECTED.search(target.id):
            yield code.report(NEVER_COMPARED, target, name=target.id)
            return
    if unread and not _asserts(module, test):
        others = [
            each
            for each in module.every(ast.FunctionDef)
            if each.name.startswith("test") and each is not test
        ]
        if len(others) >= 3 and all(_asserts(module, each) for each in others):
            yield code.report(NO_ASSERTION, test, test=test.name, name=unread[-1].id, count=len(others))


def _asserts(module: Module, test: Function) -> bool:
    helpers = (local_callee(module, call) for call in module.find(ast.Call, test))
    return bool(_assertions(module, test, *(helper.function for helper in helpers if helper)))
