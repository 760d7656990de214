"""Column types that behave alike on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    DateTime,
    Dialect,
    Integer,
    Text,
    TypeDecorator,
    cast,
    extract,
    func,
)

# SQLite counts up by itself only in a column declared INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")


class Moment(TypeDecorator[datetime]):
    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=value.tzinfo or UTC) if value else None


class Words(TypeDecorator[str]):
    """Text from outside, which may hold the one character that PostgreSQL refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value.replace("\0", "\ufffd") if value else value


class Stored(TypeDecorator[Any]):
    """One of our own types, as JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else _adapter(self.kind).dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else _adapter(self.kind).validate_json(value)


def day_of(connection: Connection, moment: ColumnElement[datetime]) -> ColumnElement[Any]:
    """In UTC. SQLite gives it as text."""
    return func.date(moment if connection.dialect.name == "sqlite" else func.timezone("UTC", moment))


def seconds_between(
    connection: Connection, start: ColumnElement[datetime], end: ColumnElement[datetime]
) -> ColumnElement[int]:
    """PostgreSQL's `extract` computes in decimals, which takes several times as long."""
    if connection.dialect.name == "sqlite":
        return extract("epoch", end) - extract("epoch", start)
    return cast(func.date_part("epoch", end - start), BigInteger)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
