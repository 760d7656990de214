"""What a change takes away from other files: names that are gone, and signatures that differ."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from app.review.checks.python._project import imported_names
from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.python import Function, parse, statements
from app.review.syntax.python_tree import (
    parameters,
)

_SET_ON_SELF = re.compile(r"self\.(\w+) *(?::[^=\n]+)?=(?!=)")


@dataclass(frozen=True)
class Resigned:
    path: str
    # Empty for a function that is not a method.
    owner: str
    old: Function
    new: Function


@dataclass
class Interface:
    removed_modules: set[str] = field(default_factory=set)
    # Each with the last part of its module's name.
    removed_definitions: set[tuple[str, str]] = field(default_factory=set)
    removed_imports: set[tuple[str, str]] = field(default_factory=set)
    # Each with its file and class.
    removed_members: dict[str, tuple[str, str]] = field(default_factory=dict)
    resigned: list[Resigned] = field(default_factory=list)

    def names(self) -> set[str]:
        return self.search_words() | {name for name, _ in self.removed_imports}

    def search_words(self) -> set[str]:
        """An import's own name, such as `os`, would match most of the repository."""
        words = {name for name, _ in self._pairs} | {module for _, module in self.removed_imports}
        return {word for word in words | self.removed_modules if word.isidentifier()}

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        """Words that a file must mention both of, to be affected."""
        pairs = {(name, owner) for name, (_, owner) in self.removed_members.items()}
        for change in self.resigned:
            name = change.owner if change.new.name == "__init__" else change.new.name
            pairs.add((name, change.owner or name))
        return pairs | {(name, name) for name, _ in self.removed_definitions}

    def is_used_by(self, source: Source) -> bool:
        text = source.text
        if any(name in text and other in text for name, other in self._pairs):
            return True
        imported = set(imported_names(text))
        if not self.removed_modules.isdisjoint(part for name in imported for part in name.split(".")):
            return True
        return any(
            f"{module}.{name}" in text
            or f"{module}.{name} " in " ".join(imported) + " "
            or (f"{module} import *" in text and name in text)
            for name, module in self.removed_imports
        )


def changed_interface(files: Iterable[ChangedFile]) -> Interface:
    interface = Interface()
    for file in files:
        if not file.old or not (old := parse(file.old)):
            continue
        module_name = _module_name(file.old.path)
        if not file.new or file.diff.renamed:
            interface.removed_modules.add(module_name)
        if not file.new or not (new := parse(file.new)):
            continue
        before, after = dict(_members(file.old, old)), dict(_members(file.new, new))
        for (owner, name), node in before.items():
            now = after.get((owner, name))
            if now is None and owner:
                interface.removed_members[name] = (file.path, owner)
            elif now is None and isinstance(node, ast.Import | ast.ImportFrom):
                interface.removed_imports.add((name, module_name))
            elif now is None:
                interface.removed_definitions.add((name, module_name))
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


def _members(source: Source, tree: ast.Module) -> Iterator[tuple[tuple[str, str], ast.AST]]:
    for name, node in bound_names(tree.body):
        yield ("", name), node
        if isinstance(node, ast.ClassDef):
            body = "\n".join(source.lines[node.lineno : node.end_lineno])
            yield from (((name, member), node) for member in _SET_ON_SELF.findall(body))
            yield from (((name, member), definition) for member, definition in bound_names(node.body))


def bound_names(body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    for node in statements(body):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name, node
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                yield from ((alias.asname or alias.name.partition(".")[0], node) for alias in aliases)
            case ast.Assign([*_, target]) | ast.AnnAssign(target):
                parts = getattr(target, "elts", [target])
                yield from ((part.id, node) for part in parts if isinstance(part, ast.Name))
