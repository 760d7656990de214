"""A local collection or counter that is read, though nothing ever adds to it."""

import ast
from collections import Counter
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import LOG_METHODS
from app.review.syntax.python import last_name
from app.review.syntax.python_tree import Module, parameters

NEVER_FILLED = Rule(
    "python.never-filled",
    Priority.P2,
    0.75,
    Phrase(
        "`{name}` starts as `{initial}` and nothing ever adds to it, so line {line} always sees it empty.",
        "`{name}` 初始为 `{initial}`，之后从未写入，第 {line} 行读到的始终是空值。",
    ),
    Phrase("Fill it, or read the variable that is filled.", "请向其写入内容，或改读真正被写入的变量。"),
)
_READERS = {
    "len",
    "sum",
    "sorted",
    "any",
    "all",
    "max",
    "min",
    "enumerate",
    "zip",
    "join",
    "list",
    "tuple",
    "set",
    "cat",
    "stack",
    "mean",
    "print",
    "format",
}


@code_check("python.never-filled")
def never_filled(code: Code) -> Iterator[Finding]:
    module = code.module
    for function in code.functions:
        flow = code.flow(function)
        counts = Counter(name for name, _ in set(flow.bindings))
        for name, target in flow.bindings:
            statement = module.parents[target]
            if not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
                continue
            if (
                counts[name] > 1
                or name in flow.shared
                or name in parameters(function)
                or len(getattr(statement, "targets", ())) > 1
            ):
                continue
            reads = flow.readers.get(target)
            if reads and _is_empty(statement.value) and all(_only_looks(module, read) for read in reads):
                yield code.report(
                    NEVER_FILLED, statement, name=name, initial=statement.value, line=reads[0].lineno
                )


def _is_empty(value: ast.expr) -> bool:
    match value:
        case ast.List([]) | ast.Dict([]) | ast.Call(ast.Name("list" | "dict" | "set"), [], []):
            return True
    return False


def _only_looks(module: Module, node: ast.AST) -> bool:
    """False wherever the collection could be changed, or be handed to code that might change it."""
    parent = module.parents[node]
    match parent:
        case ast.Attribute(_, member):
            return member in ("get", "items", "keys", "values", "index", "count")
        case ast.Subscript(value, _, context):
            return value is node and isinstance(context, ast.Load)
        case ast.Call():
            return last_name(parent) in _READERS | LOG_METHODS
        case ast.Dict() | ast.Tuple():
            outer = module.parents[parent]
            return isinstance(outer, ast.Call) and last_name(outer) in LOG_METHODS
    return isinstance(
        parent, ast.For | ast.comprehension | ast.If | ast.While | ast.UnaryOp | ast.FormattedValue
    ) or (isinstance(parent, ast.Compare) and isinstance(parent.ops[0], ast.In | ast.NotIn))
