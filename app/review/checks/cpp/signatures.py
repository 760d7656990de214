"""A call whose number of arguments no longer fits the function."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import PurePosixPath

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import edited_definitions, functions_of, replaced_definitions
from app.review.checks.cpp._search import files_using, is_compiled_alone
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_expressions import arguments, callee, is_macro, receiver
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import headers_of, record_name
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import type_of

RULE = Rule(
    "cpp.call-arity",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` is declared as `{name}({parameters})`, but this call passes {given} argument(s).",
        "`{name}` 的声明是 `{name}({parameters})`，而此调用传入了 {given} 个实参。",
    ),
    Phrase("Bring the call in line with the declaration.", "请按声明修改此调用。"),
)

_MAX_PER_NAME = 2


@check("cpp.signatures", "cpp")
def signatures(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    yield from dict.fromkeys([*_new_calls(context, files), *_old_calls(context, files)])


def _new_calls(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    seen = headers_of(context.head).seen_from(file.new for file in files if file.new)
    for file in files:
        if file.new:
            subject = (file.diff.old, file.diff.new, *(each.blob for each in seen[file.path]))
            yield from context.cache.get(
                "cpp.signatures", subject, partial(_new_misfits, file, seen[file.path])
            )


def _new_misfits(file: ChangedFile, visible: list[Source]) -> list[Finding]:
    found: list[Finding] = []
    for function in functions_of(visible, edited_definitions(file)):
        for call in function.calls:
            scope = _scope_of(function, call) if file.touches(call.line, call.end_line) else None
            if scope is not None and _differs_in_text(function, call, scope):
                misfits = list(_misfit(function, call, visible, scope))
                found += misfits if misfits and not _is_habit(function, call, scope) else ()
    return found


def _scope_of(function: Function, call: Node) -> str | None:
    """The class or namespace that is called into: empty for a plain function, None if none is in doubt."""
    called, owner, name = call.children[0], receiver(call), callee(call)
    if not name or is_macro(name) or function.variable(called) or (owner and function.is_c):
        return None
    if all(_fits(each, len(arguments(call))) for each in function.declarations.parameters_of(name)):
        return None
    if called.kind == "qualified_identifier":
        return called.code.partition("<")[0].rpartition("::")[0] or None
    record = type_of(function, owner) if owner and owner.code != "this" else function.owner
    members = function.declarations.members_of(record)
    if members.parameters_of(name) and not (called.operator == "." and "_ptr<" in record):
        inherits_overloads = any(re.search(rf"using\b[^;]*::{name};", each.text) for each in members.sources)
        return None if inherits_overloads else record_name(record)
    # A method may inherit the name from a class that is out of sight.
    return None if owner or function.owner else ""


def _differs_in_text(function: Function, call: Node, scope: str) -> bool:
    """A quick look that saves parsing the headers for nearly every call."""
    name, given, known = callee(call), len(arguments(call)), function.declarations
    declared = known.members_of(scope).parameters_of(name) or known.parameters_of(name)
    return bool(declared) and not any(_fits(each, given) for each in declared)


def _fits(parameters: str, given: int) -> bool:
    count = 0 if parameters in ("", "void") else parameters.count(",") + 1
    return given >= count - 1 if "..." in parameters else count - parameters.count("=") <= given <= count


def _is_habit(function: Function, call: Node, scope: str) -> bool:
    """In C++, a second call of the same shape points to an overload in some library."""
    name, given = callee(call), len(arguments(call))
    users = [each for each in function.unit.functions if name in each.raw.text() and not function.is_c]
    alike = (
        callee(each) == name and len(arguments(each)) == given and _scope_of(user, each) == scope
        for user in functions_of(list(function.declarations.sources), users)
        for each in user.calls
    )
    return sum(alike) > 1


def _old_calls(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    changes = {old.short_name: (file, old) for file in files for old in _changed_arities(file)}
    shared = [
        name
        for name, (file, old) in changes.items()
        if not (old.is_internal and is_compiled_alone(file.path))
    ]
    users = files_using(context.head, shared)
    for name, (file, old) in changes.items():
        sources = users.get(name) or ([file.new] if file.new else [])
        seen = headers_of(context.head).seen_from(sources, depth=3).values()
        stale = (each for visible in seen if _sees(visible, file) for each in _stale_calls(visible, old))
        yield from islice(stale, _MAX_PER_NAME)


def _sees(visible: list[Source], file: ChangedFile) -> bool:
    """The changed file itself, or the header that is named after it."""
    return PurePosixPath(file.path).stem in {PurePosixPath(source.path).stem for source in visible}


def _changed_arities(file: ChangedFile) -> Iterator[Definition]:
    """The old declarations that allowed a call which the new ones do not. Constructors are left out."""
    for old in replaced_definitions(file):
        if file.new and old.returns and old.short_name.isidentifier():
            now = [
                each.arity
                for each in parse(file.new).definitions
                if each.name == old.name and each.declarator
            ]
            if now and not set(old.arity) <= {count for arity in now for count in arity}:
                yield old


def _stale_calls(visible: list[Source], old: Definition) -> Iterator[Finding]:
    users = [each for each in parse(visible[0]).functions if old.short_name in each.raw.text()]
    for function in functions_of(visible, users):
        for call in function.calls:
            if (
                callee(call) == old.short_name
                and len(arguments(call)) in old.arity
                and _may_mean(function, call, old)
            ):
                yield from _misfit(function, call, visible)


def _misfit(function: Function, call: Node, visible: list[Source], scope: str = "") -> Iterator[Finding]:
    name, given = callee(call), len(arguments(call))
    if call.find("ERROR", "parameter_pack_expansion") or function.is_conditional(call.start, call.end):
        return
    declared = [
        each
        for source in visible
        if name in source.text
        for each in parse(source).definitions
        if each.short_name == name
        and (not scope or f"::{'::'.join((*each.namespace, each.name))}".endswith(f"::{scope}::{name}"))
    ]
    # A macro may stand for several arguments, and in C an empty list allows any.
    is_open = any(is_macro(callee(each)) for each in arguments(call)) or (
        function.is_c and any(each.signature.startswith("()") for each in declared)
    )
    if declared and not is_open and all(each.declarator and given not in each.arity for each in declared):
        parameters = declared[0].signature.partition(" -> ")[0][1:-1]
        yield RULE.at(function.path, call.line, call.end_line, name=name, parameters=parameters, given=given)


def _may_mean(function: Function, call: Node, definition: Definition) -> bool:
    """Not a namesake in another class or namespace."""
    owners = {*definition.namespace, *definition.name.split("::")[:-1]}
    if owner := receiver(call):
        return definition.kind == "method" and (
            owner.code == "this" or not owners.isdisjoint(re.findall(r"\w+", type_of(function, owner)))
        )
    qualifiers = call.children[0].code.partition("<")[0].split("::")[:-1]
    return not qualifiers or qualifiers[-1] in owners
