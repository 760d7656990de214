"""A name on a new line that nothing declares."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache, partial

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import edited_definitions, functions_of
from app.review.checks.cpp._search import files_using, is_compiled_alone, names_in, names_on
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp import parse
from app.review.syntax.cpp_expressions import arguments, callee, is_macro, words
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import Declarations, headers_of, names_in_macros
from app.review.syntax.cpp_text import bare_code, without_directives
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
UNDECLARED = Rule(
    "cpp.undeclared-name",
    Priority.P1,
    0.75,
    Phrase(
        "`{name}` is not a parameter or a local of `{function}`, and neither this file nor its headers "
        "declare it.",
        "`{name}` 不是 `{function}` 的形参或局部变量，本文件及其头文件中也没有它的声明。",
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

_FULL_DEPTH = 8
_VARIABLE_NAME = re.compile(r"(?!k[A-Z])_?[a-z]")
_PARAMETER = re.compile(r"(?<=[(,])\s*(?!typename|class)\w[\w ]*[*&]+\s*\w+(?=\s*[,)])")
# Declared by the C library or by a GPU compiler.
_BUILT_IN = {"errno", "stdin", "stdout", "stderr", "blockIdx", "threadIdx", "blockDim", "gridDim", "warpSize"}
_MANY_VALUES = 4
_MIN_LENGTH = 6
_SIMILARITY = 0.88
_ONLY_READS = re.compile(r"CHECK|LOG|ASSERT|EXPECT")


@dataclass(frozen=True)
class _Suspect:
    name: str
    finding: Finding
    in_method: bool
    # This file shows by itself that the name is the project's, and not a library's.
    is_own: bool


@check("cpp.undefined-names", "cpp")
def undefined_names(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    headers = headers_of(context.head)
    seen = headers.seen_from(file.new for file in files if file.new)
    suspects: list[_Suspect] = []
    for file in files:
        if file.new:
            subject = (file.diff.old, file.diff.new, *(each.blob for each in seen[file.path]))
            found = context.cache.get(
                "cpp.undefined-names", subject, partial(_suspects, file, seen[file.path])
            )
            deeper = headers.seen_from([file.new], _FULL_DEPTH)[file.path] if found else []
            suspects += (each for each in found if not any(_declares(source, each) for source in deeper))
    # A header may rely on what its includer declares, and a library's names show only in their use.
    users = files_using(
        context.head, (each.name for each in suspects), near=[each.finding.path for each in suspects]
    )
    changed = {file.path for file in files}
    for suspect in suspects:
        if suspect.name in users:
            others = [source for source in users[suspect.name] if source.path != suspect.finding.path]
            yield from () if _is_known(suspect, others, changed) else [suspect.finding]


def _is_known(suspect: _Suspect, others: list[Source], changed: set[str]) -> bool:
    if suspect.finding.rule == UNKNOWN.id:
        return any(source.path not in changed or _declares(source, suspect) for source in others)
    bare = re.compile(rf"(?<![\w.:])(?<!->){suspect.name}\b(?!\s*[(<]|::)")
    users = [source for source in others if bare.search(bare_code(source.text))]
    declaring = sum(Declarations([source]).declares(suspect.name) for source in users)
    if len(users) > 2 * declaring or not (suspect.is_own or declaring):
        return True
    # A source file has all that it needs in the headers that were followed, unless one is a library's.
    may_borrow = suspect.in_method or not is_compiled_alone(suspect.finding.path)
    return any(
        _declares(source, suspect)
        for source in others
        if (may_borrow and not is_compiled_alone(source.path))
        or suspect.finding.path.rpartition("/")[2] in source.text
    )


def _suspects(file: ChangedFile, sources: list[Source]) -> list[_Suspect]:
    found = {}
    removed = names_on(file.old, file.diff.removed_lines) if file.old else set()
    for function in functions_of(sources, edited_definitions(file)):
        for name, nodes in (
            _unbound(function).items() if function.parsed and function.definition.has_body else ()
        ):
            node = next((each for each in nodes if file.touches(each.line)), nodes[0])
            is_lost = name in removed and _is_variable(node) and _was_local(file, function, name)
            # What the function used before without declaring it comes from somewhere that we cannot see.
            is_new = _is_variable(node) and all(file.touches(each.line) for each in nodes)
            local = next((each for each in function.variables if each.name == name), None)
            is_own = True
            if is_lost:
                finding = LOST.at(file.path, node.line, name=name)
            elif local and is_new:
                finding = VARIABLE.at(file.path, node.line, name=name, line=local.node.line)
            elif is_new and _VARIABLE_NAME.match(name) and not _may_be_inherited(function, name):
                finding = UNDECLARED.at(file.path, node.line, name=name, function=function.definition.name)
                is_own = _resembles_a_local(function, name)
            elif not (file.old and name in names_in(file.old)) and (similar := _similar(function, node)):
                finding = UNKNOWN.at(file.path, node.line, name=name, similar=similar)
            else:
                continue
            found[name] = _Suspect(
                name, finding, bool(function.owner) or function.definition.kind == "test", is_own
            )
    return [each for each in found.values() if not any(_declares(source, each) for source in sources)]


def _is_variable(node: Node) -> bool:
    return node.user.kind not in ("call_expression", "qualified_identifier", "template_function")


def _unbound(function: Function) -> dict[str, list[Node]]:
    """The uses of each name that is neither a local nor possibly declared by a macro."""
    nodes = [node for node in function.body.find("identifier") if node.code and not function.variable(node)]
    declared = _BUILT_IN | {node.code for node in nodes if _is_declared_here(node)}
    # The template's parameters, and any that did not parse as a plain variable.
    head = function.definition.raw.parent() or function.definition.raw
    start = head.range().start.index if head.kind() == "template_declaration" else function.node.start
    declared |= {*re.findall(r"\w+", function.unit.text[start : function.body.start])}
    # `node *ALLOCATE(n);` parses as a variable that is named after the macro.
    made = (each.value.text for each in function.variables if each.value and is_macro(each.name))
    declared |= {name for text in made for name in re.findall(r"\w+", text)}
    for call in function.calls:
        free = {
            each.code for each in arguments(call) if each.kind == "identifier" and not function.variable(each)
        }
        if free - declared and _may_take_names(function, call):
            declared |= free
    uses = defaultdict(list)
    for node in nodes:
        if node.code not in declared:
            uses[node.code].append(node)
    return uses


def _may_take_names(function: Function, call: Node) -> bool:
    """A macro may declare its argument or use it as a field's name, unless it plainly passes values on."""
    name = callee(call)
    passes_values = sum(bool(function.variable(each)) for each in arguments(call)) >= _MANY_VALUES
    is_plain = bool(_ONLY_READS.search(name)) or passes_values
    return not is_plain and (
        is_macro(name) or name == "offsetof" or function.declarations.defines_macro(name)
    )


def _may_be_inherited(function: Function, name: str) -> bool:
    """Named like a member, in a class whose base may be a library's."""
    is_member = function.owner and (re.search(r"^m?_|_$", name) or len(words(name)) == 1)
    return bool(is_member) and not function.declarations.has_no_base(function.owner)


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


def _declares(source: Source, suspect: _Suspect) -> bool:
    if suspect.name not in source.text or suspect.name not in names_in(source):
        return False
    return suspect.name in _visible_names(source, suspect.in_method)


@lru_cache(maxsize=512)
def _visible_names(source: Source, in_method: bool) -> set[str]:
    """A prototype's parameters are visible nowhere, and fields only in methods."""
    code = bare_code(source.text)
    pieces, position = [], 0
    for each in parse(source).definitions:
        if each.declarator or each.has_body or (each.kind == "property" and not in_method):
            span = each.raw.range()
            pieces += [code[position : span.start.index], each.short_name if each.kind != "property" else ""]
            position = max(position, span.end.index)
    outside = without_directives(" ".join([*pieces, code[position:]]))
    return {*re.findall(r"\w+", _PARAMETER.sub("", outside)), *names_in_macros(code)}


def _resembles_a_local(function: Function, name: str) -> bool:
    """Declared in the function that the line was copied from, or a word away from a local's name."""
    own = set(words(name))
    theirs = (set(words(each.name)) for each in function.variables)
    return Declarations([function.unit.source]).declares(name) or any(
        own & each and len(own ^ each) == 1 for each in theirs
    )
