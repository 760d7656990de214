"""Matching a call with the function that it reaches."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from inspect import Parameter, Signature

from app.review.syntax.python import Function, decorators, dotted, statements
from app.review.syntax.python_tree import Module, parameters

# Any other decorator may change what the function takes or returns.
_TRANSPARENT = {"staticmethod", "classmethod", "abstractmethod", "override", "no_grad", "inference_mode"}


@dataclass(frozen=True)
class Callee:
    function: Function
    # Whether the first parameter is filled in by the object that the call is made on.
    bound: bool

    @property
    def positional(self) -> list[str]:
        arguments = self.function.args
        return [argument.arg for argument in arguments.posonlyargs + arguments.args][self.bound :]

    def omitted(self, call: ast.Call) -> set[str]:
        if is_starred(call):
            return set()
        given = {*self.positional[: len(call.args)], *(keyword.arg for keyword in call.keywords)}
        return set(list(parameters(self.function))[self.bound :]) - given

    def misfit(self, call: ast.Call) -> str | None:
        """Why the call cannot work, in Python's own words."""
        if is_starred(call):
            return None
        arguments, defaults = self.function.args, parameters(self.function)
        groups = (
            (arguments.posonlyargs, Parameter.POSITIONAL_ONLY),
            (arguments.args, Parameter.POSITIONAL_OR_KEYWORD),
            ([arguments.vararg], Parameter.VAR_POSITIONAL),
            (arguments.kwonlyargs, Parameter.KEYWORD_ONLY),
            ([arguments.kwarg], Parameter.VAR_KEYWORD),
        )
        accepted = [
            Parameter(argument.arg, kind, default=defaults.get(argument.arg) or Parameter.empty)
            for group, kind in groups
            for argument in group
            if argument
        ]
        keywords = {keyword.arg or "": None for keyword in call.keywords}
        try:
            Signature(accepted).bind(*[None] * (len(call.args) + self.bound), **keywords)
        except TypeError as error:
            return str(error).replace("'", "`")
        return None


def is_starred(call: ast.Call) -> bool:
    return any(isinstance(argument, ast.Starred) for argument in call.args) or any(
        keyword.arg is None for keyword in call.keywords
    )


def is_plain(function: Function) -> bool:
    return decorators(function) <= _TRANSPARENT


def as_method(function: Function) -> Callee:
    return Callee(function, bound="staticmethod" not in decorators(function))


@lru_cache(maxsize=128)
def definitions(owner: ast.Module | ast.ClassDef | Function) -> dict[str, Function | ast.ClassDef | None]:
    """What a module or class defines. None stands for a name with several definitions."""
    found: dict[str, Function | ast.ClassDef | None] = {}
    for node in statements(owner.body):
        if isinstance(node, Function | ast.ClassDef):
            found[node.name] = None if node.name in found else node
    return found


def local_callee(module: Module, call: ast.Call) -> Callee | None:
    """For a function, class or method of `self` that the same file defines."""
    owner = module.enclosing(call, ast.ClassDef)
    match call.func:
        case ast.Name(name):
            return None if _is_local(module, call, name) else defined_callee(module.tree, name)
        case ast.Attribute(ast.Name("self" | "cls"), name) if owner:
            return _method(lineage(module, owner), name)
        case ast.Attribute(ast.Call(ast.Name("super")), name) if owner:
            return _method(lineage(module, owner)[1:], name)
    return None


def _is_local(module: Module, node: ast.AST, name: str) -> bool:
    """Whether a parameter or inner function hides the module's function of that name."""
    if name not in definitions(module.tree):
        return False
    scopes = (outer for outer in module.ancestors(node) if isinstance(outer, Function))
    return any(name in parameters(scope) or name in definitions(scope) for scope in scopes)


def defined_callee(tree: ast.Module, name: str) -> Callee | None:
    found = definitions(tree).get(name)
    if isinstance(found, ast.ClassDef):
        return _method([found], "__init__")
    return Callee(found, bound=False) if found and is_plain(found) else None


def lineage(module: Module, owner: ast.ClassDef) -> list[ast.ClassDef]:
    """The class and its first bases, as far as the same file defines them."""
    line = [owner]
    while line[-1].bases:
        base = definitions(module.tree).get(dotted(line[-1].bases[0]))
        if not isinstance(base, ast.ClassDef) or base in line:
            break
        line.append(base)
    return line


def _method(classes: list[ast.ClassDef], name: str) -> Callee | None:
    found = next((definitions(owner)[name] for owner in classes if name in definitions(owner)), None)
    return as_method(found) if isinstance(found, Function) and is_plain(found) else None
