"""Making text from others safe in a comment: it cannot become a command, mention, image or markup."""

import re
from collections.abc import Iterable

from markupsafe import Markup

# Invisible, yet it keeps forges from seeing a mention and line-based robots from seeing a command.
_BREAK = "\u200b"
# An underscore inside a word is never emphasis, and escaping it would garble every snake_case name.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]")
_LINKED = re.compile(r"@(?=\w)|[#!](?=\d)|:(?=//)|(?<=\bwww)(?=\.)")
_COMMAND_LINE = re.compile(
    r"^(?=[^\S\n]*[/／]|[^\S\n]*(?:[A-Za-z][\w-]*|retry[^\S\n]+\S+)[^\S\n]*$)", re.MULTILINE | re.IGNORECASE
)
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_HIDDEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def text(value: object) -> Markup:
    """One line of plain text. What is already `Markup` passes unchanged."""
    if isinstance(value, Markup):
        return value
    return Markup(re.sub(r"^(?=[/／])", _BREAK, _escape(_one_line(value))))


def code(value: object) -> Markup:
    """A code span."""
    content = _one_line(value).replace("<!--", f"<{_BREAK}!--")
    if not content.strip():
        return Markup()
    ticks = _fence_for(content, shortest=1)
    padding = " " if "`" in content else ""
    return Markup(f"{ticks}{padding}{_LINKED.sub(_unmention, content)}{padding}{ticks}")


def cell(value: object) -> Markup:
    """For a table, where a bar ends the cell even inside a code span."""
    return Markup(re.sub(r"(?<!\\)\|", r"\\|", text(value)))


def prose(value: str) -> Markup:
    """Text whose `code spans` are kept, such as a finding or a model's sentence."""
    parts = _CODE_SPAN.split(_one_line(value))
    rendered = ""
    for index, part in enumerate(parts):
        # Two spans with nothing between them would fuse into one run of backticks.
        rendered += str(code(part)) if index % 2 else _escape(part) or _BREAK * (0 < index < len(parts) - 1)
    return Markup(_COMMAND_LINE.sub(_BREAK, rendered))


def block(value: str, language: str = "") -> Markup:
    """A fenced block. It must start at the first column of its own line."""
    content = _HIDDEN.sub("\ufffd", re.sub(r"\r\n?", "\n", value)).replace("<!--", f"<{_BREAK}!--")
    fence = _fence_for(content, shortest=3)
    return Markup(f"{fence}{language}\n{_COMMAND_LINE.sub(_BREAK, content)}\n{fence}")


def link(label: object, url: str | None) -> Markup:
    """The label alone, unless the address is a web address."""
    if not url or not url.startswith(("http://", "https://")):
        return text(label)
    target = re.sub(r"[\x00-\x20()<>\\|`\"]", lambda found: f"%{ord(found[0]):02X}", url)
    return Markup(f"[{text(label)}]({target})")


def mention(login: str) -> Markup:
    """The one way to notify somebody."""
    return Markup(f"@{login}") if re.fullmatch(r"\w[\w.-]*", login) else code(login)


def join(items: Iterable[object], separator: str = ", ") -> Markup:
    return Markup(separator.join(text(item) for item in items))


def reveal(value: str) -> str:
    """Shows the characters that would hide or reorder text."""
    return _HIDDEN.sub("\ufffd", value)


def _one_line(value: object) -> str:
    return reveal(" ".join(str(value).split()))


def _escape(value: str) -> str:
    return _LINKED.sub(rf"\g<0>{_BREAK}", _MARKUP.sub(r"\\\g<0>", value).translate(_ENTITIES))


def _unmention(found: re.Match[str]) -> str:
    return found[0] + _BREAK * (found[0] == "@")


def _fence_for(content: str, shortest: int) -> str:
    return "`" * max(shortest, *(len(run) + 1 for run in re.findall("`*", content)))
