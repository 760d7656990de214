"""Parsing Python, and the definitions in a file."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache

from app.review.source import Source
from app.review.syntax.python_outline import hollowed, outline_of
from app.review.syntax.symbols import Kind, Symbol

Function = ast.FunctionDef | ast.AsyncFunctionDef


@lru_cache(maxsize=128)
def parse(source: Source) -> ast.Module | None:
    """None if the file is broken, or uses syntax that is newer than the running Python."""
    return _parse(source.text) if has_plain_lines(source) else None


def has_plain_lines(source: Source) -> bool:
    """Python ends a line at a lone carriage return too, and its line numbers are then not git's."""
    return source.text.count("\r") == source.text.count("\r\n")


@lru_cache(maxsize=128)
def skeleton(source: Source) -> ast.Module | None:
    """The tree without its functions' bodies, which are most of a file."""
    return _parse(hollowed(source, outline_of(source)).text) or parse(source)


def _parse(text: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def symbols(source: Source) -> list[Symbol]:
    tree = skeleton(source)
    return list(_definitions(tree.body, "")) if tree else []


def statements(body: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    """Those of one scope, in order: inside `if`, `try` and loops, but not inside a function or class."""
    for node in body:
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, Function | ast.ClassDef):
            for field in ("body", "handlers", "cases", "orelse", "finalbody"):
                yield from statements(getattr(node, field, ()))


def dotted(node: ast.AST | None) -> str:
    """`a.b.c` for a chain of names. Any other start leaves its place empty: `f().b` gives `.b`."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c(x)`."""
    return dotted(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2]


def decorators(node: Function | ast.ClassDef) -> set[str]:
    return {last_name(decorator) for decorator in node.decorator_list}


def signature(function: Function) -> str:
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    return f"({ast.unparse(function.args)}){returns}"


def _definitions(body: list[ast.stmt], owner: str) -> Iterator[Symbol]:
    for node in statements(body):
        end = node.end_lineno or node.lineno
        if isinstance(node, Function | ast.ClassDef):
            start = min(part.lineno for part in (node, *node.decorator_list))
            if isinstance(node, ast.ClassDef):
                yield Symbol(owner + node.name, "class", start, end)
                yield from _definitions(node.body, f"{owner}{node.name}.")
            else:
                yield Symbol(owner + node.name, _kind(node, owner), start, end, signature(node))
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not owner and node.col_offset == 0:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    yield Symbol(target.id, "variable", node.lineno, end)


def _kind(function: Function, owner: str) -> Kind:
    if function.name.startswith("test_") and "fixture" not in decorators(function):
        return "test"
    if decorators(function) & {"property", "cached_property", "setter", "deleter"}:
        return "property"
    return "method" if owner else "function"
