"""The format of a skill's rules.yaml."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import re2
from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from app.config.documents import load_document
from app.config.values import Section, path_pattern, problems
from app.domain.errors import FaultyFile
from app.domain.review import Priority

MAX_RULES = 200
# What a path in `needs_file` or `needs_change` may take from the changed file.
PATH_BLANKS = ("dir", "name", "stem")

_QUIET = re2.Options()
_QUIET.log_errors = False


def path_patterns(value: Any) -> tuple[str, ...]:
    """A list, or one text with commas or spaces between the patterns."""
    items = re.findall(r"[^\s,，]+", value) if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("give path patterns, such as src/**/*.py")
    if any(re.search(r"\{\w*(,|$)", item) for item in items):
        raise ValueError("{a,b} is not understood; write one pattern for each")
    return tuple(map(path_pattern, items))


Paths = Annotated[tuple[str, ...], BeforeValidator(path_patterns)]


class Wording(Section):
    en: str
    zh: str


def _wording(value: Any) -> Any:
    return {"en": value, "zh": value} if isinstance(value, str) else value


Said = Annotated[Wording, BeforeValidator(_wording)]


class SkillRule(Section):
    id: str = Field(pattern=r"^[\w-]{1,64}$")
    message: Said
    remedy: Said | None = None
    priority: Annotated[Priority, BeforeValidator(lambda value: str(value).upper())] = Priority.P2
    # Narrows the skill's own paths.
    paths: Paths = ()
    # What sets the rule off, in added lines. With neither, any change to the file does.
    regex: str | None = None
    pattern: str | None = Field(None, max_length=2000)
    language: Literal["python", "cpp", "go", "java", "javascript", "typescript", "tsx", "rust"] | None = None
    # A regex for lines that are excused.
    unless: str | None = None
    # With either of these, being set off is a finding only if no such path exists, or is changed.
    needs_file: Paths = ()
    needs_change: Paths = ()

    @field_validator("language", mode="before")
    @classmethod
    def _any_case(cls, name: Any) -> Any:
        return {"c": "cpp", "c++": "cpp"}.get(name.lower(), name.lower()) if isinstance(name, str) else name

    @field_validator("regex", "unless")
    @classmethod
    def _compiles(cls, text: str | None) -> str | None:
        try:
            re2.compile(text or "", _QUIET)
        except re2.error as error:
            raise ValueError(f"not an RE2 expression: {error.args[0].decode(errors='replace')}") from None
        return text

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.regex and self.pattern:
            raise ValueError("give regex or pattern, not both")
        if not (self.regex or self.pattern or self.needs_file or self.needs_change):
            raise ValueError("give regex, pattern, needs_file or needs_change")
        if bool(self.pattern) != bool(self.language):
            raise ValueError("pattern and language go together")
        if self.pattern and self.language:
            _check_pattern(self.pattern, self.language)
        known = {*PATH_BLANKS, *(self.trigger.groupindex if self.regex else ())}
        for path in self.needs_file + self.needs_change:
            for blank in re.findall(r"\{(.*?)\}", path):
                if blank not in known:
                    raise ValueError(f"{{{blank}}} is unknown; use {', '.join(sorted(known))}")
        return self

    @cached_property
    def trigger(self) -> Any:
        return re2.compile(self.regex)

    @cached_property
    def excuse(self) -> Any:
        return re2.compile(self.unless) if self.unless else None


class RulesFile(Section):
    rules: tuple[SkillRule, ...] = Field((), max_length=MAX_RULES)


def parse_rules(path: str, text: str) -> tuple[SkillRule, ...]:
    document = load_document(path, text.encode())
    try:
        return RulesFile.model_validate(document.data or {}).rules
    except ValidationError as error:
        location, problem = min(problems(error, RulesFile), key=lambda found: "unknown key" not in found[1])
        raise FaultyFile(document.fault(location, problem)) from None


def _check_pattern(pattern: str, language: str) -> None:
    from ast_grep_py import SgRoot

    try:
        SgRoot("", language).root().find(pattern=pattern)
    except RuntimeError:
        raise ValueError(f"pattern is not one piece of {language} code") from None
