"""What `menshen review` is to look at: a range, one commit, or work that is not committed yet."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.domain.change import Change
from app.domain.errors import MenshenError
from app.git.diff import changed_files
from app.git.repository import Repository, decode

_SCRATCH_IDENTITY = {
    f"GIT_{role}_{part}": "menshen" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


@contextmanager
def local_change(
    directory: Path, revisions: str | None, *, staged: bool
) -> Iterator[tuple[Repository, Change]]:
    """Objects made on the way go to a scratch folder: the repository itself is never written to."""
    asked = ("--is-inside-work-tree", "--git-path", "objects", "--git-path", "index", "--show-cdup")
    inside, objects, index, *up = os.fsdecode(Repository(directory).run("rev-parse", *asked)).splitlines()
    repository = Repository(directory.joinpath(*up).resolve())
    if not revisions and inside != "true":
        raise MenshenError(f"{directory} has no work tree: name a range, such as main..topic")
    with tempfile.TemporaryDirectory(prefix="menshen-") as scratch:
        # Through the environment, since the reviewer's child processes must find those objects too.
        os.environ["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = _quoted((directory / objects).resolve())
        os.environ["GIT_OBJECT_DIRECTORY"] = scratch
        if revisions:
            target, base, head = _ends(repository, revisions)
        else:
            tip = repository.resolve("HEAD") or _empty_commit(repository)
            target = base = tip if staged else _last_pushed(repository, tip)
            head = _commit_work(repository, directory / index, Path(scratch) / "index", tip, staged=staged)
        yield repository, _describe(repository, target, base, head)


def target_branch(repository: Repository, revisions: str | None) -> str:
    """The branch whose section of the policy applies: the start of the range, or else the upstream."""
    start = revisions.partition("..")[0] if revisions else "@{upstream}"
    asked = ("--verify", "--quiet", "--symbolic-full-name", "--end-of-options", start)
    ref = decode(repository.run("rev-parse", *asked, accept=(0, 1, 128))).strip()
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref)


def _ends(repository: Repository, revisions: str) -> tuple[str, str, str]:
    """The target, the merge base and the head."""
    first, dots, last = revisions.replace("...", "..").partition("..")
    if not dots:
        head = _resolve(repository, first)
        parent = _parent(repository, head)
        return parent, parent, head
    target, head = _resolve(repository, first), _resolve(repository, last)
    if base := repository.merge_base(target, head):
        return target, base, head
    raise MenshenError(f"{revisions}: the two have no commit in common; a shallow clone needs more history")


def _parent(repository: Repository, commit: str) -> str:
    """Read from the commit itself, since a shallow clone makes its oldest one look like a root."""
    second_line = decode(repository.run("cat-file", "commit", commit)).split("\n")[1]
    if second_line.startswith("parent "):
        return _resolve(repository, second_line.removeprefix("parent "))
    return _empty_commit(repository)


def _resolve(repository: Repository, name: str) -> str:
    if commit := repository.resolve(name or "HEAD"):
        return commit
    raise MenshenError(f"{name or 'HEAD'} is not a commit in {repository.path}; does it need fetching?")


def _last_pushed(repository: Repository, tip: str) -> str:
    """The newest commit that a remote has; with no remote, where this branch left the main one."""
    published = (
        ["--remotes"]
        if repository.run("rev-parse", "--remotes")
        else ["--branches=mai[n]", "--branches=maste[r]"]
    )
    lines = decode(repository.run("rev-list", "--boundary", "--topo-order", tip, "--not", *published)).split()
    return next((line[1:] for line in lines if line.startswith("-")), tip)


def _commit_work(repository: Repository, index: Path, copy: Path, parent: str, *, staged: bool) -> str:
    if index.exists():
        shutil.copy2(index, copy)  # with its time, by which git knows what to read again
    env = {"GIT_INDEX_FILE": str(copy)}
    if not staged:
        repository.run("add", "--all", env=env)
    return _commit(repository, decode(repository.run("write-tree", env=env)).strip(), "-p", parent)


def _empty_commit(repository: Repository) -> str:
    return _commit(repository, decode(repository.run("mktree")).strip())


def _commit(repository: Repository, tree: str, *parents: str) -> str:
    return decode(
        repository.run("commit-tree", "--no-gpg-sign", *parents, tree, env=_SCRATCH_IDENTITY)
    ).strip()


def _describe(repository: Repository, target: str, base: str, head: str) -> Change:
    """A lone commit's message stands in for the pull request's title and text."""
    commits = repository.commits(base, head)
    title, _, description = (commits[0].message if len(commits) == 1 else "").partition("\n")
    return Change(base, head, changed_files(repository, base, head), title, description.strip(), target)


def _quoted(path: Path) -> str:
    """A colon would otherwise end the path."""
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'
