"""Variables and functions of a shell script that are misspelt, gone, or set to no purpose."""

import difflib
import re
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks._newly import newly
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.comments import without_comments
from app.review.syntax.shell import field_text, line_of, parse

MISSPELT = Rule(
    "shell.undefined-variable",
    Priority.P2,
    0.7,
    Phrase(
        "No script sets `{name}`, so it is empty here. This one sets `{close}`.",
        "没有任何脚本设置 `{name}`，此处它为空；本脚本设置的是 `{close}`。",
    ),
    Phrase("Correct the name.", "请修正变量名。"),
)
REMOVED = Rule(
    "shell.removed-name",
    Priority.P1,
    0.75,
    Phrase(
        "This still uses `{name}`, but the change removes its only definition.",
        "此处仍在使用 `{name}`，而本次改动删除了它的唯一定义。",
    ),
    Phrase("Update this use, or keep the definition.", "请同步修改此处，或保留定义。"),
)
OVERWRITTEN = Rule(
    "shell.overwritten",
    Priority.P2,
    0.7,
    Phrase(
        "This overwrites `{name}` before the value just computed for it is used.",
        "此处覆盖了 `{name}`，而刚刚为它计算的值还没有被使用。",
    ),
    Phrase("Delete the assignment that is left over, or append.", "请删除多余的那次赋值，或改为追加。"),
)

MAX_NAMES = 60
LOOKAHEAD = 6
_NOT_BLOCKS = ("command", "list", "variable_assignments", "c_style_for_statement")
_SCRIPTS = ("*.sh", "*.bash", "*.inc", "*.env", "*.yml", "*.yaml", "*Dockerfile*", "*Makefile")
_READ = re.compile(r"(?<!\\)\$(?:\{#?([A-Za-z_]\w*)[}\[]|([A-Za-z_]\w*))", re.ASCII)
_VARIABLE = re.compile(
    r"(?:^|[;&|]|\b(?:local|export|readonly|then|do)\b)[ \t]*([A-Za-z_]\w*)=", re.MULTILINE
)
_FUNCTION = re.compile(r"^[ \t]*(?:function[ \t]+([\w-]+)|([\w-]+)[ \t]*\(\))", re.MULTILINE)


@check("shell.names", "shell")
def shell_names(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        yield from newly(file, _overwritten)
    suspects = [suspect for file in files for suspect in _suspects(file)][:MAX_NAMES]
    scripts = context.head.read(context.head.paths_mentioning({name for name, _ in suspects}, _SCRIPTS))
    texts = [without_comments(script) for script in scripts.values()]
    for name, finding in suspects:
        if not any(_may_define(name, text) for text in texts):
            yield finding


def _suspects(file: ChangedFile) -> Iterator[tuple[str, Finding]]:
    """Findings that stand unless some other script defines the name."""
    if not file.new:
        return
    old, new = (without_comments(side) if side else "" for side in (file.old, file.new))
    known, former = set(_VARIABLE.findall(new)), set(_VARIABLE.findall(old))
    functions = {"".join(groups) for groups in _FUNCTION.findall(old)}
    seen = set()
    for number, line in enumerate(new.split("\n"), start=1):
        called = [word for word in line.split()[:1] if word in functions]
        for name in called + ["".join(groups) for groups in _READ.findall(line)]:
            if name in seen or name in known:
                continue
            seen.add(name)
            if _may_define(name, new):
                continue
            # An upper-case name that was built on itself, such as PATH, comes from the environment.
            if name in called or (name in former and not re.search(rf"\b{name}=.*\$\{{?{name}\b", old)):
                yield name, REMOVED.at(file.path, number, name=name)
            elif file.touches(number) and name not in old and (close := _one_slip_from(name, known)):
                yield name, MISSPELT.at(file.path, number, name=name, close=close)


def _one_slip_from(name: str, known: set[str]) -> str | None:
    """`home=$HOME` and `arg1` beside `arg2` are no slips."""
    letters = re.sub(r"[\d_]", "", name).lower()
    others = [other for other in known if re.sub(r"[\d_]", "", other).lower() != letters]
    return next(iter(difflib.get_close_matches(name, others, n=1, cutoff=0.9)), None)


def _may_define(name: str, text: str) -> bool:
    word = re.escape(name)
    assigned = rf"(?<![\w$]){word}(?:\[[^\]]*\])?(?:\+?=|:[=\s]|[ \t]*\(\))|\$\{{{word}:?[-=?+]"
    declared = (
        rf"\b(?:for|read|local|declare|export|getopts|mapfile|readarray|function|ARG|ENV)\b[^\n;$]*\s{word}\b"
    )
    return name in text and bool(re.search(f"{assigned}|{declared}", text))


def _overwritten(source: Source) -> Iterator[Finding]:
    """Between the two there may be only logging and plain assignments: a function could read the value."""
    functions = {"".join(groups) for groups in _FUNCTION.findall(source.text)}
    for first in parse(source).find_all(kind="variable_assignment", regex=r"^\w+=.*[$`]"):
        name, parent, logged = field_text(first, "name"), first.parent(), False
        for later in first.next_all()[:LOOKAHEAD] if parent and parent.kind() not in _NOT_BLOCKS else ():
            text = later.text()
            if later.kind() == "variable_assignment" and text.startswith(f"{name}="):
                words = set(re.findall(r"[\w-]+", field_text(later, "value")))
                # A value may be computed only to be logged, but hardly if a constant then takes its place.
                constant = bool(words) and not re.search("[$`]", text)
                if not words & {name, *functions} and text != first.text() and (constant or not logged):
                    yield OVERWRITTEN.at(source.path, line_of(later), name=name)
                break
            if later.kind() == "command" and text.startswith("echo "):
                logged = logged or name in text
            elif later.kind() != "comment" and (
                later.kind() != "variable_assignment" or re.search("[$`]", text)
            ):
                break
