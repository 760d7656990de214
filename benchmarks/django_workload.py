"""Pull requests made from two Django releases, for benchmarks that compare reviewers.

The base is Django 5.1's sdist. The Python files that differ in 5.2 are sorted and shuffled with a fixed
seed, and a pull request takes some of them from 5.2. The sdists are downloaded with pip on first use.
"""

import random
import subprocess
import tarfile
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from app.domain.change import Change
from app.git.diff import changed_files
from app.git.repository import Repository, decode

OLD, NEW = "5.1", "5.2"
SIZES = (3, 30, 300)
TITLE = "Update to Django 5.2"
DEFAULT_FOLDER = Path(tempfile.gettempdir()) / "menshen-django-workload"
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Bench"), ("EMAIL", "bench@example.test"), ("DATE", "2025-01-01T00:00Z"))
}


@dataclass(frozen=True)
class Workload:
    # Bare. Its branch `main` is the base, and `next` the newer release.
    repository: Repository
    base: str
    # The newer text of each file that differs, in the shuffled order.
    newer: dict[str, bytes]

    def files(self, count: int, skip: int = 0) -> dict[str, bytes]:
        return dict(list(self.newer.items())[skip : skip + count])

    def commit(self, parent: str, files: Mapping[str, bytes], message: str = TITLE) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            env = _IDENTITY | {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.repository.run("read-tree", parent, env=env)
            modes = {path: entry.mode for path, entry in self.repository.tree(parent).items()}
            blobs = {path: self._git("hash-object", "-w", "--stdin", stdin=files[path]) for path in files}
            entries = "".join(f"{modes.get(path, '100644')} {blobs[path]}\t{path}\n" for path in files)
            self.repository.run("update-index", "--index-info", stdin=entries.encode(), env=env)
            return self._git("commit-tree", self._git("write-tree", env=env), "-p", parent, "-m", message)

    def change(self, files: Mapping[str, bytes], base: str | None = None) -> Change:
        base = base or self.base
        head = self.commit(base, files)
        return Change(base, head, changed_files(self.repository, base, head), TITLE)

    def _git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = _IDENTITY) -> str:
        return decode(self.repository.run(*arguments, stdin=stdin, env=env)).strip()


def load_workload(folder: Path = DEFAULT_FOLDER) -> Workload:
    """Builds the repository in `folder`, unless it is there already."""
    folder.mkdir(parents=True, exist_ok=True)
    repository = Repository(folder)
    repository.run("init", "--quiet", "--bare", "--initial-branch=main")
    for branch, version in (("main", OLD), ("next", NEW)):
        if not repository.resolve(branch):
            _import_release(repository, branch, version)
    old, new = repository.tree("main"), repository.tree("next")
    paths = sorted(p for p in old if p.endswith(".py") and p in new and old[p].blob != new[p].blob)
    random.Random(1).shuffle(paths)
    texts = repository.blobs((new[path].blob for path in paths), max_bytes=2**30)
    return Workload(repository, repository.resolve("main") or "", {p: texts[new[p].blob] for p in paths})


def _import_release(repository: Repository, branch: str, version: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        download = ("pip", "download", "--quiet", "--no-deps", "--no-binary=django", f"--dest={scratch}")
        subprocess.run([*download, f"django=={version}"], check=True)
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as sdist:
            sdist.extractall(scratch, filter="data")
            top = Path(scratch) / sdist.getnames()[0].partition("/")[0]
        env = _IDENTITY | {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_WORK_TREE": str(top)}
        repository.run("add", "--all", "--force", env=env)
        tree = decode(repository.run("write-tree", env=env)).strip()
        commit = decode(repository.run("commit-tree", tree, "-m", f"Django {version}", env=env)).strip()
    repository.run("update-ref", f"refs/heads/{branch}", commit)
    repository.run("repack", "-adq")
