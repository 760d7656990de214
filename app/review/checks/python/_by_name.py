"""Users of a changed method that the type checker cannot see, since nothing says what their object is."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import as_method, definitions, is_plain
from app.review.checks.python._dynamic import is_defined
from app.review.checks.python._interface import Interface, Resigned
from app.review.checks.python._name_rules import BAD_CALL
from app.review.checks.python._wording import reasons
from app.review.source import Source
from app.review.syntax.python import Function, dotted, last_name
from app.review.syntax.python_tree import Module, module_of, parameters

REMOVED = Rule(
    "python.removed-but-used",
    Priority.P1,
    0.7,
    Phrase(
        "This change removes `{owner}.{name}` from {path}, and nothing else defines that name, but it "
        "is still used here.",
        "本次改动从 {path} 删除了 `{owner}.{name}`，仓库中也没有其他同名定义，但此处仍在使用。",
    ),
    Phrase("Update this use, or keep the definition.", "请更新这处使用，或保留原定义。"),
)
OVERRIDE = Rule(
    "python.override-not-updated",
    Priority.P1,
    0.75,
    Phrase(
        "`{owner}.{name}` now takes `{added}`, but this override still has the old parameters, so a "
        "call that passes it fails.",
        "`{owner}.{name}` 新增了参数 `{added}`，而此处的重写仍是旧签名，传入该参数的调用会出错。",
    ),
    Phrase("Add the parameter here too.", "请在此处同样加上该参数。"),
)


def by_name(interface: Interface, sources: Sequence[Source]) -> Iterator[Finding]:
    """`sources` holds every file that mentions one of the changed members."""
    for name, (path, owner) in interface.removed_members.items():
        users = [source for source in sources if name in source.text] if _is_distinctive(name) else []
        if not is_defined((line for source in users for line in source.lines), name):
            for module, member in _uses(users, name):
                # The object must plausibly be ours, and not a library's that has the same member.
                if _name_parts(owner) & _name_parts(dotted(member.value)) and not module.in_try(member):
                    yield REMOVED.at(module.source.path, member.lineno, owner=owner, name=name, path=path)
    for change in interface.resigned:
        if change.owner and is_plain(change.new) and is_plain(change.old):
            yield from _calls(change, sources)
            yield from _overrides(change, sources)


def _is_distinctive(name: str) -> bool:
    return "_" in name.strip("_")


def _name_parts(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}", name)}


def _uses(sources: Iterable[Source], name: str) -> Iterator[tuple[Module, ast.Attribute]]:
    for source in sources:
        if f".{name}" in source.text and (module := module_of(source)):
            yield from ((module, member) for member in module.every(ast.Attribute) if member.attr == name)


def _calls(change: Resigned, sources: Sequence[Source]) -> Iterator[Finding]:
    name = change.new.name
    if not _is_distinctive(name) or sum(source.text.count(f"def {name}(") for source in sources) != 1:
        return
    for module, member in _uses(sources, name):
        call = module.parents[member]
        is_ours = dotted(member.value) != "self" and last_name(member.value) not in (change.owner, "super")
        if isinstance(call, ast.Call) and call.func is member and is_ours and not module.in_try(call):
            reason = as_method(change.new).misfit(call)
            if reason and not as_method(change.old).misfit(call):
                yield BAD_CALL.at(
                    module.source.path,
                    call.lineno,
                    None,
                    None,
                    callee=f"{change.owner}.{name}",
                    **reasons(reason),
                )


def _overrides(change: Resigned, sources: Sequence[Source]) -> Iterator[Finding]:
    name, before = change.new.name, list(parameters(change.old))
    added = [parameter for parameter in parameters(change.new) if parameter not in before]
    if not added or name == "__init__":
        return
    for source in sources:
        if (
            f"def {name}(" not in source.text
            or change.owner not in source.text
            or not (module := module_of(source))
        ):
            continue
        for subclass in module.every(ast.ClassDef):
            override = definitions(subclass).get(name)
            if isinstance(override, Function) and change.owner in map(last_name, subclass.bases):
                takes_anything = override.args.kwarg or override.args.vararg
                if list(parameters(override)) == before and not takes_anything:
                    yield OVERRIDE.at(
                        source.path, override.lineno, owner=change.owner, name=name, added=added[0]
                    )
