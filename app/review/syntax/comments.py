"""Source text with its comments taken out and its lines left in place."""

import re

from app.review.source import Source

_STRING = r'"(?:[^"\\\n]|\\.)*"' + r"|'(?:[^'\\\n]|\\.)*'"
_LONG_STRING = r'""".*?"""' + r"|'''.*?'''"
_SLASHES = re.compile(rf"{_STRING}|(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_HASH = re.compile(rf"{_STRING}|(?P<comment>(?<!\S)#(?!!)[^\n]*)", re.DOTALL)
# A docstring counts as a comment: it opens the file or follows a colon.
_PYTHON = re.compile(
    rf"(?P<comment>#[^\n]*|(?:\A|(?<=:\n))[ \t]*r?(?:{_LONG_STRING}))|{_LONG_STRING}|{_STRING}", re.DOTALL
)
_PATTERNS = (
    {"python": _PYTHON}
    | dict.fromkeys(("cpp", "go", "java", "javascript", "typescript", "tsx", "rust"), _SLASHES)
    | dict.fromkeys(("shell", "cmake", "yaml", "toml"), _HASH)
)


def without_comments(source: Source) -> str:
    pattern = _PATTERNS.get(source.language or "")
    if not pattern:
        return source.text
    return pattern.sub(
        lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], source.text
    )
