"""Running Ruff and ty on copies of the sources, out of reach of the repository's own configuration."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from app.review.source import Source

TIME_LIMIT_SECONDS = 120
NEWEST_MINOR = 15
# A script's inline metadata can carry tool settings and dependencies to install.
_SCRIPT_METADATA = re.compile(r"^# /// script", re.MULTILINE)


@dataclass(frozen=True)
class Diagnostic:
    code: str
    path: str
    line: int
    # Counts characters from 0.
    column: int
    end_line: int
    end_column: int
    message: str


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="menshen-") as name:
        yield Path(name).resolve()


def write_sources(folder: Path, sources: Iterable[Source]) -> None:
    for source in sources:
        # Git itself stores a tree with such an entry.
        if not {"", ".", ".."} & set(source.path.split("/")):
            target = folder / source.path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(_SCRIPT_METADATA.sub("#", source.text).encode())


def run_tool(command: Sequence[str], folder: Path) -> bytes:
    done = subprocess.run(
        command,
        cwd=folder,
        env={},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=TIME_LIMIT_SECONDS,
        check=True,
    )
    return done.stdout


def run_ruff(sources: Sequence[Source], codes: Iterable[str], minor: int = NEWEST_MINOR) -> list[Diagnostic]:
    """Syntax errors, as Python 3.`minor` sees them, come with any choice of codes."""
    from ruff import find_ruff_bin

    if not sources:
        return []
    options = "--isolated --no-cache --exit-zero --preview --no-respect-gitignore --output-format=json"
    choice = [f"--target-version=py3{minor}", f"--select={','.join(codes)}", "--config=exclude=[]"]
    with scratch_folder() as folder:
        write_sources(folder, sources)
        output = run_tool([find_ruff_bin(), "check", *options.split(), *choice, "."], folder)
    return [
        Diagnostic(
            item["code"] or item["name"],
            Path(item["filename"]).relative_to(folder).as_posix(),
            item["location"]["row"],
            item["location"]["column"] - 1,
            item["end_location"]["row"],
            item["end_location"]["column"] - 1,
            item["message"],
        )
        for item in json.loads(output)
    ]
