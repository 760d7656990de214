"""Conflict markers, secrets, hidden characters and data files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.review.checks.conflicts import conflicts
from app.review.checks.csv_rows import csv_rows
from app.review.checks.data_files import data_files
from app.review.checks.hidden_characters import hidden_characters
from app.review.checks.secrets import secrets
from app.review.checks.shell.slips import shell_slips
from app.review.findings import finish
from app.review.secrets import mask_secrets
from app.review.summary import summarise

# Made up, and put together here so that no scanner takes them for real ones.
RANDOM = "q8Vn3kLp0XwT7yRb2Hs5" + "Jd9Fm4Gz6Ac1Ue8i"
TOKEN = "ghp" + "_" + RANDOM
KEY = "-----BEGIN " + f"RSA PRIVATE KEY-----\n{RANDOM * 2}\n{RANDOM}\n-----END RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("check", "path", "before", "after", "expected"),
    [
        (conflicts, "a.c", "", "x\n<<<<<<< HEAD\n=======\n>>>>>>> b\n", [("conflict.marker", 2)]),
        (conflicts, "a.c", "", "x\n>>>>>>> b\n", [("conflict.marker", 2)]),
        (conflicts, "a.md", "", "Title\n=======\n```\n<<<<<<< HEAD\n```\n", []),
        (conflicts, "a.txt", "<<<<<<< a\n", "<<<<<<< a\nb\n", []),
        (secrets, "tests/a.py", "", f"\nuse('{TOKEN}')", [("secret.token", 2)]),
        (secrets, "deploy/id", "", KEY, [("secret.private-key", 1)]),
        (secrets, "a.yaml", "", f"db_password: {RANDOM}", [("secret.password", 1)]),
        (secrets, "a.py", "", f"API_KEY = '{RANDOM}'", [("secret.password", 1)]),
        (secrets, "a.sh", "", "git clone https://bot:x9Kq22mz@git.corp.test/a", [("secret.password", 1)]),
        (secrets, "a.py", f"t = '{TOKEN}'", f"token = '{TOKEN}'", []),
        (secrets, "tests/server.pem", "", KEY, []),
        (secrets, "a.py", "", "token = 'ghp_" + "x" * 36 + "'\npassword = read_password2(path)", []),
        (secrets, "a.py", "", f"cache_key = '{RANDOM}'\ntoken = 'next_token_of_layer_12'", []),
        (secrets, "a.yml", "", "url: postgres://app:${PASS1}@db.corp.test\ntoken: ${{ secrets.T0KEN }}", []),
        (hidden_characters, "a.c", "", "int a; /* \u202e } */\n", [("text.bidirectional-control", 1)]),
        (hidden_characters, "a.py", "", "a = '\u202bשלום'\n", []),
        (data_files, "a.json", "{}", '{\n"a": 1\n"b": 2}', [("data.syntax", 3)]),
        (data_files, "a.json", "{", "{{", []),
        (data_files, "a.json", "{}", '{"a": {"a": "}"},\n"a": 2}', [("data.duplicate-key", 2)]),
        (data_files, "a.json", '{"a":1,"a":2}', '{"b":0,"a":1,"a":2}', []),
        (data_files, "a.json", "{}", '{"a": 1}\n{"a": 2}\n', []),
        (data_files, "tsconfig.json", "{}", '{\n// Why.\n"a": "//",\n}', []),
        (data_files, "tests/invalid.json", "{}", "{", []),
        (data_files, "a.yaml", "a: 1", "a: 1\n b: 2\n", [("data.syntax", 2)]),
        (data_files, "a.yaml", "a: 1", "a: *nothing\n", [("data.syntax", 1)]),
        (data_files, "a.yml", "b: 1\nc: 2\n", "c: 3\nb: 1\nc: 2\n", [("data.duplicate-key", 1)]),
        (data_files, "a.yaml", "a: 1", "a: &x !Ref {b: b}\nc: {<<: *x, b: 1}\n---\na: 2\n", []),
        (data_files, "chart.yaml", "a: 1", "a: 1\n{{- if .On }}\nb: 2\n", []),
        (data_files, "a.toml", "a = 1", "a = 1\na = 2\n", [("data.syntax", 2)]),
        (data_files, "pom.xml", "<a/>", "<a>\n<b></a>", [("data.syntax", 2)]),
        (csv_rows, "a.csv", "a,b\n1,2\n", 'a,b\n1,2\n"x\ny",3\n4,(5,6)\n', [("data.csv-row", 5)]),
        (csv_rows, "a.csv", "a;b\n1;2\n", "a;b\n1;2\n3\n", [("data.csv-row", 3)]),
        (csv_rows, "a.csv", "a,b\n", 'a,b\n1,"2,3"\n\n# Note\n4,5,\n', []),
    ],
)
def test_findings(findings_of, check, path, before, after, expected):
    assert [(f.rule, f.line) for f in findings_of(check, {path: before}, {path: after})] == expected


@given(st.text(" \n\"'=:甲İ", max_size=20), st.sampled_from([TOKEN, KEY, f"Secret = '{RANDOM}'"]))
def test_masking_hides_the_secret_and_keeps_the_lines(around, secret):
    text = around + secret + "\n" + around
    masked = mask_secrets(text)
    assert RANDOM[:8] not in masked and RANDOM[-8:] not in masked
    assert masked.count("\n") == text.count("\n")


def test_another_finding_that_quotes_half_a_secret_is_masked_too(context_of):
    context = context_of({}, {"a.sh": f"the_very_long_name_of_the_password = '{RANDOM}'\n"})
    [finding] = finish(context, shell_slips.run(context, context.files))
    assert RANDOM[:8] not in repr(finding)


@pytest.mark.parametrize(
    "line", ["SECRET_KEY = '{}$(?'", 'api_key: str | None = "{}"', 'char password[64] = "{}";']
)
def test_masking_knows_typed_declarations_and_any_punctuation(line):
    assert RANDOM[:8] not in mask_secrets(line.format(RANDOM))


def test_no_value_of_a_credentials_file_is_quoted(context_of):
    before = {".env": "DB_PASS=plainword\n"}
    context = context_of(before, {".env": "<<<<<<< a\nDB_PASS=otherword\n>>>>>>> b\n"})
    [finding] = finish(context, conflicts.run(context, context.files))
    assert "DB_PASS" in finding.quote
    assert "otherword" not in finding.quote
    summary = repr(summarise(context_of(before, {".env": "DB_PASS=otherword\n"}), set()))
    assert "plainword" not in summary and "otherword" not in summary
