"""A repository on this machine as a source of rules, for `simulate` and `check`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.cli.review_change import local_change
from app.config.settings import Settings
from app.domain.change import Change
from app.domain.errors import MenshenError
from app.gate.owners.codeowners import Dialect
from app.git.repository import Repository, decode
from app.service.rules import Neighbours, RuleSource, Snapshot


@contextmanager
def local_rules(
    settings: Settings,
    folder: Path,
    revisions: str | None,
    name: str | None,
    community: Path | None,
    dialect: Dialect,
) -> Iterator[tuple[RuleSource, Change]]:
    if community and not name:
        raise MenshenError("--community needs --name OWNER/REPO, to find the repository in sig-info.yaml")
    neighbours, objects = Neighbours(), None
    if community:
        git = Repository(community.resolve())
        objects = decode(git.run("rev-parse", "--path-format=absolute", "--git-path", "objects")).strip()
        neighbours = Neighbours(Snapshot(community.resolve().name, git, git.resolve("HEAD") or "HEAD"))
    with local_change(folder, revisions, staged=False) as (repository, change):
        if objects:  # git now looks for every repository's objects where the environment says
            os.environ["GIT_ALTERNATE_OBJECT_DIRECTORIES"] += os.pathsep + objects
        name = name or f"local/{repository.path.name.removesuffix('.git')}"
        yield RuleSource(settings, name, repository, neighbours, dialect), change
