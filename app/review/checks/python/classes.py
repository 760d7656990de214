"""Slips in how a class sets itself up and calls itself."""

import ast
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import definitions, lineage
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, decorators, dotted, last_name
from app.review.syntax.python_tree import (
    Comprehension,
    Jump,
    Module,
    text,
)

TOO_EARLY = Rule(
    "python.attribute-read-too-early",
    Priority.P1,
    0.75,
    Phrase(
        "`self.{name}` is read here, but `__init__` first sets it on line {line}.",
        "此处读取了 `self.{name}`，但 `__init__` 到第 {line} 行才首次为其赋值。",
    ),
    Phrase("Set it first, or use the local value.", "请先赋值，或改用局部变量。"),
)
RECURSION = Rule(
    "python.endless-recursion",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` always calls itself here, so it ends in RecursionError.",
        "`{name}` 在此处无条件调用自身，最终会抛出 RecursionError。",
    ),
    Phrase("Use the underlying attribute, or `super()`.", "请改用底层属性或 `super()`。"),
)
NO_SELF = Rule(
    "python.missing-self",
    Priority.P1,
    0.8,
    Phrase(
        "`{local}` is a local variable that nothing reads, while the class keeps this value in `self.{local}`.",
        "`{local}` 是无人读取的局部变量，而该类把这个值保存在 `self.{local}` 中。",
    ),
    Phrase("Assign to `self.{local}`.", "请改为给 `self.{local}` 赋值。"),
)
HIDDEN = Rule(
    "python.method-hidden",
    Priority.P1,
    0.8,
    Phrase(
        "This value replaces the method `{name}` (line {line}) on the instance, so calling it fails.",
        "该赋值在实例上覆盖了方法 `{name}`（第 {line} 行），之后再调用它会出错。",
    ),
    Phrase("Give the attribute another name.", "请为该属性换一个名字。"),
)


@code_check("python.classes")
def classes(code: Code) -> Iterator[Finding]:
    module = code.module
    for method in code.functions:
        if not isinstance(owner := module.parents[method], ast.ClassDef):
            continue
        members = [node for node in _members(module, method) if module.scope(node) is method]
        if method.name == "__init__":
            yield from _too_early(code, owner, method, members)
        yield from _recursion(code, method, members)
        yield from _missing_self(code, owner, method)
        for member in members:
            hidden, statement = definitions(owner).get(member.attr), module.parents[member]
            if (
                isinstance(hidden, Function)
                and not hidden.decorator_list
                and isinstance(statement, ast.Assign)
            ):
                if member in statement.targets and isinstance(
                    statement.value, ast.Constant | ast.List | ast.Dict | ast.Compare
                ):
                    yield code.report(HIDDEN, member, name=member.attr, line=hidden.lineno)


def _members(module: Module, root: ast.AST) -> list[ast.Attribute]:
    return [node for node in module.find(ast.Attribute, root) if dotted(node.value) == "self"]


def _too_early(
    code: Code, owner: ast.ClassDef, method: Function, members: list[ast.Attribute]
) -> Iterator[Finding]:
    module = code.module
    family = lineage(module, owner)
    # Until other code has run, only the class itself can have supplied an attribute.
    calls = module.find(ast.Call, method)
    handovers = [
        call.lineno
        for call in calls
        if last_name(call) == "__init__"
        or dotted(call.func).rpartition(".")[0] == "self"
        or "self" in map(dotted, call.args)
        or "__dict__" in text(call.func)
    ]
    known_bases = all(len(each.bases) <= 1 for each in family) and all(
        last_name(base) in ("object", "ABC", "Module") for base in family[-1].bases
    )
    if not known_bases or any(
        "__getattr__" in definitions(each) or "__new__" in definitions(each) for each in family
    ):
        return
    provided = {name for each in family for name in definitions(each)}
    provided |= module.stored(
        *(node for each in family for node in each.body if not isinstance(node, Function))
    )
    if len(family) == 1:
        handovers = [
            line
            for line in handovers
            if not any(call.lineno == line and last_name(call) == "__init__" for call in calls)
        ]
        provided.add("training")
    first_set: dict[str, int] = {}
    for member in members:
        if isinstance(member.ctx, ast.Store):
            first_set.setdefault(member.attr, member.lineno)
    for member in members:
        line = first_set.get(member.attr, 0)
        if (
            isinstance(member.ctx, ast.Load)
            and member.lineno < min([line, *handovers])
            and member.attr not in provided
        ):
            if (
                not module.in_try(member)
                and not module.enclosing(member, ast.For)
                and member.attr not in " ".join(map(text, module.conditions(member)))
            ):
                yield code.report(TOO_EARLY, member, name=member.attr, line=line)


def _recursion(code: Code, method: Function, members: list[ast.Attribute]) -> Iterator[Finding]:
    module, kinds = code.module, decorators(method)
    for member in members:
        if (
            member.attr != method.name
            or module.statement(member) not in method.body
            or any(module.conditions(member))
        ):
            continue
        if any(
            isinstance(node, Jump) and node.lineno < module.statement(member).lineno
            for node in module.walk(method)
        ):
            continue
        loads = isinstance(member.ctx, ast.Load)
        if (
            ("property" in kinds and loads)
            or ("setter" in kinds and not loads)
            or (not kinds and module.is_called(member) and isinstance(method, ast.FunctionDef))
        ):
            if not any(isinstance(outer, Comprehension) for outer in module.ancestors(member)) and (
                kinds or f"self.{method.name}" not in module.stored(method)
            ):
                yield code.report(RECURSION, member, name=method.name)


def _missing_self(code: Code, owner: ast.ClassDef, method: Function) -> Iterator[Finding]:
    module, flow = code.module, code.flow(method)
    read = {node.id for node in flow.reaching} | flow.shared
    for name, target in flow.bindings:
        statement = module.parents[target]
        if name in read or not isinstance(target, ast.Name) or not isinstance(statement, ast.Assign):
            continue
        if f"self.{name}" in module.stored(owner) and name not in (
            node.attr for node in _members(module, method)
        ):
            if not code.is_test:
                yield code.report(NO_SELF, target, f"self.{name}", local=name)
