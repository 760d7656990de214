"""The skills' declarative rules, as checks."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Check, Rule
from app.review.context import ChangedFile, ReviewContext
from app.review.job import SKILL
from app.review.skills.library import FOLDER, repository_library
from app.review.skills.skill import Skill
from app.review.triage import path_matcher

if TYPE_CHECKING:
    from app.review.skills.rule import SkillRule, Wording

# The team wrote the rule, so a match is what they asked to hear of.
CONFIDENCE = 0.9
MAX_FINDINGS_PER_FILE = 5

BROKEN = Rule(
    "skills.broken",
    Priority.P2,
    1.0,
    Phrase("Once merged, this skill could not be used: {problem}", "合入后此 Skill 将无法使用：{problem}"),
    Phrase("Mend the file.", "请修正该文件。"),
)

# The first and last line, and the values for a rule's {blanks}.
Trigger = tuple[int, int, dict[str, str]]


def skill_checks(skills: Iterable[Skill]) -> Iterator[Check]:
    """One for each skill that has rules, so that each has its own time limit."""
    for skill in skills:
        if skill.rules:
            yield Check(SKILL + skill.name, frozenset(), partial(_apply, skill), only=skill.applies_to)
    yield Check("skills.broken", frozenset(), _broken, only=lambda path: path.startswith(f"{FOLDER}/"))


def _broken(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    touched = {posixpath.dirname(file.path) for file in files}
    for fault in repository_library(context.head.repository, context.head.revision).faults:
        if posixpath.dirname(fault.path) in touched:
            yield BROKEN.at(fault.path, fault.line, problem=fault.problem)


def _apply(skill: Skill, context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for rule in skill.rules:
        chosen = path_matcher(rule.paths or ("*",))
        # Many files may need the same thing, which is looked for and reported once.
        needs_seen: set[tuple[tuple[str, ...], ...]] = set()
        for file in files:
            if file.new and chosen(file.path):
                faults = (t for t in _triggers(rule, file) if _is_fault(rule, t, context, needs_seen))
                for line, end_line, blanks in islice(faults, MAX_FINDINGS_PER_FILE):
                    message = _say(rule.message, blanks)
                    remedy = _say(rule.remedy, blanks) if rule.remedy else None
                    name = f"{SKILL}{skill.name}.{rule.id}"
                    yield Finding(name, rule.priority, CONFIDENCE, file.path, line, end_line, message, remedy)


def _triggers(rule: "SkillRule", file: ChangedFile) -> Iterator[Trigger]:
    assert file.new
    path, lines = PurePosixPath(file.path), file.new.lines
    blanks = {"dir": str(path.parent), "name": path.name, "stem": path.stem}
    if rule.regex:
        # A line that was only moved or indented is not new.
        old = {file.old.lines[n - 1].strip() for n in file.diff.removed_lines} if file.old else set()
        added = (n for n in sorted(file.diff.added_lines) if lines[n - 1].strip() not in old)
        matches = ((n, found) for n in added for found in rule.trigger.finditer(lines[n - 1]))
        triggers: Iterable[Trigger] = ((n, n, blanks | found.groupdict("")) for n, found in matches)
    elif rule.pattern:
        triggers = ((*span, blanks) for span in _pattern_spans(rule, file))
    else:
        line = min(file.diff.hunks[0].new.start, len(lines)) if file.diff.hunks else 1
        triggers = [(line, line, blanks)]
    for line, end_line, values in triggers:
        if not (rule.excuse and rule.excuse.search("\n".join(lines[line - 1 : end_line]))):
            yield line, end_line, values


def _pattern_spans(rule: "SkillRule", file: ChangedFile) -> Iterator[tuple[int, int]]:
    from ast_grep_py import SgRoot

    if file.new and rule.pattern and rule.language and file.new.language == rule.language:
        for node in SgRoot(file.new.text, rule.language).root().find_all(pattern=rule.pattern):
            span = node.range().start.line + 1, node.range().end.line + 1
            if file.touches(*span):
                yield span


def _is_fault(
    rule: "SkillRule", trigger: Trigger, context: ReviewContext, seen: set[tuple[tuple[str, ...], ...]]
) -> bool:
    if not rule.needs_file and not rule.needs_change:
        return True
    needs = files, changes = _filled(rule.needs_file, trigger[2]), _filled(rule.needs_change, trigger[2])
    if needs in seen:
        return False
    seen.add(needs)
    changed = (file.path for file in context.change.files)
    return bool(files and not any(map(path_matcher(files), _candidates(files, context)))) or bool(
        changes and not any(map(path_matcher(changes), changed))
    )


def _filled(patterns: tuple[str, ...], blanks: dict[str, str]) -> tuple[str, ...]:
    """A value is text from the change, so its wildcards are not wildcards."""
    literal = {name: re.sub(r"[][*?!#\\]", r"\\\g<0>", value) for name, value in blanks.items()}
    filled = (_fill(pattern, literal) for pattern in patterns)
    return tuple("/" + posixpath.normpath(p).lstrip("/") if "/" in p.rstrip("/") else p for p in filled)


def _candidates(patterns: tuple[str, ...], context: ReviewContext) -> Iterator[str]:
    for pattern in patterns:
        fixed = re.split(r"[*?\[\\]", pattern)[0]
        yield from context.head.paths_under(fixed[1 : fixed.rfind("/") + 1])


def _say(wording: "Wording", blanks: dict[str, str]) -> Phrase:
    return Phrase(_fill(wording.en, blanks), _fill(wording.zh, blanks))


def _fill(text: str, blanks: dict[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: blanks.get(found[1], found[0]), text)
