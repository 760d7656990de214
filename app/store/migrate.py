"""Bringing the database up to this release."""

from pathlib import Path

from sqlalchemy import func, select

import app
from app.domain.errors import MenshenError
from app.store.database import Database

MIGRATIONS = Path(app.__file__).parent.parent / "migrations"
_LOCK = 0x6D656E73  # so that processes which start together migrate one after the other


def migrate(database: Database) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.write() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise MenshenError(f"the database is from a later release of Menshen: {error}") from None
