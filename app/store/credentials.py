"""Sign-in links, sessions and API tokens. Only a digest of each secret is kept."""

import hashlib
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from app.store.tables import credentials


class Kind(StrEnum):
    LINK = "link"
    SESSION = "session"
    TOKEN = "token"


@dataclass(frozen=True)
class Credential:
    kind: Kind
    # A login, or a token's name.
    name: str
    expires_at: datetime
    admin: bool = False
    # For a person: the forge that vouched for them, and its tokens, which only their cookie can unseal.
    forge: str | None = None
    sealed: str | None = None
    # For a token: patterns for the private repositories that it may read.
    repositories: tuple[str, ...] = ()


_COLUMNS = [credentials.c[name] for name in Credential.__dataclass_fields__]


def new_secret() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def add(connection: Connection, secret: str, credential: Credential) -> None:
    # Links stay, to tell that this is not the first start.
    connection.execute(delete(credentials).where(~_unexpired(), credentials.c.kind != Kind.LINK))
    connection.execute(insert(credentials), asdict(credential) | {"digest": digest(secret)})


def find(connection: Connection, kind: Kind, secret: str) -> Credential | None:
    row = connection.execute(select(*_COLUMNS).where(_is(kind, secret))).first()
    return Credential(*row) if row else None


def use_up(connection: Connection, kind: Kind, secret: str) -> bool:
    """Of several callers, one gets True."""
    past = datetime.now(UTC) - timedelta(days=1)
    ended = update(credentials).where(_is(kind, secret)).values(expires_at=past, sealed=None)
    return bool(connection.execute(ended).rowcount)


def reseal(connection: Connection, secret: str, sealed: str) -> None:
    connection.execute(update(credentials).where(_is(Kind.SESSION, secret)).values(sealed=sealed))


def has_made_link(connection: Connection) -> bool:
    return connection.scalar(select(credentials.c.kind).where(credentials.c.kind == Kind.LINK)) is not None


def tokens(connection: Connection) -> list[Credential]:
    found = select(*_COLUMNS).where(credentials.c.kind == Kind.TOKEN, _unexpired())
    return [Credential(*row) for row in connection.execute(found.order_by(credentials.c.name))]


def revoke_token(connection: Connection, name: str) -> bool:
    named = delete(credentials).where(credentials.c.kind == Kind.TOKEN, credentials.c.name == name)
    return bool(connection.execute(named).rowcount)


def _unexpired() -> ColumnElement[bool]:
    return credentials.c.expires_at > datetime.now(UTC)


def _is(kind: Kind, secret: str) -> ColumnElement[bool]:
    return (credentials.c.digest == digest(secret)) & (credentials.c.kind == kind) & _unexpired()
