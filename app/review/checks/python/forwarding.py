"""A parameter that the change adds, or stops using, without carrying it through."""

import ast
from collections import Counter
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.checks.python._calls import local_callee
from app.review.checks.python._code import Code, new_code, old_code
from app.review.context import ChangedFile
from app.review.syntax.python import Function, decorators
from app.review.syntax.python_tree import Module, parameters

NOT_FORWARDED = Rule(
    "python.new-parameter-not-passed",
    Priority.P2,
    0.6,
    Phrase(
        "`{callee}` now takes `{name}`. This caller has a `{name}` too, but the call leaves it at its "
        "default.",
        "`{callee}` 新增了参数 `{name}`；调用方也有同名参数，但这次调用没有传入，只会使用默认值。",
    ),
    Phrase("Pass `{name}={name}`.", "请传入 `{name}={name}`。"),
)
NEVER_READ = Rule(
    "python.new-parameter-unused",
    Priority.P3,
    0.55,
    Phrase(
        "`{function}` gains the parameter `{name}` but never reads it, so passing it has no effect.",
        "`{function}` 新增了参数 `{name}` 却从未读取，传入它没有任何效果。",
    ),
    Phrase("Use it or pass it on.", "请使用该参数，或将其继续传递下去。"),
)
NO_LONGER_READ = Rule(
    "python.parameter-no-longer-used",
    Priority.P3,
    0.55,
    Phrase(
        "After this change, `{function}` still takes `{name}` but no longer reads it.",
        "本次改动后，`{function}` 仍接受参数 `{name}`，却不再读取它。",
    ),
    Phrase("Restore its effect, or remove the parameter.", "请恢复该参数的作用，或将其删除。"),
)


@file_check("python.forwarding", "python")
def forwarding(file: ChangedFile) -> Iterator[Finding]:
    new = new_code(file)
    if not new or new.is_test or not new.functions or not (old := old_code(file)):
        return
    earlier = {_identity(old.module, function): function for function in old.functions}
    identities = Counter(_identity(new.module, function) for function in new.functions)
    for function in new.functions:
        identity = _identity(new.module, function)
        if identities[identity] == 1 and (before := earlier.get(identity)):
            added = parameters(function).keys() - parameters(before).keys()
            yield from _not_forwarded(new, function, added)
            if _chooses_its_parameters(new.module, function):
                yield from _unread(new, function, added, old.module.names(*before.body))


def _identity(module: Module, function: Function) -> tuple[str, ...]:
    return function.name, *(getattr(outer, "name", "") for outer in module.ancestors(function))


def _chooses_its_parameters(module: Module, function: Function) -> bool:
    """False for an override, a callback or a stub, which takes what it is given."""
    owner = module.parents[function]
    overrides = isinstance(owner, ast.ClassDef) and owner.bases and function.name != "__init__"
    is_stub = len(function.body) < 2 or isinstance(function.body[-1], ast.Raise | ast.Pass)
    is_registered = decorators(function) - {"staticmethod", "classmethod"}
    return not (overrides or is_stub or is_registered or "locals" in module.names(function))


def _unread(code: Code, function: Function, added: set[str], once_read: set[str]) -> Iterator[Finding]:
    read = code.module.names(*function.body) | {"self", "cls"}
    for argument in code.module.find(ast.arg, function.args):
        name = argument.arg
        if name not in read and name in parameters(function) and not name.startswith("_"):
            if name in added:
                yield code.report(NEVER_READ, argument, function=function.name, name=name)
            elif name in once_read:
                yield code.report(NO_LONGER_READ, argument, function=function.name, name=name)


def _not_forwarded(code: Code, function: Function, added: set[str]) -> Iterator[Finding]:
    module = code.module
    for call in module.every(ast.Call) if added else ():
        caller = module.scope(call)
        callee = local_callee(module, call)
        if callee and callee.function is function and isinstance(caller, Function):
            # Under a test of the value, the default may be just what is wanted.
            wanted = (added & parameters(caller).keys()) - module.names(*module.conditions(call))
            for name in sorted(wanted & callee.omitted(call)):
                if parameters(function)[name]:
                    yield code.report(NOT_FORWARDED, call, callee=call.func, name=name)
