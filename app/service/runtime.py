"""What one process holds: its settings, its database and its connections to the forges."""

from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from app.config.forge_settings import Mode
from app.config.settings import Settings
from app.domain.pull import PullRef, RepositoryRef
from app.forges.forge import Forge
from app.forges.kinds import connect
from app.git.mirror import Mirror
from app.service.directory import Directory
from app.store import repositories
from app.store.budgets import SharedBudget
from app.store.database import Database


class Runtime:
    def __init__(self, settings: Settings, database: Database | None = None) -> None:
        self.settings = settings
        url = settings.database_url.get_secret_value() if settings.database_url else None
        self.database = database or Database(url, settings.data_dir)

    @cached_property
    def forges(self) -> dict[str, Forge]:
        return {
            name: connect(name, item, self.budget_of(name)) for name, item in self.settings.forges.items()
        }

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.forges)

    def budget_of(self, forge: str) -> SharedBudget:
        settings = self.settings.forges[forge]
        return SharedBudget(self.database, settings.budget_key, settings.call_limits)

    def sweep_interval(self, forge: str) -> timedelta:
        """The setting, stretched until one list for each repository and each pattern fits the budget."""
        budget = self.budget_of(forge)
        sharing = {name: item for name, item in self.settings.forges.items() if item.budget_key == budget.key}
        with self.database.read() as connection:
            lists = repositories.count_swept(connection, sharing)
        lists += sum(len(item.repositories) for item in sharing.values())
        return max(self.settings.sweep_interval, timedelta(seconds=lists * budget.seconds_per_list))

    def forge_of(self, repository: RepositoryRef) -> Forge:
        return self.forges[repository.forge]

    def mode_of(self, repository: RepositoryRef) -> Mode | None:
        """None for a repository that is not served, or is no longer."""
        forge = self.settings.forges.get(repository.forge)
        return forge.mode_of(repository.name) if forge else None

    def repository(self, ref: RepositoryRef) -> repositories.StoredRepository:
        """Asks the forge about one that is new to us, or whose mode has changed."""
        with self.database.read() as connection:
            known = repositories.load(connection, ref)
        if known and known.mode == self.mode_of(ref):
            return known
        info = replace(self.forge_of(ref).repository(ref.name), name=ref.name)
        with self.database.write() as connection:
            return repositories.register(connection, ref.forge, info, self.mode_of(ref))

    def mirror_of(self, repository: RepositoryRef) -> Mirror:
        path = (
            self.settings.data_dir / "mirrors" / repository.forge / f"{quote(repository.name, safe='')}.git"
        )
        return Mirror(path, self.forge_of(repository).remote(repository.name))

    def mirrors_on_disk(self) -> list[tuple[RepositoryRef, Path]]:
        paths = self.settings.data_dir.glob("mirrors/*/*.git")
        return [(RepositoryRef(path.parent.name, unquote(path.stem)), path) for path in paths]

    def page_url(self, ref: PullRef) -> str | None:
        """The pull request's page on our dashboard."""
        base = self.settings.public_url
        return base and f"{base}/pulls/{ref.repository.forge}/{ref.repository.name}/{ref.number}"
