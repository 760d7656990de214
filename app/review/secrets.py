"""Recognising credentials in text, to report them and to keep them out of comments and prompts."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

MASK = "********"
PRIVATE_KEY = "private key"
URL_PASSWORD = "URL password"
NAMED = "named"

# Each starts with a literal, which lets the regex engine skip through a large file.
_ISSUED = {
    "AWS": r"AKIA[A-Z2-7]{16}\b",
    "Alibaba Cloud": r"LTAI[A-Za-z0-9]{12,20}\b",
    "Tencent Cloud": r"AKID[A-Za-z0-9]{32}\b",
    "Google": r"AIza[\w-]{35}",
    "GitHub": r"gh[pousr]_[A-Za-z0-9]{36,255}",
    "GitHub fine-grained": r"github_pat_\w{60,255}",
    "GitLab": r"glpat-[\w-]{20,255}",
    "Hugging Face": r"hf_[A-Za-z0-9]{34}\b",
    "npm": r"npm_[A-Za-z0-9]{36}\b",
    "PyPI": r"pypi-AgE[\w-]{50,500}",
    "Slack": r"xox[abprs]-\d{8,}-[\w-]{10,255}",
    "Stripe": r"sk_live_[A-Za-z0-9]{20,255}",
    "LLM API": r"sk-(?:(?:proj|ant|or|svcacct)-[\w-]{40,255}|[A-Za-z0-9]{32,64}\b)",
}
_ISSUED_PATTERNS = {issuer: re.compile(pattern, re.ASCII) for issuer, pattern in _ISSUED.items()}
# A key in source code has quotes and escaped line ends between its lines.
_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?P<value>(?:[^-]|-(?!----)){64,16000})", re.ASCII
)
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")
_URL = re.compile(r"://[\w.%+-]{1,64}:(?P<value>[^\s/@:'\"`]{6,200})@(?P<host>[\w.-]+)", re.ASCII)
# Matched against lower-cased text.
_KEY_NAME = "key(?:(?<=api.key)|(?<=apikey)|(?<=(?:cess|cret|vate).key)|(?<=(?:cess|cret|vate)key))"
_NAMES = ("passw(?:or)?d", "secret", "token", _KEY_NAME)
_PLAIN_VALUE = re.compile(r"[\w+/=.~!@#%^&*-]{8,500}", re.ASCII)
# Between quotes it may have any punctuation.
_VALUE = (
    r"(?P<quote>[\"'])?(?P<value>(?(quote)[^\s\"']{8,500}|" + _PLAIN_VALUE.pattern + r"))"
    r"(?(quote)(?P=quote))(?![\w(\[])"
)
# After a name: the end of a subscript, an array's size or a type, and then the sign.
_IS = r"(?:[\"']?\]?|\[\w{0,30}\]|: [\w\[\]|. ]{1,30}(?= =))[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}"
_ASSIGNED = [re.compile(start + _VALUE, re.ASCII) for start in (*(name + _IS for name in _NAMES), "bearer ")]
_CREDENTIALS = re.compile(r"(^|/)(\.env(\.\w+)?|\.netrc|\.npmrc|\.pypirc|credentials(\.json)?)$|\.(pem|key)$")
_LOWER_CASE = bytes.maketrans(bytes(range(65, 91)), bytes(range(97, 123)))
_PLACEHOLDER = re.compile(
    r"example|sample|dummy|fake|test|mock|your|change.?(me|it)|placeholder|passw|secret|token|redacted"
    r"|abcde|12345|(.)\2{4}|[$<{*]{2}|^[$<{%\[]|\.\.\.",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")


@dataclass(frozen=True)
class Secret:
    # The issuer's name, or one of the constants above.
    kind: str
    start: int
    end: int
    # False for what is worth masking but too doubtful to report.
    likely: bool = True


def find_secrets(text: str) -> Iterator[Secret]:
    for issuer, pattern in _ISSUED_PATTERNS.items():
        for found in pattern.finditer(text):
            if not _continues_a_word(text, found.start()):
                yield Secret(issuer, *found.span(), likely=not _PLACEHOLDER.search(found[0]))
    for found in _KEY.finditer(text):
        if _KEY_BODY.search(found["value"], 0, 300):
            yield Secret(PRIVATE_KEY, *found.span("value"))
    for found in _URL.finditer(text):
        if not _PLACEHOLDER.search(found["value"]):
            local = re.search(r"example|localhost|^127\.|^[^.]*$", found["host"])
            yield Secret(URL_PASSWORD, *found.span("value"), likely=not local and _is_mixed(found["value"]))
    # `str.lower` can change the length of a text, and with it every offset.
    lowered = text.encode("ascii", "replace").translate(_LOWER_CASE).decode()
    for found in (found for pattern in _ASSIGNED for found in pattern.finditer(lowered)):
        value = text[found.start("value") : found.end("value")]
        # With other punctuation it may as well be a pattern or a template.
        is_plain = bool(_PLAIN_VALUE.fullmatch(value))
        if _is_mixed(value) and (found["quote"] or _looks_random(value)) and (is_plain or "{" not in value):
            yield Secret(NAMED, *found.span("value"), likely=is_plain and _looks_random(value))


def mask_fragments(text: str, source: str) -> str:
    """For a sentence that quotes `source`, and may have cut a secret off from what gives it away."""
    for secret in find_secrets(source):
        text = re.sub(re.escape(source[secret.start : secret.end].strip()[:8]) + r"[^\s`\"']*", MASK, text)
    return text


def mask_secrets(text: str) -> str:
    """Keeps every line in its place, so that line numbers still hold."""
    pieces, position = [], 0
    for secret in sorted(find_secrets(text), key=lambda secret: secret.start):
        hidden = text[max(secret.start, position) : secret.end]
        pieces += [text[position : secret.start], re.sub(r"[^\n]+", MASK, hidden)]
        position = max(position, secret.end)
    return "".join(pieces) + text[position:]


def holds_credentials(path: str) -> bool:
    """In such a file any value may be a secret that no pattern knows."""
    return bool(_CREDENTIALS.search(path))


def masked_lines(path: str, text: str) -> list[str]:
    """Takes the whole file, since the middle of a private key does not show what it is."""
    lines = mask_secrets(text).split("\n")
    if holds_credentials(path):
        return [re.sub(r"(?<=[=: ]).+|^[^=: ]+$", MASK, line) for line in lines]
    return lines


def _continues_a_word(text: str, position: int) -> bool:
    """As in a stretch of base64 that happens to hold a prefix."""
    return bool(re.fullmatch(r"[A-Za-z0-9+]", text[position - 1 : position]))


def _is_mixed(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))


def _looks_random(value: str) -> bool:
    if len(value) < 16 or _PLACEHOLDER.search(value):
        return False
    shares = [count / len(value) for count in Counter(value).values()]
    bits = -sum(share * math.log2(share) for share in shares)
    in_words = sum(map(len, _WORDS.findall(value))) / len(value)
    return bits >= 3.3 and in_words < 0.6
