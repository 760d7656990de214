"""Asking a forge what a visitor may read, as that visitor. None of this draws on the bot's call budget."""

from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

from app.config.forge_settings import ForgeSettings
from app.domain.errors import MenshenError, Unavailable
from app.forges.api import json_of
from app.forges.common import login
from app.forges.gitcode.api import api_url as gitcode_api_url
from app.forges.github.api import api_url as github_api_url

TIMEOUT = httpx.Timeout(5, connect=3)


class TokenRefused(MenshenError):
    """It has expired, or its owner has withdrawn it."""


@dataclass(frozen=True)
class Dialect:
    label: str
    api_url: str
    authorize_url: str
    token_url: str
    scope: str
    # Asked for only where a private repository is served, since it grants far more than we use.
    private_scope: str
    # A short list under a repository, given only to those who may read its pull requests.
    pulls_path: str
    pkce: bool = True
    # The token endpoint is documented to take the grant in its query.
    grant_in_query: bool = False


def dialect_of(settings: ForgeSettings) -> Dialect:
    url = settings.url
    github_style = (f"{url}/login/oauth/authorize", f"{url}/login/oauth/access_token")
    match settings.kind:
        case "gitea":
            # Always the same scope: Gitea refuses a second grant with another.
            return Dialect(
                "Gitea", f"{url}/api/v1", *github_style, "read:user read:repository", "", "pulls/pinned"
            )
        case "github":
            return Dialect("GitHub", github_api_url(url), *github_style, "", "repo", "pulls?per_page=1")
        case "gitcode":
            return Dialect(
                "GitCode",
                gitcode_api_url(url),
                f"{url}/oauth/authorize",
                f"{url}/oauth/token",
                "all_user",
                "all_projects all_pr",
                "pulls?per_page=1",
                pkce=False,
                grant_in_query=True,
            )


class Visitors:
    """Only a plain yes counts. A redirect, or an error inside a 200, is a no."""

    def __init__(self, settings: ForgeSettings) -> None:
        self._url = settings.url
        self.dialect = dialect_of(settings)
        # A cookie set for one visitor must not answer for the next.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=()))
        self._client = httpx.Client(timeout=TIMEOUT, cookies=no_cookies, headers={"User-Agent": "menshen"})

    def anyone_can_read(self, repository: str) -> bool:
        """Begins a clone with no credentials. A "public" flag can be true on a members-only forge."""
        address = f"{self._url}/{repository}.git/info/refs?service=git-upload-pack"
        response = self._get(address, {"Git-Protocol": "version=2", "User-Agent": "git/menshen"})
        kind: str = response.headers.get("content-type", "")
        return response.is_success and kind.startswith("application/x-git-upload-pack-advertisement")

    def can_read(self, token: str, repository: str) -> bool:
        return isinstance(self._ask(token, f"/repos/{repository}/{self.dialect.pulls_path}"), list)

    def login_of(self, token: str) -> str:
        user = self._ask(token, "/user")
        if not (isinstance(user, dict) and login(user)):
            raise TokenRefused("the forge does not accept the token")
        return login(user)

    def _ask(self, token: str, path: str) -> Any:
        response = self._get(self.dialect.api_url + path, {"Authorization": f"Bearer {token}"})
        return json_of(response) if response.is_success else None

    def _get(self, address: str, headers: dict[str, str]) -> httpx.Response:
        try:
            response = self._client.get(address, headers=headers)
        except httpx.RequestError as error:
            raise Unavailable(f"GET {address}: {type(error).__name__}") from None
        limited = response.status_code == 403 and "rate limit" in response.text.lower()
        if limited or response.status_code == 429 or response.is_server_error:
            raise Unavailable(f"GET {address}: {response.status_code}")
        return response
