"""The forges that we speak to, by the `kind` in the settings."""

from collections.abc import Callable

from app.config.forge_settings import ForgeSettings
from app.forges.budget import Budget
from app.forges.forge import Forge, Webhooks
from app.forges.gitcode.forge import GitCode
from app.forges.gitcode.webhooks import GitCodeWebhooks
from app.forges.gitea.forge import Gitea
from app.forges.gitea.webhooks import GiteaWebhooks
from app.forges.github.forge import GitHub
from app.forges.github.webhooks import GitHubWebhooks

_KINDS: dict[str, tuple[Callable[[str, ForgeSettings, Budget | None], Forge], Webhooks]] = {
    "gitcode": (GitCode, GitCodeWebhooks()),
    "gitea": (Gitea, GiteaWebhooks()),
    "github": (GitHub, GitHubWebhooks()),
}


def connect(name: str, settings: ForgeSettings, budget: Budget | None = None) -> Forge:
    return _KINDS[settings.kind][0](name, settings, budget)


def webhooks_of(settings: ForgeSettings) -> Webhooks:
    return _KINDS[settings.kind][1]
