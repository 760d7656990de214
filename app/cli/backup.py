"""`menshen backup` and `menshen restore`. Together they also move a service from SQLite to PostgreSQL."""

import getpass
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import ConfigFile
from app.domain.errors import MenshenError

if TYPE_CHECKING:
    from app.store.database import Database


def backup(file: Annotated[Path, typer.Argument(help="A new file.")], config: ConfigFile = None) -> None:
    """Copy the database into one file, while the service runs. Mirrors and caches need no backup."""
    from app.store import copying
    from app.store.database import SQLITE_FILE

    if file.exists() or not file.parent.is_dir():
        raise MenshenError(f"{file}: give the name of a new file, in a folder that exists")
    with _scratch(file.parent) as (folder, copy):
        rows = copying.back_up(_configured(config, must_exist=True), _migrated(copy))
        copy.engine.dispose()  # which folds the write-ahead log into the file
        (folder / SQLITE_FILE).chmod(0o600)
        (folder / SQLITE_FILE).rename(file)
    print(f"Backed up {rows:,} rows to {file}.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], config: ConfigFile = None
) -> None:
    """Fill an empty database from a backup. Merging is then paused until `menshen resume --all`."""
    from app.store import copying
    from app.store.database import SQLITE_FILE

    with _scratch(None) as (folder, copy):
        # A backup of an earlier release is migrated, and that is done to a copy of it.
        shutil.copyfile(file, folder / SQLITE_FILE)
        if not copy.has_schema():
            raise MenshenError(f"{file} is not a backup made by `menshen backup`")
        target = _configured(config, must_exist=False)
        rows = copying.restore(_migrated(copy), _migrated(target), f"{getpass.getuser()} (command line)")
    print(f"Restored {rows:,} rows. Merging is paused until you run `menshen resume --all`.")


def _configured(config: Path | None, *, must_exist: bool) -> "Database":
    from app.config.settings import load_settings
    from app.service.runtime import Runtime

    database = Runtime(load_settings(config)).database
    if must_exist and not database.has_schema():
        raise MenshenError("the database is empty; are these the settings that the service runs with?")
    return database


def _migrated(database: "Database") -> "Database":
    from app.store.migrate import migrate

    migrate(database)
    return database


@contextmanager
def _scratch(parent: Path | None) -> Iterator[tuple[Path, "Database"]]:
    from app.store.database import Database

    with tempfile.TemporaryDirectory(prefix=".menshen-", dir=parent) as folder:
        yield Path(folder), Database(None, Path(folder))
