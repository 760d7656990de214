"""The operator's settings for one forge."""

import hashlib
import re
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FilePath, SecretStr, field_validator, model_validator

from app.config.values import IN_HOME, Duration, Login, Secret, Section, Token, WebAddress

# Calls a minute and an hour. GitHub allows 900 points a minute, and a write costs five.
_DEFAULT_LIMITS = {"gitcode": (50, 4000), "github": (180, 5000)}


class Mode(StrEnum):
    GATE = "gate"
    REVIEW = "review"  # comments only
    SHADOW = "shadow"  # writes nothing


class Served(Section):
    name: str = Field(pattern=r"^[\w.*-]+/[\w.*-]+$")
    mode: Mode | None = None


def _served(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class ForgeSettings(Section):
    kind: Literal["gitea", "gitcode", "github"]
    url: WebAddress
    token: Token = SecretStr("")
    # A GitHub App, in place of a token.
    app_id: str | None = None
    private_key_file: Annotated[FilePath, IN_HOME] | None = None
    calls_per_minute: int | None = Field(None, ge=10)
    calls_per_hour: int | None = Field(None, ge=10)
    # How long the API may trail the webhooks. By default 6s on GitCode, and no time elsewhere.
    api_lag: Duration | None = None
    # Re-runs of the forge's own checks that nobody asked for, at one time.
    max_automatic: int = Field(4, ge=1)
    webhook_secret: Secret | None = None
    # Still accepted while the forge's webhooks move to the new secret.
    previous_webhook_secret: Secret | None = None
    repositories: list[Annotated[Served, BeforeValidator(_served)]] = Field(min_length=1)
    mode: Mode = Mode.GATE
    # Accounts that are robots though the forge does not say so.
    bots: frozenset[Login] = frozenset({"ascend-robot", "cann-robot", "atomgit-bot"})
    # Where sig-info.yaml and the old robots' shared files are. By default, beside each repository.
    community_repository: str | None = "{owner}/community"
    infrastructure_repository: str | None = "{owner}/infrastructure"

    @field_validator("url")
    @classmethod
    def _not_the_api(cls, url: str) -> str:
        if re.search(r"/api/v\d$|//api\.(github|gitcode|atomgit)\.com", url):
            raise ValueError("give the address that people open in a browser, not the API's")
        return url

    @model_validator(mode="after")
    def _one_way_to_sign_in(self) -> Self:
        app = (self.app_id, self.private_key_file)
        if any(app) and self.kind != "github":
            raise ValueError("app_id and private_key_file are for a GitHub App; give a token")
        if any(app) and (self.token or not all(app)):
            raise ValueError("a GitHub App needs both app_id and private_key_file, and no token")
        if not any(app) and not self.token:
            raise ValueError("give a token")
        return self

    @property
    def call_limits(self) -> dict[int, int]:
        """The calls allowed, by the length of the window in seconds."""
        minute, hour = _DEFAULT_LIMITS.get(self.kind, (None, None))
        limits = {60: self.calls_per_minute or minute, 3600: self.calls_per_hour or hour}
        return {seconds: calls for seconds, calls in limits.items() if calls}

    @property
    def budget_key(self) -> str:
        """The same for every entry that signs in the same way, since they draw on one allowance."""
        return hashlib.sha256(
            f"{self.url} {self.app_id} {self.token.get_secret_value()}".encode()
        ).hexdigest()

    def mode_of(self, repository: str) -> Mode | None:
        """None if the repository is not served. An exact name wins, and then the last pattern."""
        matches = [item for item in self.repositories if fnmatchcase(repository.lower(), item.name.lower())]
        matches.sort(key=lambda item: "*" not in item.name)
        return (matches[-1].mode or self.mode) if matches else None
