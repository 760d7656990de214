"""One review's calls to the model: each is paid for first, and a model that keeps failing is left alone."""

import logging
import threading
from collections.abc import Callable
from enum import Enum
from typing import TypeVar

from app.domain.errors import Postponed, Unavailable
from app.domain.model import Account, Model, ModelRefused, OverBudget, Prompt, PromptTooLong, Usage
from app.domain.text import Phrase

FAILURES_IN_A_ROW = 6
RETRY_SECONDS = 60

Value = TypeVar("Value")
log = logging.getLogger(__name__)


class Trouble(Enum):
    """Why there is no answer. A server's own words are only logged, since they may name its address."""

    DOWN = Phrase("the model did not answer", "模型未响应")
    RATE_LIMITED = Phrase("the model is rate limited", "模型被限流")
    REFUSED = Phrase("the model's server refused the request", "模型服务拒绝了请求")
    NONSENSE = Phrase("its answer could not be understood", "模型的回答无法解析")
    CUT_OFF = Phrase("its answer was cut off", "模型的回答被截断")
    TOO_LONG = Phrase("too long for the model's context", "超出模型的上下文长度")
    PULL_BUDGET = Phrase("this pull request's token budget is spent", "本 PR 的 token 预算已用完")
    DAY_BUDGET = Phrase("today's token budget is spent", "今日的 token 预算已用完")
    FAULT = Phrase("an error in Menshen", "Menshen 内部错误")


class NoAnswer(Exception):
    def __init__(self, trouble: Trouble) -> None:
        self.trouble = trouble


class Calls:
    def __init__(
        self, model: Model, account: Account, longest_answer: int, wanted: Callable[[], bool]
    ) -> None:
        self._model = model
        self._account = account
        self._longest_answer = longest_answer
        self._wanted = wanted
        self._turn = threading.Condition()
        self._in_flight = 0
        self._failures = 0
        self._given_up: Trouble | None = None
        self.usage = Usage()
        # Set when trying again later may help.
        self.retry_after: float | None = None

    def ask(self, purpose: str, prompt: Prompt, read: Callable[[str], Value | None], spare: int = 0) -> Value:
        """`read` gives None for nonsense, and `spare` tokens are kept for later. Raises NoAnswer."""
        call = self._reserve(purpose, prompt.tokens + self._longest_answer, spare)
        usage, trouble = Usage(calls=1), None
        try:
            answer = self._model.ask(prompt, self._wanted)
            usage = answer.usage
            if answer.ending == "finished" and (value := read(answer.text)) is not None:
                return value
            endings = {"finished": Trouble.NONSENSE, "too_long": Trouble.CUT_OFF, "broken_off": Trouble.DOWN}
            trouble = endings[answer.ending]
        except (Unavailable, Postponed, PromptTooLong, ModelRefused) as error:
            log.warning("%s", error)
            trouble = self._trouble_of(error)
        finally:
            self._settle(call, usage, trouble)
        raise NoAnswer(trouble)

    def _trouble_of(self, error: Exception) -> Trouble:
        if isinstance(error, Postponed):
            self.retry_after, self._given_up = error.seconds, Trouble.RATE_LIMITED
            return Trouble.RATE_LIMITED
        kinds: dict[type, Trouble] = {PromptTooLong: Trouble.TOO_LONG, ModelRefused: Trouble.REFUSED}
        return kinds.get(type(error), Trouble.DOWN)

    def _reserve(self, purpose: str, tokens: int, spare: int) -> int:
        with self._turn:
            while True:
                if self._given_up or not self._wanted():
                    raise NoAnswer(self._given_up or Trouble.DOWN)
                try:
                    call = self._account.reserve(purpose, tokens, spare)
                except OverBudget as error:
                    if not self._in_flight:
                        trouble = Trouble.DAY_BUDGET if error.period == "day" else Trouble.PULL_BUDGET
                        raise NoAnswer(trouble) from None
                    self._turn.wait()  # a call in flight holds more than it will use
                else:
                    self._in_flight += 1
                    return call

    def _settle(self, call: int, usage: Usage, trouble: Trouble | None) -> None:
        try:
            self._account.settle(call, usage)
        finally:
            with self._turn:
                self._in_flight -= 1
                self.usage += usage
                if trouble is not Trouble.TOO_LONG:
                    self._failures = self._failures + 1 if trouble else 0
                if self._failures >= FAILURES_IN_A_ROW:
                    self._given_up = self._given_up or trouble
                if trouble is Trouble.DOWN:
                    self.retry_after = self.retry_after or RETRY_SECONDS
                self._turn.notify_all()
