"""A value that is used just where the code itself says that it may be missing."""

import ast
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function
from app.review.syntax.python_tree import Module, Scope, is_none, parameters, text

INVERTED = Rule(
    "python.inverted-guard",
    Priority.P1,
    0.85,
    Phrase(
        "`{use}` is evaluated only when `{test}` has shown that `{subject}` is missing, so it fails "
        "every time.",
        "只有当 `{test}` 表明 `{subject}` 不存在时才会执行 `{use}`，因此必然出错。",
    ),
    Phrase("Reverse the test, or swap `and` and `or`.", "请将判断取反，或对调 `and` 与 `or`。"),
)
TOO_LATE = Rule(
    "python.used-before-check",
    Priority.P2,
    0.65,
    Phrase(
        "`{use}` runs before line {line} checks whether `{name}` is None. If it can be None, this line "
        "fails first.",
        "`{use}` 先于第 {line} 行对 `{name}` 的 None 判断执行；若它可能为 None，这一行会先出错。",
    ),
    Phrase("Move this use below the check.", "请将这处使用移到判断之后。"),
)


@code_check("python.none-guards")
def none_guards(code: Code) -> Iterator[Finding]:
    for node in code.each(ast.BoolOp):
        for index, test in enumerate(node.values[:-1]):
            yield from _inverted(code, test, isinstance(node.op, ast.And), node.values[index + 1 :])
    for branch in code.each(ast.If):
        yield from _inverted(code, branch.test, True, branch.body)
        yield from _inverted(code, branch.test, False, branch.orelse)
    for choice in code.each(ast.IfExp):
        yield from _inverted(code, choice.test, True, [choice.body])
        yield from _inverted(code, choice.test, False, [choice.orelse])
    for function in code.functions:
        yield from _used_before_check(code, function)


def _dereference(module: Module, node: ast.AST) -> ast.expr | None:
    """The expression around `node` that None cannot take part in."""
    match parent := module.parents[node]:
        case ast.Attribute(value, member) if not member.startswith("__"):
            return parent
        case ast.Subscript(value) | ast.Call(ast.Name("len"), [value]) | ast.Call(value) if value is node:
            return parent
    return None


def _inverted(code: Code, test: ast.expr, holds: bool, then: Sequence[ast.AST]) -> Iterator[Finding]:
    module = code.module
    match test:
        case ast.BoolOp(operator, values) if isinstance(operator, ast.And) == holds:
            for value in values:
                yield from _inverted(code, value, holds, then)
            return
        case ast.Compare(subject, [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]) if (
            isinstance(operator, ast.Is) == holds
        ):
            missing = text(subject)
        case ast.Compare(key, [ast.In() | ast.NotIn() as operator], [subject]) if (
            isinstance(operator, ast.NotIn) == holds
        ):
            missing = f"{text(subject)}[{text(key)}]"
        case _:
            return
    # Only up to the first thing that might supply the value.
    for node in module.walk(*then):
        if isinstance(node, ast.stmt) and _may_supply(module, node, subject):
            return
        if isinstance(node, ast.Subscript) and text(node) == missing and not isinstance(then[0], ast.stmt):
            yield code.report(INVERTED, node, use=node, test=test, subject=missing)
        elif type(node) is type(subject) and text(node) == missing and (use := _dereference(module, node)):
            if not module.in_try(use):
                yield code.report(INVERTED, use, use=use, test=test, subject=missing)
            return


def _may_supply(module: Module, statement: ast.stmt, subject: ast.expr) -> bool:
    if isinstance(statement, Scope | ast.Import | ast.ImportFrom | ast.Global) or text(
        subject
    ) in module.stored(statement):
        return True
    is_local = isinstance(subject, ast.Name) and not subject.id.startswith("_") and not subject.id.isupper()
    return not is_local and not isinstance(statement, ast.Raise | ast.Return)


def _used_before_check(code: Code, function: Function) -> Iterator[Finding]:
    module, flow = code.module, code.flow(function)
    defaults = parameters(function)
    for argument in module.find(ast.arg, function.args):
        if not is_none(defaults.get(argument.arg)) or argument.arg in flow.shared:
            continue
        reads = flow.readers.get(argument, [])
        check = next((read for read in reads if _is_checked(module, read)), None)
        for read in reads[: reads.index(check)] if check else ():
            always = not any(module.conditions(read)) and len(flow.reaching[read]) == 1
            if check and always and not module.in_try(read) and (use := _dereference(module, read)):
                yield code.report(TOO_LATE, use, use=use, name=read.id, line=check.lineno)
                break


def _is_checked(module: Module, read: ast.Name) -> bool:
    parent = module.parents[read]
    if isinstance(parent, ast.Compare):
        return is_none(parent.comparators[0])
    return isinstance(parent, ast.BoolOp | ast.UnaryOp) or getattr(parent, "test", None) is read
