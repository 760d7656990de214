"""A second definition of a name that already has one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import edited_definitions, introduced
from app.review.checks.cpp._search import SOURCE_SUFFIXES, files_using, is_compiled_alone
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_expressions import is_macro, words
from app.review.syntax.cpp_text import bare_code
from app.review.syntax.cpp_tree import squeeze
from app.review.triage import is_test

SAME_FILE = Rule(
    "cpp.duplicate-definition",
    Priority.P1,
    0.9,
    Phrase(
        "`{name}` is already defined at line {line} of this file.", "`{name}` 已在本文件第 {line} 行定义过。"
    ),
    Phrase("Remove one of the definitions, or rename it.", "请删除其中一个定义，或将其改名。"),
)
ELSEWHERE = Rule(
    "cpp.conflicting-definition",
    Priority.P2,
    0.7,
    Phrase(
        "`{name}` is also defined, differently, in `{other}`. Linked together, the two break the "
        "one-definition rule: the link fails, or one silently replaces the other.",
        "`{name}` 在 `{other}` 中另有一份不同的定义。两者链接到一起会违反单一定义规则：要么链接失败，"
        "要么其中一份被静默替换。",
    ),
    Phrase("Rename it, or put it in an unnamed namespace.", "请将其改名，或放入匿名命名空间。"),
)
FLAG = Rule(
    "cpp.duplicate-flag",
    Priority.P1,
    0.8,
    Phrase(
        "`{name}` has the value `{value}`, the same bit as `{other}` at line {line}, so the two cannot "
        "be told apart.",
        "`{name}` 的值 `{value}` 与第 {line} 行的 `{other}` 是同一个比特位，二者无法区分。",
    ),
    Phrase("Give it a free bit.", "请为它分配一个未被占用的比特位。"),
)

_FLAG = re.compile(r"#[ \t]*define[ \t]+(\w+)[ \t]+\(?(1[uUlL]* ?<< ?(\d+))\)?[ \t]*$")
_NOT_LINKED = re.compile(
    r"(?:^|/)(?:examples?|samples?|experimental|benchmarks?|stubs?|docs?|third_party|deps)/|stub|mock"
)


@check("cpp.duplicates", "cpp")
def duplicates(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    exported: list[tuple[Source, Definition]] = []

    for file in files:
        if file.new:
            yield from introduced(_within(file.new), _within(file.old))
            if _is_linked(file.path):
                added = edited_definitions(file)
                exported += [(file.new, each) for each in added if _is_exported(each)]
    olds = (parse(file.old).definitions for file in files if file.old and exported)
    known = {(each.namespace, each.name) for definitions in olds for each in definitions}
    yield from _across(
        context.head,
        [(source, each) for source, each in exported if (each.namespace, each.name) not in known],
    )


def _identity(definition: Definition) -> tuple[object, ...]:
    """Equal for two definitions that the compiler takes for the same thing."""
    declarator = definition.declarator
    after_name = squeeze(declarator.text()).partition("(")[2] if declarator else ""
    return definition.namespace, definition.name, definition.kind, after_name


def _is_plain_definition(definition: Definition) -> bool:
    raw = definition.raw
    is_complete = (
        definition.has_body
        or definition.kind == "class"
        or (definition.kind == "variable" and "=" in raw.text())
    )
    head = raw.text().partition(
        "(" if definition.declarator else "=" if definition.kind == "variable" else "{"
    )[0]
    is_macro_call = definition.declarator is not None and is_macro(definition.short_name)
    return (
        is_complete
        and not is_macro_call
        and "<" not in head.rpartition(" ")[2]
        and not any(each.kind() in ("template_declaration", "ERROR") for each in raw.ancestors())
    )


def _within(source: Source | None) -> Iterator[Finding]:
    if not source:
        return
    first: dict[tuple[object, ...], Definition] = {}
    yield from _shared_bits(source)
    definitions = [
        each for each in parse(source).definitions if each.has_body or each.kind in ("class", "variable")
    ]
    counts = Counter(each.name for each in definitions)
    for each in definitions:
        earlier = first.setdefault(_identity(each), each) if counts[each.name] > 1 else each
        if earlier is not each and _is_plain_definition(each) and _is_plain_definition(earlier):
            one, other = (definition.raw.parent() for definition in (earlier, each))
            if one and other and one.range().start.index == other.range().start.index:
                yield SAME_FILE.at(source.path, each.line, name=each.name, line=earlier.line)


def _shared_bits(source: Source) -> Iterator[Finding]:
    """In a run of flags that share a prefix. A run that starts again from its first bit is another set."""
    run: dict[str, tuple[str, int]] = {}
    for number, line in enumerate(bare_code(source.text).split("\n") if "<<" in source.text else (), 1):
        if found := _FLAG.match(line):
            name, bit = found[1], found[3]
            if bit in run and (bit == next(iter(run)) or words(name)[:2] != words(run[bit][0])[:2]):
                run = {}
            elif bit in run and run[bit][0] != name:
                yield FLAG.at(
                    source.path, number, name=name, value=found[2], other=run[bit][0], line=run[bit][1]
                )
            run[bit] = name, number
        elif line.strip() and not line.startswith("#define"):
            run = {}


def _is_linked(path: str) -> bool:
    return is_compiled_alone(path) and not is_test(path) and not _NOT_LINKED.search(path)


def _are_linked(one: str, other: str) -> bool:
    """Files of one name are alternatives, and differently named folders usually build different libraries."""
    first, second = PurePosixPath(one), PurePosixPath(other)
    return _is_linked(other) and first.name != second.name and first.parent.name == second.parent.name


def _is_exported(definition: Definition) -> bool:
    # Outside any namespace, two files with the same function are mostly alternatives or separate programs.
    return (
        bool(definition.namespace)
        and definition.kind in ("class", "function")
        and not definition.is_internal
        and _is_plain_definition(definition)
    )


def _across(head: Snapshot, exported: list[tuple[Source, Definition]]) -> Iterator[Finding]:
    folders = {source.path.partition("/")[0] + "/" if "/" in source.path else "" for source, _ in exported}
    users = files_using(
        head,
        (each.short_name for _, each in exported),
        [f"{folder}*{suffix}" for folder in folders for suffix in SOURCE_SUFFIXES],
    )
    reported = set()
    for source, mine in exported:
        for other in users.get(mine.short_name, ()):
            if source.path in reported or not _are_linked(source.path, other.path):
                continue
            for theirs in parse(other).definitions:
                if (
                    theirs.name == mine.name
                    and _identity(theirs) == _identity(mine)
                    and _is_exported(theirs)
                    and squeeze(theirs.raw.text()) != squeeze(mine.raw.text())
                ):
                    reported |= {source.path, other.path}
                    yield ELSEWHERE.at(
                        source.path, mine.line, name="::".join([*mine.namespace, mine.name]), other=other.path
                    )
                    break
