"""A key or attribute that is spelt almost like the one that the rest of the code uses."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.python._code import Code, new_code
from app.review.context import ChangedFile, ReviewContext
from app.review.source import split_words
from app.review.syntax.python import dotted
from app.review.syntax.python_tree import Module, string_of, text

NEAR_MISS = Rule(
    "python.misspelt-key",
    Priority.P2,
    0.65,
    Phrase(
        "`{name}` occurs here and nowhere else in the repository, while line {line} uses `{similar}` "
        "on the same `{owner}`.",
        "`{name}` 在仓库中仅此一处出现，而第 {line} 行对同一个 `{owner}` 使用的是 `{similar}`。",
    ),
    Phrase("Use the same name in both places.", "请统一两处的名称。"),
)
_Access = ast.Attribute | ast.Subscript


@check("python.near-misses", "python", separable=True)
def near_misses(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    suspects: list[tuple[Code, _Access, _Access]] = []

    for file in files:
        if (code := new_code(file)) and not code.is_test:
            suspects += [(code, *suspect) for suspect in _suspects(code, file)]
    names = {_key(node) for _, node, _ in suspects}
    elsewhere = context.head.read(context.head.paths_mentioning(names)).values() if names else ()
    for code, node, other in suspects:
        name = _key(node)
        if not any(source.path != code.path and name in source.text for source in elsewhere):
            yield code.report(
                NEAR_MISS, node, name=name, line=other.lineno, similar=_key(other), owner=node.value
            )


def _key(node: _Access) -> str:
    return node.attr if isinstance(node, ast.Attribute) else string_of(node.slice) or ""


def _suspects(code: Code, file: ChangedFile) -> Iterator[tuple[_Access, _Access]]:
    module = code.module
    counts = Counter(split_words(module.source.text))
    accesses: list[_Access] = [*code.each(ast.Attribute), *code.each(ast.Subscript)]
    for node in accesses:
        name = _key(node)
        if (
            counts[name] != 1
            or not file.touches(node.lineno)
            or module.is_called(node)
            or (file.old and name in file.old.text)
        ):
            continue
        # What is only read from an object may be a library's.
        if (
            isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Load)
            and dotted(node.value) != "self"
        ):
            continue
        alike = _by_stem(module)
        for other in (other for stem in _stems(name) for other in alike.get(stem, ())):
            if (
                type(other) is type(node)
                and _is_near(name, _key(other))
                and text(other.value) == text(node.value)
                and module.statement(other) not in module.block(module.statement(node))
            ):
                yield node, other
                break


@lru_cache(maxsize=2)
def _by_stem(module: Module) -> dict[tuple[str, ...], list[_Access]]:
    """Comparing each key with every other takes minutes on a long table."""
    found = defaultdict(list)
    accesses: list[_Access] = [*module.every(ast.Attribute), *module.every(ast.Subscript)]
    for node in accesses:
        for stem in _stems(_key(node)):
            found[stem].append(node)
    return found


def _stems(name: str) -> Iterator[tuple[str, ...]]:
    """The name with each of its words left out in turn. Near misses share one of these."""
    parts = name.split("_")
    for index, part in enumerate(parts):
        if part.isalpha():
            yield name[:1].lower(), *parts[:index], "", *parts[index + 1 :]


def _is_near(one: str, other: str) -> bool:
    """They differ in one word, which is cut short or misspelt: `alloc_mem` and `alloc_memory`."""
    if one == other or one[:1].lower() != other[:1].lower() or one.count("_") != other.count("_"):
        return False
    pairs = [pair for pair in zip(one.split("_"), other.split("_"), strict=True) if pair[0] != pair[1]]
    if len(pairs) != 1 or not all(word.isalpha() for word in pairs[0]):
        return False
    short, long = sorted(pairs[0], key=len)
    cut_short = "_" in one and len(short) >= 3 and long.startswith(short)
    return cut_short or (
        len(short) >= 5 and short not in long and SequenceMatcher(None, short, long).ratio() >= 0.85
    )
