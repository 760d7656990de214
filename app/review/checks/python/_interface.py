"""What a change takes away from other files: names that are gone, and signatures that differ."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from app.review.context import ChangedFile
from app.review.syntax.python import Function, dotted, statements
from app.review.syntax.python_tree import Module, module_of, parameters


@dataclass(frozen=True)
class Resigned:
    path: str
    # Empty for a function that is not a method.
    owner: str
    old: Function
    new: Function


@dataclass
class Interface:
    # Each name with a word that its users must mention too: its module's or class's name.
    removed: set[tuple[str, str]] = field(default_factory=set)
    removed_members: dict[str, tuple[str, str]] = field(default_factory=dict)
    resigned: list[Resigned] = field(default_factory=list)


def changed_interface(files: Iterable[ChangedFile]) -> Interface:
    interface = Interface()
    for file in files:
        if not file.old or not (old := module_of(file.old)):
            continue
        module_name = _module_name(file.old.path)
        if not file.new or file.diff.renamed:
            interface.removed.add((module_name, module_name))
        if not file.new or not (new := module_of(file.new)):
            continue
        before, after = dict(_members(old)), dict(_members(new))
        for (owner, name), node in before.items():
            now = after.get((owner, name))
            if now is None and owner:
                interface.removed_members[name] = (file.path, owner)
            elif now is None:
                interface.removed.add((name, module_name))
            elif (
                isinstance(node, Function) and isinstance(now, Function) and _contract(node) != _contract(now)
            ):
                interface.resigned.append(Resigned(file.path, owner, node, now))
    return interface


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem


def _contract(function: Function) -> object:
    required = [(name, default is None) for name, default in parameters(function).items()]
    arguments = function.args
    return type(function), required, len(arguments.kwonlyargs), bool(arguments.vararg), bool(arguments.kwarg)


def _members(module: Module) -> Iterator[tuple[tuple[str, str], ast.AST]]:
    for name, node in bound_names(module, module.tree.body):
        yield ("", name), node
        if isinstance(node, ast.ClassDef):
            for member in module.find(ast.Attribute, node):
                if isinstance(member.ctx, ast.Store) and dotted(member.value) == "self":
                    yield (name, member.attr), member
            for member_name, definition in bound_names(module, node.body):
                yield (name, member_name), definition


def bound_names(module: Module, body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    for node in statements(body):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name, node
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                yield from ((alias.asname or alias.name.partition(".")[0], node) for alias in aliases)
            case ast.Assign() | ast.AnnAssign():
                yield from ((name, node) for name in sorted(module.stored(node)) if name.isidentifier())
