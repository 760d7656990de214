"""Source text with its comments taken out and its lines left in place."""

import re

from app.review.source import Source

_STRING = r'"(?:[^"\\\n]|\\.)*"' + r"|'(?:[^'\\\n]|\\.)*'"
_SLASH_COMMENT = r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"
_SLASHES = re.compile(rf"{_STRING}|{_SLASH_COMMENT}", re.DOTALL)
_SLASHES_AND_BACKTICKS = re.compile(rf"{_STRING}|`[^`]*`|{_SLASH_COMMENT}", re.DOTALL)
_HASH = re.compile(rf"{_STRING}|(?P<comment>(?<!\S)#(?!!)[^\n]*)", re.DOTALL)
# Code and short strings, up to the next comment or long string.
PYTHON_STRETCH = re.compile(
    r"""((?:[^"'#]++|"(?!"")(?:[^"\\\n]++|\\.)*+"?|'(?!'')(?:[^'\\\n]++|\\.)*+'?)*+)"""
    r'''(#[^\n]*|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?|'''
    r"""'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?|)""",
    re.DOTALL,
)
_PATTERNS = (
    dict.fromkeys(("cpp", "java", "rust"), _SLASHES)
    | dict.fromkeys(("go", "javascript", "typescript", "tsx"), _SLASHES_AND_BACKTICKS)
    | dict.fromkeys(("shell", "cmake", "yaml", "toml"), _HASH)
)


def without_comments(source: Source) -> str:
    if source.language == "python":
        return PYTHON_STRETCH.sub(_without_python_comment, source.text)
    pattern = _PATTERNS.get(source.language or "")
    if not pattern:
        return source.text
    return pattern.sub(
        lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], source.text
    )


def _without_python_comment(found: re.Match[str]) -> str:
    """A docstring counts as a comment: it opens the file or follows a colon."""
    code, rest = found.groups()
    before = code.removesuffix("r").rstrip(" \t")
    if rest[:1] in "#":
        return code
    is_docstring = before.endswith(":\n") or not (before or found.start())
    return before + "\n" * rest.count("\n") if is_docstring else found[0]
