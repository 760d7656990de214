"""Code that the oldest Python which the repository supports cannot run."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.python._code import Code, new_findings, old_code
from app.review.checks.python._dynamic import is_evaluated
from app.review.checks.python._project import OldestPython, oldest_python
from app.review.checks.python._tools import run_ruff
from app.review.context import ChangedFile, ReviewContext
from app.review.syntax.python import dotted
from app.review.syntax.python_tree import is_none, text
from app.review.triage import is_test

NEW_TYPING = Rule(
    "python.too-new",
    Priority.P1,
    0.8,
    Phrase(
        "`{code}` is evaluated at run time and needs Python 3.{needed}, but {path} says that 3.{minor} "
        "is supported.",
        "`{code}` 会在运行时求值，需要 Python 3.{needed}，而 {path} 声明支持 3.{minor}。",
    ),
    Phrase(
        "Use `typing`'s names, such as `Optional` and `List`; for an annotation, "
        "`from __future__ import annotations` also works.",
        "请改用 `typing` 中的 `Optional`、`List` 等；若是注解，也可加上 "
        "`from __future__ import annotations`。",
    ),
)
NEW_SYNTAX = Rule(
    "python.syntax-too-new",
    Priority.P1,
    0.85,
    Phrase(
        "{path} says that Python 3.{minor} is supported, which cannot parse this: {error}.",
        "{path} 声明支持 Python 3.{minor}，而该版本无法解析此处：{error}。",
    ),
    Phrase("Use the older syntax, or raise the minimum version.", "请改用旧版语法，或提高最低版本要求。"),
)
MAX_FINDINGS_A_FILE = 5
_TYPES = {"int", "float", "str", "bool", "bytes", "list", "dict", "set", "tuple"}
_GENERIC_IN_3_9 = {"list", "dict", "set", "frozenset", "tuple", "type"}


@check("python.portability", "python", separable=True)
def portability(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    groups = defaultdict(list)
    for file in files:
        # Tests and examples run on whatever Python their authors have.
        shipped = (
            file.new and file.path.endswith(".py") and not is_test(file.path) and "example" not in file.path
        )
        if shipped and (oldest := oldest_python(context.head, file.path)):
            groups[oldest].append(file)
    for oldest, group in groups.items():
        yield from _syntax(group, oldest)
        for file in group if oldest.minor < 10 else ():
            # A file that already needed the newer Python loses nothing.
            old = old_code(file, whole=True)
            if not old or not any(_typing(oldest, old)):
                yield from new_findings(file, partial(_typing, oldest))[:MAX_FINDINGS_A_FILE]


def _syntax(files: list[ChangedFile], oldest: OldestPython) -> Iterator[Finding]:
    errors = run_ruff([file.new for file in files if file.new], [], oldest.minor)
    first = {error.path: error for error in reversed(errors) if "syntax was added in" in error.message}
    old = [file.old for file in files if file.old and file.path in first]
    failed = {error.path for error in run_ruff(old, [], oldest.minor)}
    for file in files:
        if (error := first.get(file.path)) and not (file.old and file.old.path in failed):
            yield NEW_SYNTAX.at(
                error.path, error.line, error=error.message, path=oldest.path, minor=oldest.minor
            )


def _typing(oldest: OldestPython, code: Code) -> Iterator[Finding]:
    module = code.module
    needs: list[tuple[ast.expr, int]] = [(node, 10) for node in code.each(ast.BinOp) if _is_union(node)]
    if oldest.minor < 9:
        needs += [
            (node, 9)
            for node in code.each(ast.Subscript)
            if dotted(node.value) in _GENERIC_IN_3_9 - module.stored(module.scope(node))
        ]
    for node, needed in needs:
        guards = " ".join(map(text, module.conditions(node)))
        if is_evaluated(module, node) and not re.search("version|TYPE_CHECKING", guards):
            yield code.report(
                NEW_TYPING, node, code=node, needed=needed, path=oldest.path, minor=oldest.minor
            )


def _is_union(node: ast.BinOp) -> bool:
    sides = [side.value if isinstance(side, ast.Subscript) else side for side in (node.left, node.right)]
    if not isinstance(node.op, ast.BitOr) or any(isinstance(side, ast.Call) for side in sides):
        return False
    return any(is_none(side) or dotted(side) in _TYPES for side in sides)
