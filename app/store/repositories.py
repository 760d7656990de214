"""The forges and repositories that we know."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, or_, select, update

from app.domain.jobs import JobKind
from app.domain.pull import RepositoryInfo, RepositoryRef
from app.store.tables import forges, jobs, repositories
from app.store.upsert import upsert


@dataclass(frozen=True)
class StoredRepository:
    key: str
    private: bool
    default_branch: str
    mode: str | None
    since: datetime
    swept_at: datetime | None
    installed: str | None
    problem: str | None


def load(connection: Connection, ref: RepositoryRef) -> StoredRepository | None:
    row = connection.execute(select(repositories).where(repositories.c.key == ref.key)).first()
    return StoredRepository(**row._mapping) if row else None


def load_all(connection: Connection) -> list[StoredRepository]:
    rows = connection.execute(select(repositories).order_by(repositories.c.key))
    return [StoredRepository(**row._mapping) for row in rows]


def as_spelt(connection: Connection, ref: RepositoryRef) -> RepositoryRef | None:
    """For a name that a person typed, in whatever letter case."""
    key = connection.scalar(
        select(repositories.c.key).where(func.lower(repositories.c.key) == ref.key.lower())
    )
    return RepositoryRef.from_key(key) if key else None


def register(connection: Connection, forge: str, info: RepositoryInfo, mode: str | None) -> StoredRepository:
    ref = RepositoryRef(forge, info.name)
    listed_at = connection.execute(select(forges.c.listed_at).where(forges.c.name == forge)).scalar_one()
    known = load(connection, ref)
    if known is None or known.mode != mode:
        known = StoredRepository(
            ref.key, True, "", mode, listed_at, swept_at=None, installed=None, problem=None
        )
    current = replace(known, private=info.private, default_branch=info.default_branch)
    if current != known:
        upsert(connection, repositories, asdict(current))
    return current


def change(connection: Connection, ref: RepositoryRef, **columns: Any) -> None:
    connection.execute(update(repositories).where(repositories.c.key == ref.key).values(columns))


def count_swept(connection: Connection, forge_names: Iterable[str]) -> int:
    theirs = or_(*(jobs.c.key.startswith(f"{name}:", autoescape=True) for name in forge_names))
    return connection.execute(select(func.count()).where(jobs.c.kind == JobKind.SWEEP, theirs)).scalar_one()


def retry_installs(connection: Connection) -> None:
    connection.execute(update(repositories).where(repositories.c.problem.is_not(None)).values(installed=None))


def save_forge(connection: Connection, name: str, listed_at: datetime, login: str | None = None) -> None:
    upsert(connection, forges, {"name": name, "listed_at": listed_at} | ({"login": login} if login else {}))


def own_login(connection: Connection, forge: str) -> str | None:
    login: str | None = connection.scalar(select(forges.c.login).where(forges.c.name == forge))
    return login
