"""The pause switch for a place that an operator typed. Each act returns what to tell the operator."""

import re

from sqlalchemy import Connection, inspect

from app.config.settings import Settings
from app.domain.errors import MenshenError
from app.domain.pull import RepositoryRef
from app.store import operations, pauses, pulls, repositories, tables
from app.store.database import SQLITE_FILE, Database

MAX_REASON = 500


class Switch:
    def __init__(self, settings: Settings, repository: str | None, branch: str, actor: str) -> None:
        """No repository means all of them, and so does an empty branch."""
        if re.search(r"[\s*?\[]", branch):
            raise MenshenError("--branch takes one branch's name; for a pattern, use a freeze in the policy")
        self._database = _existing_database(settings)
        self._branch, self._actor = branch.removeprefix("refs/heads/"), actor
        with self._database.read() as connection:
            self._repository = _find(connection, settings, repository) if repository else None
        self._place = _describe(self._repository.key if self._repository else "", self._branch)

    def pause(self, reason: str) -> str:
        if not 0 < len(reason.strip()) <= MAX_REASON:
            raise MenshenError(f"--reason takes 1 to {MAX_REASON} characters")
        with self._database.write() as connection:
            pauses.pause(connection, self._repository, self._branch, self._actor, reason.strip())
            waiting = len(pulls.active(connection, *pauses.covering(self._repository, self._branch)))
        return f"Paused merging into {self._place}. Open pull requests affected: {waiting}."

    def resume(self) -> str:
        with self._database.write() as connection:
            lifted = pauses.resume(connection, self._repository, self._branch, self._actor)
            left = "".join(
                f"\nStill paused: {_describe(row.repository, row.branch)}: {row.reason}"
                for row in operations.pauses(connection)
            )
        if not lifted:
            raise MenshenError(f"there is no pause for just {self._place}{left}")
        return f"Lifted the pause on {self._place}.{left}"


def _existing_database(settings: Settings) -> Database:
    """A pause written into a new, empty database would stop nothing."""
    url = settings.database_url.get_secret_value() if settings.database_url else None
    if url or (settings.data_dir / SQLITE_FILE).exists():
        database = Database(url, settings.data_dir)
        with database.read() as connection:
            if inspect(connection).has_table(tables.pauses.name):
                return database
    place = "at database_url" if url else f"in {settings.data_dir.absolute()}"
    raise MenshenError(f"the service has never run with the database {place}; give its own --config")


def _find(connection: Connection, settings: Settings, typed: str) -> RepositoryRef:
    forge, _, name = typed.rpartition(":")
    serving = (key for key, item in settings.forges.items() if forge in ("", key) and item.mode_of(name))
    found = [ref for key in serving if (ref := repositories.as_spelt(connection, RepositoryRef(key, name)))]
    if not found:
        raise MenshenError(f"Menshen serves no repository named {typed}; write it as OWNER/REPO")
    if len(found) > 1:
        raise MenshenError(f"say which one: {' or '.join(ref.key for ref in found)}")
    return found[0]


def _describe(repository: str, branch: str) -> str:
    return f"{branch or 'every branch'} of {repository or 'every repository'}"
