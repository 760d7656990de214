"""A GitHub App, which has a short-lived token for each account that installed it."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from app.domain.errors import MenshenError
from app.forges.common import login
from app.forges.errors import NotFound
from app.forges.github.api import GitHubApi

# Long enough for git to begin with a token that it was handed.
RENEW_BEFORE = timedelta(minutes=10)
RELIST_SECONDS = 60


class Installations:
    def __init__(self, base_url: str, app_id: str, private_key_file: Path) -> None:
        self._app_id = app_id
        self._key_file = private_key_file
        # The App's own calls have an allowance apart from those of its installations.
        self._api = GitHubApi(base_url, lambda _: self._sign(), None)
        self._ids: dict[str, int] = {}
        self._relist_at = 0.0
        self._tokens: dict[str, tuple[str, datetime]] = {}

    def login(self) -> str:
        return f"{self._api.get('/app')['slug']}[bot]".lower()

    def accounts(self) -> list[str]:
        listed = self._api.paged("/app/installations")
        self._ids = {login(item["account"]): item["id"] for item in listed if not item.get("suspended_at")}
        self._relist_at = time.monotonic() + RELIST_SECONDS
        return [account for account in self._ids if account]

    def token_for(self, account: str) -> str:
        token, expires_at = self._tokens.get(account, ("", None))
        if expires_at and expires_at - self._api.clock_offset - datetime.now(UTC) > RENEW_BEFORE:
            return token
        if time.monotonic() >= self._relist_at:
            self.accounts()
        if account not in self._ids:
            raise NotFound("sign in", 404, f"the GitHub App is not installed for {account}")
        issued = self._api.request("POST", f"/app/installations/{self._ids[account]}/access_tokens").json()
        self._tokens[account] = (issued["token"], datetime.fromisoformat(issued["expires_at"]))
        return str(issued["token"])

    def point_webhook(self, config: dict[str, str]) -> None:
        self._api.request("PATCH", "/app/hook/config", json=config)

    def _sign(self) -> str:
        import jwt

        now = datetime.now(UTC) + self._api.clock_offset
        # GitHub refuses one from the future, or one that lasts over ten minutes.
        claims = {"iss": self._app_id, "iat": now - timedelta(minutes=1), "exp": now + timedelta(minutes=8)}
        try:
            return jwt.encode(claims, self._key_file.read_bytes(), "RS256")
        except (OSError, ValueError, TypeError, AttributeError, jwt.PyJWTError):
            raise MenshenError(f"{self._key_file} cannot be read as a GitHub App's private key") from None
