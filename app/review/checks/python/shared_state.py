"""One mutable object that is shared where each user was meant to have its own."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import MUTATORS
from app.review.syntax.python import Function, last_name
from app.review.syntax.python_tree import Module, parameters, text

DEFAULT = Rule(
    "python.shared-default",
    Priority.P2,
    0.75,
    Phrase(
        "This changes `{name}`, whose default `{default}` is created once, so one call's changes carry "
        "over to the next.",
        "此处修改了 `{name}`，而其默认值 `{default}` 只创建一次，一次调用的改动会带到下一次。",
    ),
    Phrase(
        "Default to None, and create the value inside the function.", "请将默认值改为 None，在函数内部创建。"
    ),
)
ROWS = Rule(
    "python.shared-rows",
    Priority.P1,
    0.8,
    Phrase(
        "`{value}` repeats one object, so line {line} changes every row at once.",
        "`{value}` 重复的是同一个对象，第 {line} 行会同时改动每一行。",
    ),
    Phrase("Build the rows with a comprehension.", "请用推导式逐行创建。"),
)
CLOSURE = Rule(
    "python.late-binding",
    Priority.P2,
    0.75,
    Phrase(
        "This function is kept for later but reads `{name}` only when called, so every copy sees the "
        "loop's last value.",
        "该函数被保存供以后调用，但 `{name}` 在调用时才取值，所有副本看到的都是循环的最后一个值。",
    ),
    Phrase(
        "Bind it now, with a default such as `{name}={name}`.",
        "请立即绑定，例如使用默认参数 `{name}={name}`。",
    ),
)
_KEEPS = re.compile(r"append|setattr|add\w*|register\w*|submit|Thread|call_later|connect")


@code_check("python.shared-state")
def shared_state(code: Code) -> Iterator[Finding]:
    module = code.module
    for function in code.functions:
        flow, defaults = code.flow(function), parameters(function)
        for argument in module.find(ast.arg, function.args):
            default = defaults.get(argument.arg)
            if isinstance(default, ast.List | ast.Dict | ast.Set) and not re.search(
                "cache|memo|^_", argument.arg
            ):
                for read in [read for read in flow.readers.get(argument, ()) if _is_changed(module, read)][
                    :1
                ]:
                    yield code.report(DEFAULT, read, name=read.id, default=default)
    for assignment in code.each(ast.Assign):
        match assignment:
            case ast.Assign(
                [target],
                ast.BinOp(ast.List([ast.List() | ast.Dict() | ast.BinOp(ast.List())]), ast.Mult()) as value,
            ):
                rows = (
                    row
                    for row in module.find(ast.Subscript, module.scope(target))
                    if text(row.value) == text(target)
                )
                for row in [row for row in rows if _is_changed(module, row)][:1]:
                    yield code.report(ROWS, value, value=value, line=row.lineno)
    for closure in (*code.each(ast.Lambda), *code.functions):
        yield from _late_binding(code, closure)


def _is_changed(module: Module, node: ast.expr) -> bool:
    match module.parents[node]:
        case ast.Attribute(_, method):
            return method in MUTATORS | {"setdefault"}
        case ast.Subscript(value, _, ast.Store()):
            return value is node
    return False


def _late_binding(code: Code, closure: Function | ast.Lambda) -> Iterator[Finding]:
    module = code.module
    loop = module.enclosing(closure, ast.For)
    if not loop or module.scope(loop) is not module.scope(closure) or module.find(ast.Break, loop):
        return
    body = [closure.body] if isinstance(closure, ast.Lambda) else closure.body
    own = module.stored(*body) | {argument.arg for argument in module.find(ast.arg, closure)}
    captured = sorted(module.names(*body) & module.names(loop.target) - own)
    mentions = (
        [closure]
        if isinstance(closure, ast.Lambda)
        else [name for name in module.find(ast.Name, loop) if name.id == closure.name]
    )
    if captured and any(_is_kept(module, mention) for mention in mentions):
        yield code.report(CLOSURE, closure, name=captured[0])


def _is_kept(module: Module, node: ast.AST) -> bool:
    match parent := module.parents[node]:
        case ast.keyword():
            return _is_kept(module, parent)
        case ast.Call(function):
            return function is not node and bool(_KEEPS.fullmatch(last_name(parent)))
        case ast.Assign([ast.Subscript() | ast.Attribute()]):
            return True
    return False
