"""One request: who is asking, in which language, and what they may see."""

import hmac
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, cast, get_args
from urllib.parse import urlsplit

from fastapi import Depends, Path, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app.config.policy_layers import resolve_policy
from app.domain.pull import PullRef, RepositoryRef
from app.domain.text import Language
from app.forges.visitors import Visitors
from app.service.access import LIST_SECONDS, PAGE_SECONDS, Sight, Visibility
from app.service.access_sessions import STRANGER, Sessions, Viewer
from app.service.interventions import Refusal
from app.service.rulebook import Rulebook
from app.service.runtime import Runtime
from app.store import repositories
from app.store.repositories import StoredRepository

SESSION = "session"
Number = Annotated[int, Path(ge=1, lt=2**31)]


class Site:
    """What the dashboard keeps between requests."""

    def __init__(self, runtime: Runtime) -> None:
        settings = runtime.settings
        self.runtime = runtime
        self.visitors = {name: Visitors(forge) for name, forge in settings.forges.items()}
        self.sessions = Sessions(runtime, self.visitors)
        self.visibility = Visibility(runtime, self.visitors)
        self.rulebook = Rulebook(runtime)
        self.language = resolve_policy([settings.operator_policy], "", (), None).policy.language
        address = urlsplit(settings.public_url or "")
        # What a proxy takes off the front of every path.
        self.prefix, self._secure = address.path, address.scheme == "https"

    def set_cookie(self, response: Response, name: str, value: str, seconds: float) -> None:
        """With no seconds, it is removed."""
        response.set_cookie(
            self.cookie_name(name), value, int(seconds), secure=self._secure, httponly=True, samesite="lax"
        )

    def cookie_name(self, name: str) -> str:
        """With this prefix a browser takes the cookie from no other subdomain."""
        return f"{'__Host-' * self._secure}menshen_{name}"


@dataclass
class Visit:
    request: Request
    viewer: Viewer = STRANGER
    by_token: bool = False
    # The page that a form was sent from.
    came_from: str = ""

    @property
    def site(self) -> Site:
        return cast(Site, self.request.app.state.site)

    @property
    def runtime(self) -> Runtime:
        return self.site.runtime

    @cached_property
    def now(self) -> datetime:
        return datetime.now(UTC)

    @cached_property
    def language(self) -> Language:
        accepted = (
            tag.strip()[:2].lower() for tag in self.request.headers.get("accept-language", "").split(",")
        )
        wishes = (self.preference("lang"), *accepted)
        return next(
            (cast(Language, wish) for wish in wishes if wish in get_args(Language)), self.site.language
        )

    def preference(self, name: str) -> str:
        return self.request.query_params.get(name) or self.cookie(name)

    def cookie(self, name: str) -> str:
        return self.request.cookies.get(self.site.cookie_name(name), "")

    @property
    def csrf_token(self) -> str:
        return hmac.digest(self.cookie(SESSION).encode(), b"csrf", "sha256").hex()

    def require_person(self) -> None:
        if not self.viewer.name:
            raise Refusal(401, "sign_in_first")

    def require_admin(self) -> None:
        self.require_person()
        if not self.viewer.admin:
            raise Refusal(403, "admins_only")

    def require_intent(self, csrf_token: str) -> None:
        """A browser sends its cookie whoever wrote the form. It never sends a token by itself."""
        self.require_person()
        if not self.by_token and not hmac.compare_digest(csrf_token.encode(), self.csrf_token.encode()):
            raise Refusal(403, "stale_form")

    @cached_property
    def known(self) -> dict[str, StoredRepository]:
        """Visible or not, by key in lower case."""
        with self.runtime.database.read() as connection:
            return {item.key.lower(): item for item in repositories.load_all(connection)}

    @cached_property
    def served(self) -> list[StoredRepository]:
        return [
            item for item in self.known.values() if self.runtime.mode_of(RepositoryRef.from_key(item.key))
        ]

    @cached_property
    def sight(self) -> Sight:
        return self.site.visibility.among(self.viewer, self.served, LIST_SECONDS)

    def visible_keys(self, only: str = "") -> tuple[str, ...]:
        """`only` is a filter: `owner/name` or `forge:owner/name`."""
        keys = (item.key for item in self.sight.repositories)
        only = only.strip().lower()
        return tuple(key for key in keys if only in ("", key.lower(), key.lower().partition(":")[2]))

    def key_of(self, typed: str) -> str:
        """As typed if it names no repository that is served now, since records outlive that."""
        keys = self.visible_keys(typed)
        return keys[0] if typed and len(keys) == 1 else typed

    def can_read(self, ref: RepositoryRef) -> bool:
        found = self.known.get(ref.key.lower())
        return bool(found and self.site.visibility.among(self.viewer, [found], PAGE_SECONDS).repositories)

    def repository(self, forge: str, owner: str, name: str) -> RepositoryRef:
        """One that is hidden is refused in the same words as one that does not exist."""
        found = self.known.get(f"{forge}:{owner}/{name}".lower())
        ref = RepositoryRef.from_key(found.key) if found else None
        if not (ref and self.runtime.mode_of(ref) and self.can_read(ref)):
            raise Refusal(404, "not_found")
        return ref


_bearer = HTTPBearer(auto_error=False, description="A token from `menshen token create`.")


def current_visit(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Visit:
    visit = Visit(request)
    # A page ignores the header, which a proxy in front may have set for its own ends.
    if bearer and is_for_api(request):
        if (viewer := visit.site.sessions.holder_of_token(bearer.credentials)) is None:
            raise Refusal(401, "bad_token")
        visit.viewer, visit.by_token = viewer, True
    elif secret := visit.cookie(SESSION):
        visit.viewer = visit.site.sessions.holder_of_session(secret)
    request.state.visit = visit
    return visit


def is_for_api(request: Request) -> bool:
    return str(request.scope["path"]).startswith("/api/v1/")


Visiting = Annotated[Visit, Depends(current_visit)]


def _admin_visit(visit: Visiting) -> Visit:
    visit.require_admin()
    return visit


def _named_pull(visit: Visiting, forge: str, owner: str, repo: str, number: Number) -> PullRef:
    return PullRef(visit.repository(forge, owner, repo), number)


def _named_repository(visit: Visiting, forge: str, owner: str, repo: str) -> RepositoryRef:
    return visit.repository(forge, owner, repo)


AdminVisiting = Annotated[Visit, Depends(_admin_visit)]
VisiblePull = Annotated[PullRef, Depends(_named_pull)]
VisibleRepository = Annotated[RepositoryRef, Depends(_named_repository)]
