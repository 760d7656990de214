"""Reading a git repository through its objects, so that a bare one serves as well as a checkout."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from app.domain.change import Commit, Entry
from app.domain.errors import MenshenError

TIME_LIMIT_SECONDS = 1800  # the first fetch of a large repository is the slowest call


class GitError(MenshenError):
    pass


def decode(output: bytes) -> str:
    """Paths and messages. A byte that is not UTF-8 is kept as an escape, so distinct paths stay distinct."""
    return output.decode(errors="backslashreplace")


@dataclass(frozen=True)
class Repository:
    path: Path

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        accept: tuple[int, ...] = (0,),
    ) -> bytes:
        done = subprocess.run(
            ["git", "-C", str(self.path), *arguments],
            input=stdin,
            capture_output=True,
            check=False,
            timeout=TIME_LIMIT_SECONDS,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **(env or {})},
        )
        if done.returncode not in accept:
            command = next(word for word in arguments if not word.startswith("-") and "=" not in word)
            raise GitError(f"git {command}: {' '.join(decode(done.stderr).split())}")
        return done.stdout

    def resolve(self, revision: str) -> str | None:
        """The commit that a name or id stands for, if it is here."""
        found = self.run(
            "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}", accept=(0, 1)
        )
        return decode(found).strip() or None

    def merge_base(self, one: str, other: str) -> str | None:
        return decode(self.run("merge-base", one, other, accept=(0, 1))).strip() or None

    def count_commits(self, base: str, head: str) -> int:
        return int(self.run("rev-list", "--count", f"{base}..{head}"))

    def commits(self, base: str, head: str) -> list[Commit]:
        """Oldest first, with the addresses as committed: a .mailmap does not apply."""
        log = self.run("log", "-z", "--reverse", "--format=%H%n%P%n%an%n%ae%n%ce%n%B", f"{base}..{head}")
        records = (record.split("\n", 5) for record in decode(log).split("\0") if record)
        return [
            Commit(sha, name, author, committer, text.strip(), is_merge=" " in parents)
            for sha, parents, name, author, committer, text in records
        ]

    def tree(self, revision: str) -> dict[str, Entry]:
        entries = {}
        for record in decode(self.run("ls-tree", "-rz", "--full-tree", revision)).split("\0")[:-1]:
            details, path = record.split("\t", 1)
            mode, _, blob = details.split()
            entries[path] = Entry(path, mode, blob)
        return entries

    def blobs(self, ids: Iterable[str], max_bytes: int) -> dict[str, bytes]:
        """Contents by object id. Those that are missing or larger than `max_bytes` are left out."""
        listing = self.run("cat-file", "--batch-check", stdin=_lines(set(ids)))
        rows = (line.split() for line in decode(listing).splitlines())
        sizes = {row[0]: int(row[2]) for row in rows if row[1] == "blob" and int(row[2]) <= max_bytes}
        if not sizes:
            return {}
        output = self.run("cat-file", "--batch", stdin=_lines(sizes))
        contents, position = {}, 0
        for blob, size in sizes.items():
            start = output.index(b"\n", position) + 1
            contents[blob] = output[start : start + size]
            position = start + size + 1
        return contents


def require_git() -> None:
    """Trial merges without a work tree came with git 2.38. The review searches with Perl's patterns."""
    found = decode(Repository(Path("/")).run("--version")) if shutil.which("git") else "no git"
    if tuple(map(int, re.findall(r"\d+", found)[:2])) < (2, 38):
        raise GitError(f"git 2.38 or newer is needed, and this machine has {found.strip()}")
    try:
        Repository(Path(__file__).parent).run("grep", "--no-index", "-qP", "PCRE", "--", "repository.py")
    except GitError as error:
        raise GitError(f"a git that was built with PCRE is needed ({error})") from error


def _lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
