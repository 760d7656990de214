"""A copied statement or block in which one name was left unchanged."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import last_name
from app.review.syntax.python_tree import Module, Scope, text

HALF_EDITED = Rule(
    "python.half-edited-copy",
    Priority.P2,
    0.7,
    Phrase(
        "This repeats line {line} with `{old}` changed to `{new}` in {count} places, but `{name}` was "
        "left as it was.",
        "此处仿照第 {line} 行编写，有 {count} 处把 `{old}` 改成了 `{new}`，但 `{name}` 没有改。",
    ),
    Phrase("Check whether it should be `{expected}`.", "请确认此处是否应为 `{expected}`。"),
)
NEIGHBOURS = 3
MAX_NODES = 300
# What counterparts have in common, so that either may be asked.
_ALIKE = {"shape", "size", "device", "dtype"}
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^A-Za-z\d]")
_Leaf = tuple[str, ast.expr]


@code_check("python.copies")
def copies(code: Code) -> Iterator[Finding]:
    # Tests pair things off in every way on purpose.
    if code.is_test:
        return
    groups: list[Sequence[ast.AST]] = [*code.blocks[1:], *(node.values for node in code.each(ast.BoolOp))]
    for group in groups:
        shapes = [_shape(code.module, node) for node in group] if len(group) > 1 else []
        for index, (shape, copy) in enumerate(shapes):
            for earlier, original in reversed(shapes[max(index - NEIGHBOURS, 0) : index]):
                if shape and shape == earlier:
                    yield from _compare(code, original, copy)
                    break


def _shape(module: Module, root: ast.AST) -> tuple[list[type], list[_Leaf]]:
    nodes = module.walk(root)
    if len(nodes) > MAX_NODES or isinstance(root, Scope):
        return [], []
    found: list[_Leaf] = []
    for node in nodes:
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.Constant(str(name)):
                found.append((name, node))
    return [type(node) for node in nodes], found


def _compare(code: Code, original: list[_Leaf], copy: list[_Leaf]) -> Iterator[Finding]:
    if len(original) != len(copy):
        return
    pairs = [(old, new, node) for (old, _), (new, node) in zip(original, copy, strict=True)]
    renames = Counter(_rename(old, new) for old, new, node in pairs if old != new)
    if len(renames) != 1:
        return
    [((old_word, new_word), count)] = renames.items()
    if count < 2 or not old_word or not new_word:
        return
    pattern = re.compile(rf"(?<![A-Za-z]){re.escape(old_word)}(?![a-z\d])")
    kept = [(name, node) for old, name, node in pairs if old == name and pattern.search(name)]
    if len(kept) != 1:
        return
    name, node = kept[0]
    if last_name(code.module.parents[node]) in _ALIKE:
        return
    expected = pattern.sub(new_word.replace("\\", r"\\"), name)
    # The original uses both names, so it relates them and is no model for a copy.
    if any(old == expected for old, _, _ in pairs) or not _exists(code.module, node, expected):
        return
    yield code.report(
        HALF_EDITED,
        node,
        line=original[0][1].lineno,
        old=old_word,
        new=new_word,
        count=count,
        name=name,
        expected=expected,
    )


def _rename(old: str, new: str) -> tuple[str, str]:
    """What differs, in whole words: `q` and `k` for `q_proj` and `k_proj`."""
    one, other = _NAME_PART.findall(old), _NAME_PART.findall(new)
    for end in (0, -1):
        while one and other and one[end] == other[end]:
            del one[end], other[end]
    return "".join(one), "".join(other)


def _exists(module: Module, node: ast.expr, expected: str) -> bool:
    """Whether the name that the copy should have used is there to be used."""
    if isinstance(node, ast.Name):
        scope = module.scope(node)
        earlier = (
            other.id for other in module.find(ast.Name, scope) if other.lineno < module.statement(node).lineno
        )
        return expected in {*earlier, *(argument.arg for argument in module.find(ast.arg, scope))}
    if isinstance(node, ast.Attribute):
        return any(
            other.attr == expected and text(other.value) == text(node.value)
            for other in module.every(ast.Attribute)
        )
    return False
