"""A bare copy of a forge's repository. It holds nothing that cannot be fetched again."""

import base64
import fcntl
import os
import re
import shutil
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from app.domain.errors import Unavailable
from app.domain.remote import Remote
from app.git.repository import GitError, Repository, decode

_MISSING = ("couldn't find remote ref", "not our ref", "unadvertised object")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance")


class MissingRef(GitError):
    """The forge answered, and has no such branch or commit."""


@dataclass(eq=False)
class _Wish:
    refspecs: tuple[str, ...]
    granted: bool = False


_wishes: defaultdict[Path, deque[_Wish]] = defaultdict(deque)


class Mirror:
    def __init__(self, path: Path, remote: Remote) -> None:
        self.repository = Repository(path.absolute())
        self._remote = remote

    @property
    def url(self) -> str:
        return self._remote.url

    def tip(self, branch: str) -> str | None:
        """As last fetched."""
        return self._resolve(f"refs/heads/{branch}")

    def has(self, commit: str) -> bool:
        return self._resolve(commit) is not None

    def fetch_branch(self, branch: str) -> str:
        self._fetch(_branch(branch))
        return self.tip(branch) or ""

    def fetch_branches(self, branches: Collection[str]) -> None:
        if branches:
            self._fetch(*map(_branch, branches))

    def fetch_pull(self, number: int, head: str, target: str) -> str:
        """Pins the head, since the forge prunes one that is force-pushed away. Returns the target's tip."""
        try:
            self._fetch(_branch(target), f"+{head}:{_pin(number, head)}")
        except MissingRef:
            # Not every server hands out a commit by its id. The ref can be stale, so the id is checked.
            self._fetch(
                _branch(target), f"+{self._remote.pull_ref.format(number=number)}:{_pin(number, 'ref')}"
            )
            if not self.has(head):
                raise MissingRef(f"the forge's git server does not have commit {head} yet") from None
            self.repository.run("update-ref", _pin(number, head), head)
        return self.tip(target) or ""

    def ensure_pull(self, number: int, head: str, target: str, target_head: str) -> str:
        """Fetches unless the mirror already has the head, with the target where it is expected."""
        tip = self.tip(target)
        current = tip is not None and tip == target_head and self._resolve(_pin(number, head))
        return target_head if current else self.fetch_pull(number, head, target)

    def recover(self, number: int, commit: str) -> bool:
        """For an earlier head that we never fetched, or lost with the mirror."""
        if not self.has(commit):
            with suppress(MissingRef):
                self._fetch(f"+{commit}:{_pin(number, commit)}")
        return self.has(commit)

    def remote_head(self, number: int) -> str | None:
        listing = self.talk("ls-remote", self._remote.url, self._remote.pull_ref.format(number=number))
        return next(iter(listing.split()), None)

    def remote_tips(self) -> dict[str, str]:
        self.repository.path.mkdir(parents=True, exist_ok=True)
        listing = self.talk("ls-remote", "--heads", self._remote.url)
        # A branch's name may hold a full-width space.
        return {name: tip for tip, name in re.findall(r"(\w+)\trefs/heads/([^\n]+)", listing)}

    def tidy(self, unpin: Collection[int]) -> None:
        """Lets go of these pull requests' heads, and has git repack if that is due."""
        with self._exclusive():
            pins = decode(self.repository.run("for-each-ref", "--format=%(refname)", "refs/pins")).split()
            deletions = "".join(f"delete {pin}\n" for pin in pins if int(pin.split("/")[2]) in unpin)
            self.repository.run("update-ref", "--stdin", stdin=deletions.encode())
        # Refs stay loose, since a repair removes them as files.
        self.repository.run("-c", "gc.autoDetach=false", "-c", "gc.packRefs=false", "gc", "--auto", "--quiet")

    def talk(self, *arguments: str) -> str:
        """Runs a git command that reaches the forge. The token travels in the environment alone."""
        secret = base64.b64encode(f"{self._remote.username}:{self._remote.password}".encode()).decode()
        settings = {
            f"http.{self._remote.url}.extraHeader": f"Authorization: Basic {secret}",
            "http.followRedirects": "false",
            "http.lowSpeedLimit": "100",
            "http.lowSpeedTime": "120",
            "credential.helper": "",
        }
        env = {"GIT_CONFIG_COUNT": str(len(settings))}
        for index, (key, value) in enumerate(settings.items()):
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        # Git reads this one in lower case only.
        if "HTTP_PROXY" in os.environ:
            env["http_proxy"] = os.environ.get("http_proxy", os.environ["HTTP_PROXY"])
        # Git does not read the variable that Python and OpenSSL take a private CA from.
        if "SSL_CERT_FILE" in os.environ:
            env["GIT_SSL_CAINFO"] = os.environ.get("GIT_SSL_CAINFO", os.environ["SSL_CERT_FILE"])
        try:
            return decode(self.repository.run(*arguments, env=env))
        except GitError as error:
            if any(sign in str(error) for sign in _MISSING):
                raise MissingRef(str(error)) from None
            raise Unavailable(str(error)) from None

    def _resolve(self, revision: str) -> str | None:
        return self.repository.resolve(revision) if self._exists() else None

    def _exists(self) -> bool:
        return all((self.repository.path / part).exists() for part in ("HEAD", "objects", "refs"))

    def _fetch(self, *refspecs: str) -> None:
        """Threads that queue for the lock are served by one fetch, which begins after they asked."""
        path, mine = self.repository.path, _Wish(refspecs)
        _wishes[path].append(mine)
        with self._exclusive():
            if mine.granted:
                return
            batch = [_wishes[path].popleft() for _ in range(len(_wishes[path]))]
            if not self._exists():
                shutil.rmtree(path, ignore_errors=True)
                Repository(path.parent).run("init", "--quiet", "--bare", "--template=", str(path))
            if len(batch) > 1 and mine in batch:
                with suppress(MissingRef, Unavailable):  # each then finds out for itself
                    self.talk(*_FETCH, self._remote.url, *{spec for wish in batch for spec in wish.refspecs})
                    for wish in batch:
                        wish.granted = True
                    return
            try:
                self.talk(*_FETCH, self._remote.url, *refspecs)
            except Unavailable as error:
                self._repair(str(error))
                raise

    def _repair(self, error: str) -> None:
        """A killed fetch leaves lock files, and a branch can take the name of a deleted branch's folder."""
        if "cannot lock ref" in error or "unable to update local ref" in error:
            shutil.rmtree(self.repository.path / "refs" / "heads", ignore_errors=True)
            for lock in self.repository.path.glob("refs/**/*.lock"):
                lock.unlink()
        if any(sign in error for sign in ("bad object", "corrupt", "is empty")):
            shutil.rmtree(self.repository.path)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        path = self.repository.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with _lock_file(path).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def last_fetch(path: Path) -> float:
    return (_lock_file(path) if _lock_file(path).exists() else path).stat().st_mtime


def _lock_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.lock")


def _branch(name: str) -> str:
    return f"+refs/heads/{name}:refs/heads/{name}"


def _pin(number: int, name: str) -> str:
    return f"refs/pins/{number}/{name}"
