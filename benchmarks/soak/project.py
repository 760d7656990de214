"""A repository on the forge, with every commit made beforehand, since Gitea's pushes are slow."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from app.demo.gitea_actors import Person
from app.git.repository import Repository, decode

RELEASE = "v1"


class Project:
    def __init__(self, name: str, folder: Path, pusher: Person, *, automatic_ci: bool) -> None:
        self.name, self.automatic_ci = name, automatic_ci
        self._url, self._git = pusher.git_url(name), Repository(folder / name)
        self._git.path.mkdir(parents=True)
        self._git.run("init", "--quiet", "--bare", "--template=")

    def fill(self, changes: Mapping[str, str]) -> None:
        """`changes` is each new file's text. Each gets a branch, and a second commit that is not pushed."""
        pipeline = {"runner": "farm", "start": "auto" if self.automatic_ci else "command"}
        policy = yaml.safe_dump({"ci": {"pipelines": {"compile": pipeline}}})
        commits = [
            self._commit("refs/heads/main", None, ".menshen.yaml", policy),
            self._commit(f"refs/heads/{RELEASE}", "refs/heads/main", "VERSION", RELEASE),
        ]
        for path, text in changes.items():
            commits.append(self._commit(f"refs/heads/{path}", "refs/heads/main", path, text))
            commits.append(self._commit(f"refs/fixes/{path}", f"refs/heads/{path}", path, f"{text}# Fixed\n"))
        self._git.run("fast-import", "--quiet", stdin="".join(commits).encode())
        self._git.run("push", "--quiet", self._url, "main", RELEASE, *changes)

    def head(self, branch: str) -> str:
        return self._git.resolve(f"refs/heads/{branch}") or ""

    def push_fix(self, branch: str) -> str:
        self._git.run("push", "--quiet", self._url, f"refs/fixes/{branch}:refs/heads/{branch}")
        return self._git.resolve(f"refs/fixes/{branch}") or ""

    def fetch(self) -> None:
        self._git.run("fetch", "--quiet", self._url, "+refs/heads/*:refs/forge/*")

    def landed(self, target: str) -> list[tuple[str, str]]:
        """The path and the blob of every change made to the branch since the soak began, as last fetched."""
        log = self._git.run("log", "--format=", "--raw", "--no-abbrev", f"{target}..refs/forge/{target}")
        return [(line.split()[-1], line.split()[3]) for line in decode(log).splitlines()]

    def blob(self, commit: str, path: str) -> str:
        return self._git.tree(commit)[path].blob

    def _commit(self, ref: str, parent: str | None, path: str, text: str) -> str:
        message, start = f"Write {path} in {self.name}\n", f"from {parent}\n" if parent else ""
        return (
            f"commit {ref}\ncommitter ann <ann@example.test> 1700000000 +0000\n"
            f"data {len(message)}\n{message}{start}"
            f"M 644 inline {path}\ndata {len(text)}\n{text}\n"
        )
