"""Credentials committed with the code."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.context import ChangedFile
from app.review.secrets import NAMED, PRIVATE_KEY, URL_PASSWORD, find_secrets
from app.review.triage import is_test

_REMEDY = Phrase(
    "Revoke it, since it stays in the history, and read the new one from the environment or a secret store.",
    "它会留在提交历史中，请先吊销，再改为从环境变量或密钥管理服务读取。",
)
TOKEN = Rule(
    "secret.token",
    Priority.P0,
    0.9,
    Phrase("This has the form of a {issuer} credential.", "此处的内容符合 {issuer} 凭据的格式。"),
    _REMEDY,
)
KEY = Rule(
    "secret.private-key", Priority.P0, 0.9, Phrase("A private key is committed.", "提交了私钥。"), _REMEDY
)
PASSWORD = Rule(
    "secret.password",
    Priority.P1,
    0.65,
    Phrase("A password or token seems to be written out here.", "此处疑似硬编码了口令或令牌。"),
    _REMEDY,
)
_RULES = {PRIVATE_KEY: KEY, URL_PASSWORD: PASSWORD, NAMED: PASSWORD}


@file_check("secrets")
def secrets(file: ChangedFile) -> Iterator[Finding]:
    if not file.new or not file.diff.added_lines:
        return
    text, reported = file.new.text, set()
    in_docs = file.path.endswith((".md", ".rst"))
    for secret in find_secrets(text):
        rule = _RULES.get(secret.kind, TOKEN)
        # Tests and manuals are full of made-up passwords; an issuer's token is real anywhere.
        if (
            not secret.likely
            or (rule is not TOKEN and is_test(file.path))
            or (secret.kind == NAMED and in_docs)
        ):
            continue
        line = text.count("\n", 0, secret.start) + 1
        known = file.old and text[secret.start : secret.end] in file.old.text
        if not known and line not in reported:
            reported.add(line)
            end_line = line + text.count("\n", secret.start, secret.end)
            yield rule.at(file.path, line, end_line, issuer=secret.kind)
