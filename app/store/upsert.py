"""INSERT … ON CONFLICT, which both databases have but SQLAlchemy builds apart for each."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Executable, Table

if TYPE_CHECKING:
    from sqlalchemy.dialects.postgresql import Insert


def insert_into(dialect: str, table: Table) -> "Insert":
    statement: Insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    return statement


def upsert(connection: Connection, table: Table, *rows: Mapping[str, Any]) -> None:
    """Where the primary key is taken, sets the given columns and leaves the rest."""
    if rows:
        connection.execute(_statement(connection.dialect.name, table, tuple(rows[0])), list(rows))


def insert_new(connection: Connection, table: Table, *rows: Mapping[str, Any]) -> None:
    """Skips rows that are already there."""
    if rows:
        connection.execute(_statement(connection.dialect.name, table, ()), list(rows))


@cache
def _statement(dialect: str, table: Table, columns: tuple[str, ...]) -> Executable:
    statement = insert_into(dialect, table)
    if not (changed := {name: statement.excluded[name] for name in columns if not table.c[name].primary_key}):
        return statement.on_conflict_do_nothing()
    return statement.on_conflict_do_update(index_elements=table.primary_key.columns, set_=changed)
