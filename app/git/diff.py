"""The difference between two commits or trees."""

import re
from collections.abc import Iterator

from app.domain.change import MAX_BLOB_BYTES, Entry, FileChange, Hunk
from app.git.repository import Repository, decode

_FILE_HEADER = re.compile(rb"^diff --git ", re.MULTILINE)
_HUNK_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_DIFF = ("diff-tree", "-r", "-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


def changed_paths(repository: Repository, base: str, head: str) -> list[str]:
    """Every path whose content or mode differs. A rename gives both of its paths."""
    return decode(repository.run(*_DIFF, "--no-renames", "--name-only", base, head)).split("\0")[:-1]


def changed_files(repository: Repository, base: str, head: str) -> tuple[FileChange, ...]:
    limit = ("-c", f"core.bigFileThreshold={MAX_BLOB_BYTES}")
    output = repository.run(*limit, *_DIFF, "--find-renames", "--raw", "--patch", "--unified=0", base, head)
    listing, _, patch = output.partition(b"\0\0")
    sections = iter(_FILE_HEADER.split(patch)[1:])
    files = []
    for status, old, new in _entries(listing):
        # Git prints a change of type, such as file to symlink, as a deletion and then an addition.
        section = next(sections) + next(sections) if status == "T" else next(sections)
        hunks = tuple(
            Hunk(_span(*header.group(1, 2)), _span(*header.group(3, 4)))
            for header in _HUNK_HEADER.finditer(section)
        )
        files.append(FileChange(old, new, hunks, binary=b"\nBinary files " in section))
    return tuple(files)


def _entries(listing: bytes) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    fields = iter(decode(listing).split("\0") if listing else ())
    for record in fields:
        old_mode, new_mode, old_blob, new_blob, status = record.removeprefix(":").split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        yield (
            status,
            None if status == "A" else Entry(old_path, old_mode, old_blob),
            None if status == "D" else Entry(new_path, new_mode, new_blob),
        )


def _span(start: bytes, count: bytes | None) -> range:
    length = 1 if count is None else int(count)
    # For an empty range git names the line before the gap; we name the one after it.
    first = int(start) + (length == 0)
    return range(first, first + length)
