"""Rows of a CSV file that do not fit its header."""

import csv
from collections.abc import Iterator

from app.domain.change import MAX_BLOB_BYTES
from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.context import ChangedFile
from app.review.source import Source

RAGGED = Rule(
    "data.csv-row",
    Priority.P2,
    0.8,
    Phrase(
        "This row has {fields} fields and the header has {columns}. Rows that do not fit: {count} of {rows}.",
        "该行有 {fields} 个字段，而表头有 {columns} 列（{rows} 行中有 {count} 行不符）。",
    ),
    Phrase(
        "Look for a missing field, or a comma that needs quotes.",
        "请检查是否漏了字段，或含逗号的字段未加引号。",
    ),
)

# A comment, or the line by which Excel names the delimiter.
_NO_ROW = ("#", "sep=")


@file_check("csv", "csv")
def csv_rows(file: ChangedFile) -> Iterator[Finding]:
    if not file.new or (file.old and _misfits(_rows(file.old))):
        return
    rows = _rows(file.new)
    if misfits := _misfits(rows):
        line = next((line for line in misfits if file.touches(line)), misfits[0])
        header = next(iter(rows.values()))
        yield RAGGED.at(
            file.path,
            line,
            fields=len(rows[line]),
            columns=len(header),
            count=len(misfits),
            rows=len(rows) - 1,
        )


def _rows(source: Source) -> dict[int, list[str]]:
    """By the line that each starts on."""
    csv.field_size_limit(MAX_BLOB_BYTES)
    header = next((line for line in source.lines if line.strip() and not line.startswith(_NO_ROW)), "")
    reader = csv.reader(
        (line.replace("\r", "") + "\n" for line in source.lines), delimiter=max(",;\t", key=header.count)
    )
    rows, start = {}, 1
    for row in reader:
        if "".join(row).strip() and not row[0].startswith(_NO_ROW):
            rows[start] = row
        start = reader.line_num + 1
    return rows


def _misfits(rows: dict[int, list[str]]) -> list[int]:
    header, *body = rows.values() or [[]]
    # Where no row is as long as the header, the last columns are optional; one column is a plain list.
    full = any(len(row) == len(header) for row in body)
    if len(header) < 2:
        return []
    return [
        line for line, row in rows.items() if any(row[len(header) :]) or (full and len(row) < len(header))
    ]
