"""What the reviewer needs from a language model, and from whoever pays for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from app.domain.errors import MenshenError

# For sizing prompts without a tokenizer: one Chinese character, and a little less than a token of code.
BYTES_PER_TOKEN = 3


def estimate_tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN + 1


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.system) + estimate_tokens(self.user)


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    answer_tokens: int = 0
    calls: int = 0
    # Summed over the calls, which overlap.
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.answer_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.answer_tokens + other.answer_tokens,
            self.calls + other.calls,
            self.seconds + other.seconds,
        )


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage
    # Anything but "finished" means that the text is only a beginning.
    ending: Literal["finished", "too_long", "broken_off"]


class PromptTooLong(MenshenError):
    pass


class ModelRefused(MenshenError):
    """A wrong key, name or field: asking again would not help."""


class OverBudget(MenshenError):
    def __init__(self, period: Literal["pull", "day"]) -> None:
        super().__init__(f"the token budget for the {period} is spent")
        self.period = period


class Superseded(MenshenError):
    """Nobody wants this review any more."""


class Model(Protocol):
    def ask(self, prompt: Prompt, wanted: Callable[[], bool]) -> Answer:
        """Breaks off once `wanted` says no. Raises Unavailable, Postponed, PromptTooLong or ModelRefused."""


class Account(Protocol):
    """One pull request's budget, and the answers that it has paid for. Safe to share between threads."""

    def reserve(self, purpose: str, tokens: int, spare: int) -> int:
        """Holds tokens for one call and returns its number. Raises OverBudget unless `spare` more remain."""

    def settle(self, call: int, usage: Usage) -> None: ...

    def answers(self) -> Mapping[str, str]: ...

    def remember(self, answers: Mapping[str, str]) -> None: ...
