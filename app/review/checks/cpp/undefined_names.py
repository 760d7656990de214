"""A name on a new line that nothing declares."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import partial

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import edited_definitions, functions_of
from app.review.checks.cpp._search import (
    files_using,
    is_compiled_alone,
    names_in,
    names_on,
    outside_functions,
)
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp import parse
from app.review.syntax.cpp_expressions import arguments, callee, is_macro, words
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import Declarations, headers_of
from app.review.syntax.cpp_tree import Node

VARIABLE = Rule(
    "cpp.undeclared-variable",
    Priority.P1,
    0.8,
    Phrase(
        "`{name}` is not declared in this scope. The only `{name}` is the local at line {line}, which is "
        "not visible here.",
        "`{name}` 在当前作用域中没有声明；唯一的 `{name}` 是第 {line} 行的局部变量，在此处不可见。",
    ),
    Phrase(
        "Declare it, or use the name that this function has for it.", "请声明它，或改用本函数中对应的名字。"
    ),
)
BORROWED = Rule(
    "cpp.undeclared-name",
    Priority.P1,
    0.75,
    Phrase(
        "`{function}` declares no `{name}`. That name belongs to another function of this file.",
        "`{function}` 中没有声明 `{name}`，这个名字属于本文件中的另一个函数。",
    ),
    Phrase(
        "Declare it, or use the name that this function has for it.", "请声明它，或改用本函数中对应的名字。"
    ),
)
LOST = Rule(
    "cpp.removed-variable",
    Priority.P1,
    0.85,
    Phrase(
        "This change removes or renames the declaration of `{name}`, but it is still used here.",
        "本次变更删除或重命名了 `{name}` 的声明，但此处仍在使用它。",
    ),
    Phrase("Update this use, or keep the declaration.", "请同步修改此处，或保留该声明。"),
)
UNKNOWN = Rule(
    "cpp.undefined-name",
    Priority.P1,
    0.7,
    Phrase(
        "`{name}` is defined nowhere in the repository, and nothing used it before. `{similar}` does exist.",
        "`{name}` 在仓库中没有任何定义，此前也从未被使用；而 `{similar}` 是存在的。",
    ),
    Phrase("Check the spelling, or add the definition.", "请检查拼写，或补上定义。"),
)

_MIN_LENGTH = 6
_SIMILARITY = 0.88
_ONLY_READS = re.compile(r"CHECK|LOG|ASSERT|EXPECT")


@check("cpp.undefined-names", "cpp")
def undefined_names(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    seen = headers_of(context.head).seen_from(file.new for file in files if file.new)
    suspects: dict[str, Finding] = {}
    for file in files:
        if file.new:
            key = (
                "cpp.undefined-names",
                file.diff.old,
                file.diff.new,
                [source.blob for source in seen[file.path]],
            )
            suspects |= context.cache.get(key, partial(_suspects, file, seen[file.path]))
    # The headers that we followed are not all there are, so the repository has the last word.
    changed = {file.path for file in files}
    for name, sources in files_using(context.head, suspects).items():
        finding = suspects[name]
        others = [source for source in sources if source.path != finding.path]
        if finding.rule == UNKNOWN.id:
            is_known = any(
                source.path not in changed or _outside_functions(source, name) for source in others
            )
        else:
            is_known = any(
                not is_compiled_alone(source.path) and _outside_functions(source, name) for source in others
            )
        yield from () if is_known else [finding]


def _suspects(file: ChangedFile, sources: list[Source]) -> dict[str, Finding]:
    found = {}
    removed = names_on(file.old, file.diff.removed_lines) if file.old else set()
    for function in functions_of(sources, edited_definitions(file)):
        for name, node in (
            _unbound(function).items() if function.parsed and function.definition.has_body else ()
        ):
            was_there = file.old is not None and name in names_in(file.old)
            is_lost = name in removed and _is_variable(node) and _was_local(file, function, name)
            local = next((each for each in function.variables if each.name == name), None)
            if is_lost:
                found[name] = LOST.at(file.path, node.line, name=name)
            elif local and _is_variable(node) and file.touches(node.line):
                found[name] = VARIABLE.at(file.path, node.line, name=name, line=local.node.line)
            elif _is_variable(node) and file.touches(node.line) and _is_borrowed(function, name):
                found[name] = BORROWED.at(file.path, node.line, name=name, function=function.definition.name)
            elif not was_there and (similar := _similar(function, node)):
                found[name] = UNKNOWN.at(file.path, node.line, name=name, similar=similar)
    return {
        name: finding
        for name, finding in found.items()
        if not any(_outside_functions(each, name) for each in sources)
    }


def _is_variable(node: Node) -> bool:
    return node.kind == "identifier" and node.user.kind not in (
        "call_expression",
        "qualified_identifier",
        "template_function",
    )


def _unbound(function: Function) -> dict[str, Node]:
    """The first use of each name that is neither a local nor possibly declared by a macro."""
    nodes = [node for node in function.body.find("identifier") if node.code and not function.variable(node)]
    declared = {node.code for node in nodes if _is_declared_here(node)}
    for call in function.calls:
        if is_macro(callee(call)) and not _ONLY_READS.search(callee(call)):
            declared |= {each.code for each in arguments(call)}
    return {node.code: node for node in reversed(nodes) if node.code not in declared}


def _is_declared_here(node: Node) -> bool:
    user = node.user
    if user.kind in ("structured_binding_declarator", "lambda_capture_initializer", "preproc_params"):
        return True
    return user.children[0] is node and (
        user.kind.endswith(("declarator", "enumerator")) or user.kind.startswith("preproc")
    )


def _was_local(file: ChangedFile, function: Function, name: str) -> bool:
    assert file.old
    olds = [each for each in parse(file.old).functions if each.name == function.definition.name]
    locals_ = ({variable.name for variable in old.variables} for old in functions_of([file.old], olds))
    return bool(olds) and all(name in names for names in locals_)


def _similar(function: Function, node: Node) -> str | None:
    """A name of this project that differs by letter case, an underscore or a slip of the finger."""
    name = node.code
    if len(name) < _MIN_LENGTH or node.user.kind == "qualified_identifier":
        return None
    own = {each.name for each in function.variables} | {each.short_name for each in function.unit.definitions}
    # Names that differ in a whole short word or a number are siblings, such as `V2` and `V3`.
    close = get_close_matches(
        name,
        [each for each in own if abs(len(each) - len(name)) <= 1 and each[0].lower() == name[0].lower()],
        3,
        _SIMILARITY,
    )
    slips = [each for each in close if _is_slip(words(name), words(each))]
    return slips[0] if slips else None


def _is_slip(one: list[str], other: list[str]) -> bool:
    different = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    return "".join(one) == "".join(other) or (
        len(one) == len(other) and len(different) == 1 and min(map(len, different[0])) > 3
    )


def _outside_functions(source: Source, name: str) -> bool:
    return name in source.text and re.search(rf"\b{name}\b", outside_functions(source)) is not None


def _is_borrowed(function: Function, name: str) -> bool:
    """Declared in another function of the file, which is where the line was copied from."""
    # A method may have a member of that name, from a base class that we cannot see.
    is_free = function.definition.kind == "function" and name[0].islower()
    return is_free and Declarations([function.unit.source]).type_of(name) != ""
