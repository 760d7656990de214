"""The operator's settings for the model."""

from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from app.config.values import Duration, Section, Token, WebAddress

DEFAULT_ANSWER_TOKENS = 8192


class ModelSettings(Section):
    base_url: WebAddress
    name: str
    api_key: Token | None = None
    # The model's window, which holds the prompt and the answer.
    context_tokens: int = Field(32_768, ge=4096)
    # The longest answer, reasoning included. Left out: a quarter of the window, up to 8,192.
    answer_tokens: int | None = Field(None, ge=64)
    # Calls at one time, from one process.
    concurrency: int = Field(4, ge=1, le=64)
    # For one call, from start to end.
    timeout: Duration = Field(timedelta(minutes=10), gt=timedelta())
    # Added to every request, such as {enable_thinking: false}.
    extra: dict[str, Any] = Field(default_factory=dict)
    # How often the model may ask for more code before it must answer.
    follow_ups: int = Field(1, ge=0, le=3)
    tokens_per_pull: int = Field(1_000_000, ge=0)
    tokens_per_day: int = Field(20_000_000, ge=0)
    # Repositories whose code is never sent, such as acme/keys or secret-org/*.
    exclude: tuple[str, ...] = ()

    @field_validator("exclude")
    @classmethod
    def _repositories(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        # A pattern that can match nothing would let the code out without a word.
        if any(pattern.count("/") != 1 or "" in pattern.split("/") for pattern in patterns):
            raise ValueError("name each repository as owner/name or owner/*")
        return tuple(pattern.strip().lower().removesuffix(".git") for pattern in patterns)

    @field_validator("extra")
    @classmethod
    def _not_ours(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(fields.keys() & {"model", "messages", "max_tokens"}):
            raise ValueError(f"{taken[0]} cannot be set here; see the keys name and answer_tokens")
        return fields

    @model_validator(mode="after")
    def _room_for_a_prompt(self) -> Self:
        if self.prompt_tokens < 3000:
            raise ValueError("context_tokens must be at least 3000 more than answer_tokens")
        return self

    @property
    def longest_answer(self) -> int:
        return self.answer_tokens or min(self.context_tokens // 4, DEFAULT_ANSWER_TOKENS)

    @property
    def prompt_tokens(self) -> int:
        return self.context_tokens - self.longest_answer

    def may_read(self, repository: str) -> bool:
        return not any(fnmatchcase(repository.lower(), pattern) for pattern in self.exclude)
