"""A call whose only effect is its result, with the result thrown away; and the reverse."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import MUTATORS, PURE_FUNCTIONS, PURE_METHODS, is_tensor
from app.review.syntax.python import dotted
from app.review.syntax.python_tree import Comprehension, string_of, text

DISCARDED = Rule(
    "python.discarded-result",
    Priority.P2,
    0.8,
    Phrase(
        "`{call}` returns its result and changes nothing, and the result is thrown away.",
        "`{call}` 只返回结果、不修改原对象，而返回值被丢弃了。",
    ),
    Phrase("Assign or test the result, or remove the line.", "请保存或判断返回值，否则删除该行。"),
)
NOT_RAISED = Rule(
    "python.exception-not-raised",
    Priority.P1,
    0.9,
    Phrase(
        "`{error}` is created but never raised, so the failure goes unnoticed.",
        "创建了 `{error}` 却没有抛出，错误会被忽略。",
    ),
    Phrase("Use `raise`.", "请使用 `raise` 抛出。"),
)
NONE_KEPT = Rule(
    "python.result-is-none",
    Priority.P1,
    0.85,
    Phrase(
        "`{method}` changes `{name}` in place and returns None, and that None is what gets assigned.",
        "`{method}` 原地修改 `{name}` 并返回 None，被赋值的正是这个 None。",
    ),
    Phrase("Make the call a statement of its own.", "请将该调用单独作为一条语句。"),
)
# A module converts itself in place, so these are pure only on what is known to be a tensor.
_CONVERSIONS = {"to", "float", "half", "bfloat16", "long", "cpu", "cuda", "npu", "detach", "clone"}


@code_check("python.discarded-results")
def discarded_results(code: Code) -> Iterator[Finding]:
    for statement in code.each(ast.Expr):
        if isinstance(call := statement.value, ast.Call):
            if _is_exception(call):
                yield code.report(NOT_RAISED, call, f"raise {text(call)}", error=call.func)
            elif not code.is_test and not code.module.in_try(statement) and _is_pure(code, call):
                yield code.report(DISCARDED, call, call=call)
    for assertion in code.each(ast.Assert):
        if isinstance(assertion.test, ast.Call) and _is_exception(assertion.test):
            yield code.report(NOT_RAISED, assertion, error=assertion.test.func)
    for assignment in code.each(ast.Assign):
        match assignment.value:
            case ast.Call(ast.Attribute(owner, method)) if method in MUTATORS and _is_collection(code, owner):
                yield code.report(NONE_KEPT, assignment, method=method, name=owner)


def _is_exception(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) and bool(
        re.fullmatch(r"([A-Z]\w+Error|(\w+)?Exception)", call.func.id)
    )


def _is_collection(code: Code, node: ast.expr) -> bool:
    value = code.value_of(node)
    if isinstance(value, ast.Call):
        return dotted(value.func) in ("list", "dict", "set", "sorted")
    return isinstance(value, ast.List | ast.Dict | ast.Set | Comprehension)


def _is_pure(code: Code, call: ast.Call) -> bool:
    match call.func:
        case ast.Name(name):
            acts = len(code.module.find(ast.Call, call)) > 1 and name not in ("map", "filter")
            return name in PURE_FUNCTIONS and not acts
        case _ if any(keyword.arg in ("out", "inplace") for keyword in call.keywords):
            return False
        case ast.Attribute(owner, method) if dotted(owner) in ("os.path", "copy", "torch", "np"):
            return method in PURE_FUNCTIONS | PURE_METHODS | {"join", "exists", "append", "where"}
        case ast.Attribute(owner, "replace"):
            return (
                len(call.args) == 2
                and dotted(owner) != "os"
                and all(string_of(x) is not None for x in call.args)
            )
        case ast.Attribute(owner, method) if method in _CONVERSIONS:
            return is_tensor(code.module, owner)
        case ast.Attribute(owner, method):
            return method in PURE_METHODS and text(owner) not in ("self", "super()")
    return False
