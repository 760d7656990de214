"""Reading one skill: its SKILL.md, and the rules.yaml beside it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from app.domain.errors import Fault, FaultyFile
from app.review.triage import path_matcher

if TYPE_CHECKING:
    from app.review.skills.rule import SkillRule

SKILL_FILE = "SKILL.md"
RULES_FILE = "rules.yaml"
MAX_FILE_BYTES = 256 * 1024

_FRONT_MATTER = re.compile(r"\s*?(---[ \t]*\n.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"\w[\w-]{0,63}")


@dataclass(frozen=True)
class Skill:
    name: str
    # Written as in .gitignore. Empty for a skill that applies to every file.
    paths: tuple[str, ...]
    guidance: str
    rules: "tuple[SkillRule, ...]" = ()

    @cached_property
    def applies_to(self) -> Callable[[str], bool]:
        return path_matcher(self.paths or ("*",))


def parse_skill(folder: str, text: str, rules_text: str | None) -> Skill:
    """Raises FaultyFile."""
    from app.config.documents import load_document
    from app.review.skills.rule import parse_rules, path_patterns

    path = f"{folder}/{SKILL_FILE}"
    parts = _FRONT_MATTER.match(text)
    if not parts:
        raise FaultyFile(Fault(path, 1, "start with the name and description, between two lines of ---"))
    document = load_document(path, parts[1].encode(), text_only=True)
    if not isinstance(header := document.data or {}, dict):
        raise FaultyFile(Fault(path, 2, "expected keys and values, such as `name: migrations`"))
    name = header.get("name") or folder.rpartition("/")[2]
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise FaultyFile(document.fault(["name"], "name: use up to 64 letters, digits and hyphens"))
    metadata = header.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise FaultyFile(document.fault(["metadata"], "metadata: expected keys and values"))
    # Other keys belong to other tools. This one would leave the skill applying to every file.
    if slip := next(
        (key for key in (*header, *metadata) if key.lower().rstrip("s") == "path" and key != "paths"), None
    ):
        raise FaultyFile(document.fault(["metadata", slip], f"{slip}: unknown key; did you mean paths?"))
    try:
        paths = path_patterns(metadata.get("paths") or header.get("paths") or ())
    except ValueError as error:
        raise FaultyFile(document.fault(["metadata", "paths"], f"paths: {error}")) from None
    rules = parse_rules(f"{folder}/{RULES_FILE}", rules_text) if rules_text else ()
    return Skill(name, paths, parts[2].strip(), rules)
