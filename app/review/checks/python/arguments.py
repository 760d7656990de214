"""Arguments in each other's places."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.python._calls import Callee, defined_callee, is_starred, local_callee
from app.review.checks.python._code import Code, new_findings
from app.review.checks.python._dynamic import find_module
from app.review.checks.python._project import import_roots
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.syntax.python import dotted, parse, statements
from app.review.syntax.python_tree import Module, parameters

SWAPPED = Rule(
    "python.swapped-arguments",
    Priority.P1,
    0.75,
    Phrase(
        "`{one}` and `{other}` are passed in each other's places: `{callee}` takes `{other}` first.",
        "`{one}` 与 `{other}` 的位置传反了：`{callee}` 的参数顺序是 `{other}` 在前。",
    ),
    Phrase("Swap them, or pass them by keyword.", "请对调两者，或改用关键字传参。"),
)
SHIFTED = Rule(
    "python.shifted-argument",
    Priority.P1,
    0.7,
    Phrase(
        "`{name}` lands in the parameter `{parameter}` of `{callee}`, whose own `{name}` is left at "
        "its default.",
        "`{name}` 实际传给了 `{callee}` 的参数 `{parameter}`，而它的 `{name}` 参数仍是默认值。",
    ),
    Phrase("Pass it as `{name}=...`.", "请写成 `{name}=...`。"),
)
UNPACKED = Rule(
    "python.swapped-results",
    Priority.P1,
    0.75,
    Phrase(
        "`{one}` and `{other}` are unpacked in each other's places: `{callee}` returns `{other}` first.",
        "`{one}` 与 `{other}` 的解包顺序反了：`{callee}` 先返回的是 `{other}`。",
    ),
    Phrase("Swap them.", "请对调两者。"),
)
# Shorter names, such as `a` and `b`, are swapped on purpose.
MIN_NAME_LENGTH = 3


@check("python.arguments", "python", separable=True)
def arguments(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        found = new_findings(file, partial(_misplaced, context, file))
        # The same swap again and again is meant: it runs the operation in reverse.
        counts = Counter(finding.message for finding in found)
        yield from (finding for finding in found if counts[finding.message] == 1)


def _misplaced(context: ReviewContext, file: ChangedFile, code: Code) -> Iterator[Finding]:
    snapshot = context.head if code.module.source == file.new else context.base
    for call in code.each(ast.Call):
        names, targets = _names(call.args), _unpacked(code.module, call)
        if is_starred(call) or max(len(names), len(targets)) < 2 or not any([*names, *targets]):
            continue
        callee = local_callee(code.module, call)
        # Reading another file is slow, so only for a call that was itself edited.
        if not callee and code.touches(code.module.statement(call)):
            callee = _imported_callee(snapshot, code.module, call)
        # A function that calls itself the other way round means to.
        if not callee or callee.function in code.module.ancestors(call):
            continue
        if pair := _crossed(names, [name.lstrip("_") for name in callee.positional]):
            yield code.report(SWAPPED, call, one=pair[0], other=pair[1], callee=call.func)
            continue
        omitted = callee.omitted(call)
        for name, parameter in zip(names, callee.positional, strict=False):
            if (
                name in omitted
                and parameters(callee.function)[name]
                and parameters(callee.function)[parameter]
                and not set(name.split("_")) & set(parameter.split("_"))
            ):
                yield code.report(SHIFTED, call, name=name, parameter=parameter, callee=call.func)
        for node in statements(callee.function.body):
            if (
                isinstance(node, ast.Return)
                and isinstance(node.value, ast.Tuple)
                and (pair := _crossed(targets, _names(node.value.elts)))
            ):
                yield code.report(UNPACKED, call, one=pair[0], other=pair[1], callee=call.func)


def _names(values: list[ast.expr]) -> list[str]:
    names = (dotted(value).rpartition(".")[2].lstrip("_") for value in values)
    return [name if len(name) >= MIN_NAME_LENGTH else "" for name in names]


def _unpacked(module: Module, call: ast.Call) -> list[str]:
    match module.parents[call]:
        case ast.Assign([ast.Tuple(targets)]):
            return _names(targets)
    return []


def _crossed(given: list[str], expected: list[str]) -> tuple[str, str] | None:
    misplaced = [
        (name, place) for name, place in zip(given, expected, strict=False) if name and name != place
    ]
    return next(((name, place) for name, place in misplaced if (place, name) in misplaced), None)


def _imported_callee(snapshot: Snapshot, module: Module, call: ast.Call) -> Callee | None:
    name = dotted(call.func)
    for statement in module.every(ast.ImportFrom):
        if any(alias.name == name and not alias.asname for alias in statement.names):
            origin = "." * statement.level + (statement.module or "")
            paths = find_module(
                snapshot, origin, module.source.path, import_roots(snapshot, [module.source.path])
            )
            for source in snapshot.read(paths[:1]).values():
                tree = parse(source) if re.search(rf"(def|class) {name}\b", source.text) else None
                return defined_callee(tree, name) if tree else None
    return None
