"""Slips in how a class sets itself up and calls itself."""

import ast
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import definitions, lineage
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._interface import bound_names
from app.review.syntax.python import Function, decorators, dotted, last_name
from app.review.syntax.python_tree import Comprehension, Jump, Module, text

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


_PLAIN_BASES = {"object", "ABC", "Module"}
_NOT_CALLABLE = (ast.Constant, ast.List, ast.Dict, ast.Compare)


@code_check("python.classes")
def classes(code: Code) -> Iterator[Finding]:
    module = code.module
    for method in code.functions:
        if not isinstance(owner := module.parents[method], ast.ClassDef):
            continue
        members = [
            node
            for node in module.find(ast.Attribute, method)
            if isinstance(node.value, ast.Name) and node.value.id == "self" and module.scope(node) is method
        ]
        if method.name == "__init__":
            yield from _too_early(code, owner, method, members)
        for member in members:
            if member.attr == method.name and _always_recurses(module, method, member):
                yield code.report(RECURSION, member, name=method.name)
            match module.parents[member], definitions(owner).get(member.attr):
                case ast.Assign([target], value), ast.FunctionDef(decorator_list=[]) as hidden:
                    if target is member and isinstance(value, _NOT_CALLABLE):
                        yield code.report(HIDDEN, member, name=member.attr, line=hidden.lineno)


def _too_early(
    code: Code, owner: ast.ClassDef, method: Function, members: list[ast.Attribute]
) -> Iterator[Finding]:
    module = code.module
    family = lineage(module, owner)
    provided = {"training", *(name for each in family for name, _ in bound_names(each.body))}
    foreign = {last_name(base) for each in family for base in each.bases} - {each.name for each in family}
    if foreign - _PLAIN_BASES or provided & {"__getattr__", "__new__"}:
        return
    # Once other code has had the object, it may have set anything.
    handovers = [call.lineno for call in module.find(ast.Call, method) if _hands_over(call, len(family) > 1)]
    first_set = {
        member.attr: member.lineno for member in reversed(members) if isinstance(member.ctx, ast.Store)
    }
    for member in members:
        line = first_set.get(member.attr, 0)
        if member.lineno < min([line, *handovers]) and member.attr not in provided:
            guarded = member.attr in " ".join(map(text, module.conditions(member))) or module.in_try(member)
            if not guarded and not module.enclosing(member, ast.For):
                yield code.report(TOO_EARLY, member, name=member.attr, line=line)


def _hands_over(call: ast.Call, has_own_base: bool) -> bool:
    if last_name(call) == "__init__":
        return has_own_base
    return dotted(call.func).rpartition(".")[0] in ("self", "self.__dict__") or "self" in map(
        dotted, call.args
    )


def _always_recurses(module: Module, method: Function, member: ast.Attribute) -> bool:
    statement, kinds = module.statement(member), decorators(method)
    if statement not in method.body or any(module.conditions(member)):
        return False
    exits = (
        node for node in module.walk(method) if isinstance(node, Jump) and node.lineno < statement.lineno
    )
    if any(exits) or any(isinstance(outer, Comprehension) for outer in module.ancestors(member)):
        return False
    if kinds:
        return ("property" if isinstance(member.ctx, ast.Load) else "setter") in kinds
    return (
        module.is_called(member)
        and isinstance(method, ast.FunctionDef)
        and dotted(member) not in module.stored(method)
    )
