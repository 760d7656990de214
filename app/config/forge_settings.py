"""The operator's settings for one forge."""

from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr

from app.config.values import Login, Section, WebAddress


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
    token: SecretStr
    webhook_secret: SecretStr | None = None
    # Still accepted while the forge's webhooks move to the new secret.
    previous_webhook_secret: SecretStr | None = None
    repositories: list[Annotated[Served, BeforeValidator(_served)]] = Field(min_length=1)
    mode: Mode = Mode.GATE
    # Accounts that are robots though the forge does not say so.
    bots: frozenset[Login] = frozenset({"ascend-robot", "cann-robot", "atomgit-bot"})
    # Where sig-info.yaml and the old robots' shared files are. By default, beside each repository.
    community_repository: str | None = "{owner}/community"
    infrastructure_repository: str | None = "{owner}/infrastructure"

    def mode_of(self, repository: str) -> Mode | None:
        """None if the repository is not served. An exact name wins, and then the last pattern."""
        matches = [item for item in self.repositories if fnmatchcase(repository.lower(), item.name.lower())]
        matches.sort(key=lambda item: "*" not in item.name)
        return (matches[-1].mode or self.mode) if matches else None
