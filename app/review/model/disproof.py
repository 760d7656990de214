"""Claims that need no second opinion, because the repository shows them to be false."""

import ast
import builtins
import re

from app.review.context import ReviewContext
from app.review.model.outline import outline
from app.review.model.shapes import Claim
from app.review.source import Source
from app.review.syntax import python

_SUBJECT = re.compile(r"`([^`\s(]+)")
_UNDEFINED = re.compile(
    r"`\w+` (is|was) (not|never) (defined|imported|declared)|`\w+` ?(未|没有)被?(定义|导入|声明)"
)


def is_disproved(claim: Claim, source: Source, line: int, context: ReviewContext) -> bool:
    undefined = _UNDEFINED.search(claim.problem)
    subject = _SUBJECT.search(undefined[0] if undefined else claim.problem)
    if claim.kind == "syntax":
        return source.language == "python" and python.parse(source) is not None
    if claim.kind == "missing" and subject and "." in subject[1]:
        return any(f"/{path}".endswith(f"/{subject[1]}") for path in context.head.tree if "/" in subject[1])
    if (claim.kind == "undefined" or undefined) and subject:
        if source.language == "python":
            return _is_bound(subject[1], source, line)
        return any(s.name == subject[1] and s.line < line for s in outline(source, context.cache))
    return False


def _is_bound(name: str, source: Source, line: int) -> bool:
    """Only where that is certain: a name set under a condition may well be undefined."""
    tree = python.parse(source)
    if not tree:
        return False
    around = [
        n
        for n in ast.walk(tree)
        if isinstance(n, python.Function) and n.lineno <= line <= (n.end_lineno or 0)
    ]
    if any(name == arg.arg for node in around for arg in ast.walk(node.args) if isinstance(arg, ast.arg)):
        return True
    if any(name in _bound_by(node) for function in around for node in python.statements(function.body)):
        return False  # a local variable, which hides the module's
    earlier = (node for node in tree.body if around or node.lineno < line)
    return hasattr(builtins, name) or any(name in _bound_by(node) for node in earlier)


def _bound_by(node: ast.stmt) -> set[str]:
    match node:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {(alias.asname or alias.name).partition(".")[0] for alias in names}
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=targets):
            return {python.dotted(target) for target in targets}
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target, value=ast.expr()):
            return {python.dotted(target)}
    return set()
