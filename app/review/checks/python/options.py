"""A command-line option that a script reads but its parser does not define."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import dotted, last_name
from app.review.syntax.python_tree import Module, string_of

NO_OPTION = Rule(
    "python.undefined-option",
    Priority.P1,
    0.8,
    Phrase(
        "`{read}` is read, but none of the {count} options of this file's parser has that name, so it "
        "raises AttributeError.",
        "此处读取了 `{read}`，但本文件解析器的 {count} 个选项中没有它，会抛出 AttributeError。",
    ),
    Phrase("Add the option, or use an existing one's name.", "请添加该选项，或改用已有选项的名称。"),
)


@code_check("python.options")
def options(code: Code) -> Iterator[Finding]:
    module = code.module
    if "parse_args()" not in module.source.text or not _is_self_contained(module):
        return
    calls = [call for call in module.every(ast.Call) if last_name(call) == "add_argument"]
    known = {name for call in calls for name in _destinations(call)}
    if not calls or None in known:
        return
    known |= {member.attr for member in module.every(ast.Attribute) if isinstance(member.ctx, ast.Store)}
    known |= {string_of(constant) for constant in module.every(ast.Constant)}
    reads = [
        member
        for member in module.every(ast.Attribute)
        if dotted(member.value) == "args" and not module.is_called(member)
    ]
    # Another `args`, of another kind, would have few of the options.
    for scope in dict.fromkeys(map(module.scope, reads)):
        here = [read for read in reads if module.scope(read) is scope]
        unknown = [read for read in here if read.attr not in known and not read.attr.startswith("_")]
        if len(unknown) * 2 < len(here):
            yield from (code.report(NO_OPTION, read, read=read, count=len(calls)) for read in unknown)


def _is_self_contained(module: Module) -> bool:
    """Whether the parser is made here, and nothing else can add options to it."""
    calls = module.every(ast.Call)
    made = any(last_name(call) == "ArgumentParser" for call in calls)
    handed_on = any(
        "parser" in dotted(value) or "group" in dotted(value) for call in calls for value in call.args
    )
    return (
        made
        and not handed_on
        and not re.search(r"parents=|set_defaults|setattr\(args|vars\(args|__dict__", module.source.text)
    )


def _destinations(call: ast.Call) -> list[str | None]:
    """None for a name that is worked out at run time."""
    names = [keyword.value for keyword in call.keywords if keyword.arg == "dest"] or call.args
    return [(name := string_of(node)) and name.lstrip("-").replace("-", "_") for node in names]
