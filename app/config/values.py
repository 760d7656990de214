"""Kinds of value that the settings and the policy share, and how mistakes in them are worded."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    WithJsonSchema,
)

_DURATION = r"(?:\d+(?:\.\d+)?\s*(?:ms|s|m|h|d)\s*)+"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_LONGEST = timedelta(days=3650)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


def _duration(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    text = "0s" if str(value) == "0" else str(value).strip().lower()
    if not re.fullmatch(_DURATION, text):
        raise ValueError("give a time with its unit, such as 30s, 15m, 72h or 7d")
    seconds = sum(float(n) * _SECONDS[unit] for n, unit in re.findall(r"([\d.]+)\s*(ms|[smhd])", text))
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f"give at most {_LONGEST.days}d")
    return timedelta(seconds=seconds)


def _web_address(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", value):
        raise ValueError("give an address that starts with http:// or https://, with no password in it")
    return value.rstrip("/")


def _secret(value: SecretStr) -> SecretStr:
    """One that was read from a file into a variable often brings the file's line end."""
    text = value.get_secret_value().strip("\ufeff").strip()
    if text in ("…", "..."):
        raise ValueError("this is still the example's placeholder")
    return SecretStr(text)


def _fits_a_header(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]*", token.get_secret_value()):
        raise ValueError("it has a space or a character that no token has; copy it again")
    return token


def path_pattern(value: str) -> str:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([value])
    except (ValueError, re.error):
        raise ValueError("write it as in .gitignore, with / between folders") from None
    return value


Duration = Annotated[
    timedelta,
    BeforeValidator(_duration),
    WithJsonSchema({"anyOf": [{"type": "string", "pattern": f"^{_DURATION}$"}, {"const": 0}]}),
]
Login = Annotated[str, AfterValidator(lambda name: name.strip().removeprefix("@").lower())]
PathPattern = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(path_pattern)]
Secret = Annotated[SecretStr, AfterValidator(_secret)]
Token = Annotated[Secret, AfterValidator(_fits_a_header)]
# Goes after the type of a path, so that ~ is expanded before anything looks for it.
IN_HOME = BeforeValidator(lambda path: os.path.expanduser(path) if isinstance(path, str) else path)  # noqa: PTH111
WebAddress = Annotated[str, AfterValidator(_web_address)]


def problems(error: ValidationError, model: type[BaseModel]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each mistake's place and wording. The value is never repeated, since it may be a secret."""
    for detail in error.errors():
        location = detail["loc"]
        problem = detail["msg"].removeprefix("Value error, ")
        if detail["type"] == "extra_forbidden":
            known = _keys_at(model.model_json_schema(), location[:-1])
            close = difflib.get_close_matches(str(location[-1]).lower(), known, n=1)
            problem = (
                f"unknown key; did you mean {close[0]}?" if close else f"unknown key; use {', '.join(known)}"
            )
        yield location, f"{'.'.join(map(str, location))}: {problem}" if location else problem


def _keys_at(schema: Mapping[str, Any], location: tuple[str | int, ...]) -> list[str]:
    def resolve(node: Mapping[str, Any]) -> Mapping[str, Any]:
        node = next((option for option in node.get("anyOf", ()) if "$ref" in option), node)
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    node = resolve(schema)
    for step in location:
        patterned: Any = next(iter(node.get("patternProperties", {}).values()), {})
        inner = node.get("properties", {}).get(step) or node.get("items") or node.get("additionalProperties")
        node = resolve(inner or patterned)
    return list(node.get("properties", ()))
