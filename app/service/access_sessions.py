"""Who is asking: sign-in links, sessions and API tokens."""

import base64
import hmac
import json
import threading
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from cachetools import TTLCache

from app.domain.errors import MenshenError, Unavailable
from app.domain.text import message
from app.domain.verdict import AuditRecord
from app.forges.visitors import TokenRefused, Visitors
from app.service.runtime import Runtime
from app.store import audit, credentials
from app.store.credentials import Credential, Kind

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

    from app.forges.oauth import Grant, OAuth

LINK_LIFE, SESSION_LIFE = timedelta(days=1), timedelta(days=7)
# How long the forge's word that a person is still who they were is good for.
CONFIRMED_SECONDS = 30
# No forge allows brackets in a login, so nobody can pass for the operator or a token.
OPERATOR = "(operator)"
TOKEN_PREFIX = "menshen_"
SIGN_IN, TOKEN_MADE, TOKEN_REVOKED = "sign_in", "token_made", "token_revoked"


@dataclass(frozen=True)
class Viewer:
    """A stranger has no name. Only a person who signed in through a forge has a `forge`."""

    name: str = ""
    admin: bool = False
    forge: str | None = None
    forge_token: str = field(default="", repr=False)
    repositories: tuple[str, ...] = ()


STRANGER = Viewer()


def make_link(runtime: Runtime, address: str) -> str:
    """Signs in as the operator, once. `address` is where the service listens, for want of a public_url."""
    secret = credentials.new_secret()
    with runtime.database.write() as connection:
        credentials.add(connection, secret, Credential(Kind.LINK, OPERATOR, datetime.now(UTC) + LINK_LIFE))
    return f"{runtime.settings.public_url or address}/sign-in/link?code={secret}"


def first_link(runtime: Runtime, address: str) -> str | None:
    with runtime.database.read() as connection:
        made = credentials.has_made_link(connection)
    return None if made else make_link(runtime, address)


def make_token(
    runtime: Runtime, name: str, life: timedelta, *, admin: bool, repositories: tuple[str, ...]
) -> str:
    secret = TOKEN_PREFIX + credentials.new_secret()
    token = Credential(Kind.TOKEN, name, datetime.now(UTC) + life, admin, repositories=repositories)
    with runtime.database.write() as connection:
        if any(other.name == name for other in credentials.tokens(connection)):
            raise MenshenError(f"there is a token named {name} already; revoke it first")
        credentials.add(connection, secret, token)
        audit.add(
            connection, None, AuditRecord(OPERATOR, TOKEN_MADE, "", (message("audit.typed", text=name),))
        )
    return secret


def revoke_token(runtime: Runtime, name: str) -> None:
    with runtime.database.write() as connection:
        if not credentials.revoke_token(connection, name):
            raise MenshenError(f"no token is named {name}")
        audit.add(
            connection, None, AuditRecord(OPERATOR, TOKEN_REVOKED, "", (message("audit.typed", text=name),))
        )


class Sessions:
    def __init__(self, runtime: Runtime, visitors: dict[str, Visitors]) -> None:
        self._runtime, self._visitors = runtime, visitors
        self._confirmed: TTLCache[str, bool] = TTLCache(10_000, CONFIRMED_SECONDS)
        self._lock = threading.Lock()
        self._refreshing = threading.Lock()

    def oauth(self, forge: str) -> "OAuth":
        from app.forges.oauth import OAuth

        settings = self._runtime.settings
        callback = f"{settings.public_url}/sign-in/{forge}/callback"
        return OAuth(self._visitors[forge].dialect, settings.dashboard.oauth[forge], callback)

    def open_with_link(self, code: str) -> str | None:
        """Returns the session's secret."""
        with self._runtime.database.write() as connection:
            valid = credentials.use_up(connection, Kind.LINK, code)
        return self._open(credentials.new_secret(), OPERATOR) if valid else None

    def open_with_grant(self, forge: str, grant: "Grant") -> str:
        secret, login = credentials.new_secret(), self._visitors[forge].login_of(grant.access_token)
        return self._open(secret, login, forge, _seal(secret, grant))

    def close(self, secret: str) -> None:
        with self._runtime.database.write() as connection:
            credentials.use_up(connection, Kind.SESSION, secret)

    def holder_of_token(self, secret: str) -> Viewer | None:
        token = self._find(Kind.TOKEN, secret)
        return Viewer(f"({token.name})", token.admin, repositories=token.repositories) if token else None

    def holder_of_session(self, secret: str) -> Viewer:
        session, dashboard = self._find(Kind.SESSION, secret), self._runtime.settings.dashboard
        if session and session.forge is None:
            return Viewer(session.name, session.admin)
        if session is None or session.forge is None or session.forge not in dashboard.oauth:
            return STRANGER
        try:
            grant = self._confirm(secret, session, session.forge)
        except TokenRefused:
            self.close(secret)
            return STRANGER
        admin = dashboard.is_admin(session.forge, session.name)
        return Viewer(session.name, admin, session.forge, grant.access_token)

    def _open(self, secret: str, name: str, forge: str | None = None, sealed: str | None = None) -> str:
        session = Credential(
            Kind.SESSION, name, datetime.now(UTC) + SESSION_LIFE, forge is None, forge, sealed
        )
        with self._runtime.database.write() as connection:
            credentials.add(connection, secret, session)
            if forge is None or self._runtime.settings.dashboard.is_admin(forge, name):
                audit.add(connection, None, AuditRecord(name, SIGN_IN, ""))
        return secret

    def _find(self, kind: Kind, secret: str) -> Credential | None:
        with self._runtime.database.read() as connection:
            return credentials.find(connection, kind, secret)

    def _confirm(self, secret: str, session: Credential, forge: str) -> "Grant":
        """A session ends when its person is disabled or renamed on the forge, or withdraws the grant."""
        grant, key = _unseal(secret, session), credentials.digest(secret)
        with self._lock:
            if key in self._confirmed and not grant.is_expiring:
                return grant
        try:
            if grant.is_expiring:
                grant = self._refresh(secret, grant, forge)
            if self._visitors[forge].login_of(grant.access_token) != session.name:
                raise TokenRefused("the account has been renamed")
        except Unavailable:  # an admin needs the dashboard most then, and others get no repository from it
            pass
        with self._lock:
            self._confirmed[key] = True
        return grant

    def _refresh(self, secret: str, old: "Grant", forge: str) -> "Grant":
        """A refresh token may work only once, so a request that comes second takes the first one's result."""
        with self._refreshing:
            if (session := self._find(Kind.SESSION, secret)) and _unseal(secret, session) != old:
                return _unseal(secret, session)
            grant = self.oauth(forge).refresh(old)
            with self._runtime.database.write() as connection:
                credentials.reseal(connection, secret, _seal(secret, grant))
            return grant


def _cipher(secret: str) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hmac.digest(secret.encode(), b"seal", "sha256")))


def _seal(secret: str, grant: "Grant") -> str:
    return _cipher(secret).encrypt(json.dumps(astuple(grant)).encode()).decode()


def _unseal(secret: str, session: Credential) -> "Grant":
    from app.forges.oauth import Grant

    return Grant(*json.loads(_cipher(secret).decrypt(session.sealed or "")))
