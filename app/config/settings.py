"""The operator's settings: menshen.yaml, overridden by MENSHEN_… variables."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import DirectoryPath, Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from app.config.dashboard_settings import DashboardSettings
from app.config.documents import Document, load_document
from app.config.forge_settings import ForgeSettings
from app.config.model_settings import ModelSettings
from app.config.policy import BUILT_IN_RUNNERS
from app.config.policy_layers import Layer, Services, check_locks, resolve_policy
from app.config.values import IN_HOME, Duration, Secret, Section, WebAddress, problems
from app.domain.errors import MenshenError

DEFAULT_FILE = Path("menshen.yaml")
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]


class RunnerSettings(Section):
    url: WebAddress
    secret: Secret = Field(min_length=1)
    # Runs that nobody asked for, at one time.
    max_automatic: int = Field(4, ge=1)


class ClaServiceSettings(Section):
    url: WebAddress
    sign_url: WebAddress | None = None


class Link(Section):
    """Shown on every pull request. {owner}, {repo} and {number} in the address are filled in."""

    label: str
    url: WebAddress


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MENSHEN_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
    )

    public_url: WebAddress | None = None
    data_dir: Annotated[Path, IN_HOME] = Path("data")
    database_url: Secret | None = None
    broker_url: Secret | None = None
    sweep_interval: Duration = Field(timedelta(seconds=60), gt=timedelta())
    forges: dict[Name, ForgeSettings] = {}
    model: ModelSettings | None = None
    dashboard: DashboardSettings = DashboardSettings()
    runners: dict[Name, RunnerSettings] = {}
    cla_services: dict[Name, ClaServiceSettings] = {}
    links: tuple[Link, ...] = ()
    templates_dir: Annotated[DirectoryPath, IN_HOME] | None = None
    # Holds a folder for each skill that every repository gets.
    skills_dir: Annotated[DirectoryPath, IN_HOME] | None = None
    policy: dict[str, Any] = {}
    # Policy keys, such as votes.lgtm, that no repository can change.
    locked: tuple[str, ...] = ()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @field_validator("database_url")
    @classmethod
    def _postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        scheme, _, rest = url.get_secret_value().partition("://")
        if scheme not in ("postgres", "postgresql", "postgresql+psycopg"):
            raise ValueError("give a postgresql+psycopg:// address, or leave it out for SQLite")
        return SecretStr(f"postgresql+psycopg://{rest}")

    @field_validator("broker_url")
    @classmethod
    def _redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("give a redis:// address, or leave it out for the in-process worker")
        return url

    @field_validator("runners")
    @classmethod
    def _not_built_in(cls, runners: dict[str, RunnerSettings]) -> dict[str, RunnerSettings]:
        if taken := sorted(runners.keys() & BUILT_IN_RUNNERS):
            raise ValueError(f"{taken[0]} is the name of a built-in runner")
        return runners

    @field_validator("locked")
    @classmethod
    def _policy_keys(cls, keys: tuple[str, ...]) -> tuple[str, ...]:
        check_locks(keys)
        return keys

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.runners and not self.public_url:
            raise ValueError("public_url: runners need it, to report back")
        if self.broker_url and not self.database_url:
            raise ValueError("database_url: separate workers need PostgreSQL")
        self.dashboard.check_against(self.forges, self.public_url)
        return self

    @property
    def operator_policy(self) -> Layer:
        return Layer(Document("settings", self.policy, None), self.policy)

    @property
    def services(self) -> Services:
        return Services(frozenset(self.runners), frozenset(self.cla_services))


def load_settings(path: Path | None) -> Settings:
    """With no path, menshen.yaml in the working directory is read if it is there."""
    if path is None and DEFAULT_FILE.exists():
        path = DEFAULT_FILE
    try:
        document = load_document(str(path), path.read_bytes()) if path else Document("settings", {}, None)
    except OSError as error:
        raise MenshenError(f"{path}: {error.strerror}") from None
    if not isinstance(document.data or {}, dict):
        raise MenshenError(str(document.fault((), "expected keys and values")))
    # A key with nothing after it means "the default".
    given: dict[str, Any] = {
        str(key): value for key, value in (document.data or {}).items() if value is not None
    }
    if reserved := [key for key in given if key.startswith("_")]:  # the library's own arguments
        raise MenshenError(str(document.fault(reserved[:1], f"{reserved[0]}: unknown key")))
    try:
        settings = Settings(**given)
    except ValidationError as error:
        # An unknown key comes first, since a misspelt one is also reported as a missing one.
        location, problem = min(problems(error, Settings), key=lambda found: "unknown key" not in found[1])
        raise MenshenError(str(document.fault(location, problem)) if path else problem) from None
    except SettingsError as error:
        raise MenshenError(f"{error}; a list or a mapping in a variable is written as JSON") from None
    if faults := resolve_policy([settings.operator_policy], "", (), settings.services).faults:
        raise MenshenError(f"{document.path}: policy.{faults[0].problem}")
    return settings
