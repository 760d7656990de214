"""A call whose number of arguments no longer fits the function."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.cpp._introduced import changed_definitions
from app.review.checks.cpp._search import files_using
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_expressions import arguments, callee, receiver
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import Declarations, headers_of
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
    changes = [change for file in files for change in _changed_arities(file)]
    users = files_using(
        context.head, (name for name, file, lost in changes if any(not each.is_internal for each in lost))
    )
    reported = set()
    for name, file, lost in changes:
        assert file.new
        sources = users.get(name, [file.new])
        seen = headers_of(context.head).seen_from(sources, depth=3)
        stem = posixpath.splitext(posixpath.basename(file.path))[0]
        callers = [
            each
            for each in sources
            if any(
                header.path == file.path or posixpath.basename(header.path).startswith(f"{stem}.")
                for header in seen[each.path]
            )
        ]
        stale = (
            finding for source in callers for finding in _stale_calls(source, seen[source.path], name, lost)
        )
        for finding in islice(stale, _MAX_PER_NAME) if name not in reported else ():
            reported.add(name)
            yield finding


def _changed_arities(file: ChangedFile) -> Iterator[tuple[str, ChangedFile, list[Definition]]]:
    """Each function with its old declarations that allowed a call which the new ones do not."""
    if not (file.old and file.new):
        return
    now = defaultdict(list)
    for each in parse(file.new).definitions:
        now[each.name] += [each.arity] if each.declarator else []
    for each in changed_definitions(file.old, (hunk.old for hunk in file.diff.hunks)):
        is_constructor = not each.returns
        if (
            each.declarator
            and not is_constructor
            and now[each.name]
            and each.short_name.isidentifier()
            and any(all(count not in arity for arity in now[each.name]) for count in each.arity)
        ):
            yield each.short_name, file, [each]


def _stale_calls(source: Source, seen: list[Source], name: str, lost: list[Definition]) -> Iterator[Finding]:
    declared = [
        each
        for header in seen
        if name in header.text
        for each in parse(header).definitions
        if each.short_name == name
    ]
    if not declared or not all(each.declarator for each in declared):
        return
    unit = parse(source)
    for definition in unit.functions:
        if name in definition.raw.text():
            function = Function(unit, definition, Declarations(seen))
            for call in function.calls:
                if callee(call) == name and _can_count(function, call) and _may_mean(function, call, lost[0]):
                    given = len(arguments(call))
                    is_open = function.is_c and any(each.signature.startswith("()") for each in declared)
                    if (
                        not is_open
                        and any(given in each.arity for each in lost)
                        and all(given not in each.arity for each in declared)
                    ):
                        parameters = declared[0].signature.partition(" -> ")[0][1:-1]
                        yield RULE.at(
                            source.path,
                            call.line,
                            call.end_line,
                            name=name,
                            parameters=parameters,
                            given=given,
                        )


def _can_count(function: Function, call: Node) -> bool:
    return not call.find("ERROR", "parameter_pack_expansion") and not function.is_conditional(
        call.start, call.end
    )


def _may_mean(function: Function, call: Node, definition: Definition) -> bool:
    """Not a namesake in another class or namespace."""
    owners = {*definition.namespace, *definition.name.split("::")[:-1]}
    if owner := receiver(call):
        return definition.kind == "method" and (
            owner.code == "this" or not owners.isdisjoint(re.findall(r"\w+", type_of(function, owner)))
        )
    qualifiers = call.children[0].code.partition("<")[0].split("::")[:-1]
    return not qualifiers or qualifiers[-1] in owners
