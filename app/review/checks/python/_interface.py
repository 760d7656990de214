"""What a change takes away from other files: names that are gone, and signatures that differ."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from app.review.checks.python._project import imported_names
from app.review.context import ChangedFile
from app.review.source import Source, words_of
from app.review.syntax.python import Function, decorators, skeleton, statements
from app.review.syntax.python_tree import parameters

_EDITED = "edited"
_Members = dict[tuple[str, str], ast.stmt]
_SET_ON_SELF = re.compile(r"self\.(\w+)(?= *(?::[^=\n]+)?=(?!=)|,[\w., *]*[)\]]? = )")


@dataclass(frozen=True)
class Resigned:
    path: str
    # Empty for a function that is not a method.
    owner: str
    old: Function
    new: Function

    @property
    def called_as(self) -> str:
        return self.owner if self.new.name == "__init__" else self.new.name

    @property
    def breaks_calls(self) -> bool:
        """False if all that it gains is optional, and comes after what it had."""
        before, after = parameters(self.old), parameters(self.new)
        old, new = self.old.args, self.new.args
        positional = list(before)[: len(before) - len(old.kwonlyargs)]
        return (
            type(self.old) is not type(self.new)
            or positional != [each.arg for each in new.posonlyargs + new.args][: len(positional)]
            or not before.keys() <= after.keys()
            or any(value is None and before.get(name, True) is not None for name, value in after.items())
            or len(new.posonlyargs) > len(old.posonlyargs)
            or bool(old.vararg and (not new.vararg or len(new.args) > len(old.args)))
            or bool(old.kwarg and not new.kwarg)
        )


@dataclass
class Interface:
    removed_modules: set[str] = field(default_factory=set)
    removed_definitions: set[str] = field(default_factory=set)
    # Each with the last part of its module's name.
    removed_imports: set[tuple[str, str]] = field(default_factory=set)
    # Each with its file and class.
    removed_members: dict[str, tuple[str, str]] = field(default_factory=dict)
    resigned: list[Resigned] = field(default_factory=list)
    # For each file, its own names that came, went or were redefined. None if that may be any of them.
    altered: dict[str, set[str] | None] = field(default_factory=dict)

    def search_words(self) -> set[str]:
        """An import's own name, such as `os`, would match most of the repository."""
        words = {name for name, _ in self._pairs} | self.removed_modules
        words |= {change.new.name for change in self.resigned if change.owner} - {"__init__"}
        for name, module in self.removed_imports:
            words |= {f"{module}.{name}", f"{module} import"}
        return words

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        """Words that a file must mention both of, to be affected."""
        breaking = (change for change in self.resigned if change.breaks_calls)
        return (
            {(name, owner) for name, (_, owner) in self.removed_members.items()}
            | {(change.called_as, change.owner or change.called_as) for change in breaking}
            | {(name, name) for name in self.removed_definitions}
        )

    def names_used_by(self, source: Source) -> set[str]:
        """Those that the change may have taken from under it."""
        text, words = source.text, words_of(source.text)
        names = {name for name, other in self._pairs if name in words and other in text}
        modules = self.removed_modules & words
        imports = [(name, module) for name, module in self.removed_imports if {name, module} <= words]
        if modules or imports:
            imported = " ".join(imported_names(text)) + " "
            names |= modules.intersection(re.split("[ .]", imported))
            names |= {
                name
                for name, module in imports
                if f"{module}.{name}" in text
                or f"{module}.{name} " in imported
                or f"{module} import *" in text
            }
        return names


def changed_interface(files: Iterable[ChangedFile]) -> Interface:
    interface = Interface()
    for file in files:
        if not file.old or not (old := skeleton(file.old)):
            continue
        module_name = _module_name(file.old.path)
        if (not file.new or file.diff.renamed) and module_name.isidentifier():
            interface.removed_modules.add(module_name)
        if not file.new or not (new := skeleton(file.new)):
            continue
        before, after = dict(_members(file.old, old.body)), dict(_members(file.new, new.body))
        interface.altered[file.path] = _altered(file, before, after)
        for (owner, name), node in before.items():
            now = after.get((owner, name))
            if now is None and owner:
                interface.removed_members[name] = (file.path, owner)
            elif now is None and isinstance(node, ast.Import | ast.ImportFrom):
                interface.removed_imports.add((name, module_name))
            elif now is None:
                interface.removed_definitions.add(name)
            elif (
                isinstance(node, Function) and isinstance(now, Function) and _contract(node) != _contract(now)
            ):
                interface.resigned.append(Resigned(file.path, owner, node, now))
    return interface


def _altered(file: ChangedFile, before: _Members, after: _Members) -> set[str] | None:
    names = set(_SET_ON_SELF.findall("\n".join(file.added_text + file.removed_text)))
    for owner, name in before.keys() | after.keys():
        old, new = before.get((owner, name)), after.get((owner, name))
        origin = old and _origin(name, old, file.diff.removed_lines)
        if new and origin != _EDITED and origin == _origin(name, new, file.diff.added_lines):
            continue
        # New bases change what a class inherits.
        if name == "*" or (isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef)):
            return None
        # A dataclass is called with its fields.
        is_constructor = name == "__init__" or isinstance(old or new, ast.AnnAssign)
        names |= {owner if name == "__init__" else name, *([owner] if owner and is_constructor else ())}
    return None if file.diff.renamed else names  # a move changes what its imports mean


def _origin(name: str, node: ast.stmt, edited: frozenset[int]) -> object:
    """Equal on both sides, and not _EDITED, if the name still means the same."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        renamed = [alias.name for alias in node.names if alias.asname == name]
        return getattr(node, "level", 0), getattr(node, "module", ""), renamed
    if isinstance(node, ast.ClassDef):
        return [ast.dump(part) for part in (*node.bases, *node.keywords, *node.decorator_list)]
    if isinstance(node, Function):
        first = min(part.lineno for part in (node, *node.decorator_list))
        parts = (node, node.returns, *node.args.defaults, *ast.iter_child_nodes(node.args))
        last = max(getattr(part, "lineno", 0) for part in parts)
        return (_contract(node), decorators(node)) if edited.isdisjoint(range(first, last + 1)) else _EDITED
    return edited.isdisjoint(range(node.lineno, (node.end_lineno or 0) + 1)) or _EDITED


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem


def _contract(function: Function) -> object:
    required = [(name, default is None) for name, default in parameters(function).items()]
    arguments = function.args
    return type(function), required, len(arguments.kwonlyargs), bool(arguments.vararg), bool(arguments.kwarg)


def _members(
    source: Source, body: list[ast.stmt], owner: str = ""
) -> Iterator[tuple[tuple[str, str], ast.stmt]]:
    for name, node in bound_names(body):
        yield (owner, name), node
        if isinstance(node, ast.ClassDef):
            code = "\n".join(source.lines[node.lineno : node.end_lineno])
            yield from (((name, member), node) for member in _SET_ON_SELF.findall(code))
            yield from _members(source, node.body, name)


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
