"""Any OpenAI-compatible chat endpoint, streamed."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx

from app.config.model_settings import ModelSettings
from app.domain.errors import Postponed, Unavailable
from app.domain.model import Answer, ModelRefused, Prompt, PromptTooLong, Usage, estimate_tokens

CONNECT_SECONDS = 5
# A server may queue a request, and then read a long prompt, before it says anything.
SILENCE_SECONDS = 300
# A shorter wait for a rate limit is sat out here. A longer one is the job's business.
LONGEST_WAIT_SECONDS = 20
ATTEMPTS = 4
# For a server that ignores max_tokens. No tokenizer averages this many bytes a token.
MAX_BYTES_PER_TOKEN = 12
MAX_EVENT_BYTES = 4 * 1024 * 1024

# Fields that some servers refuse, and that the review can do without.
_OPTIONAL = ("stream_options", "temperature", "response_format")
# A server that silently drops what does not fit its window reports a prompt of just that size.
_WINDOWS = {2**power - less for power in range(11, 16) for less in (0, 1)}
_TOO_LONG = re.compile(
    r"context.{0,12}(length|window|size)|maximum (model )?length|too (many tokens|long)|input length"
    r"|max_model_len|token limit|上下文|超长",
    re.IGNORECASE,
)


class ModelClient:
    """One for a process, since it holds the limit on concurrent calls."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._turns = threading.Semaphore(settings.concurrency)
        self._fields: dict[str, Any] = {
            "model": settings.name,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": 0.2,
            "max_tokens": settings.longest_answer,
            **settings.extra,
        }

    @cached_property
    def _http(self) -> httpx.Client:
        key = self._settings.api_key
        silence = min(SILENCE_SECONDS, self._settings.timeout.total_seconds())
        return httpx.Client(
            base_url=self._settings.base_url.removesuffix("/chat/completions"),
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else {},
            timeout=httpx.Timeout(silence, connect=CONNECT_SECONDS),
        )

    def ask(self, prompt: Prompt, wanted: Callable[[], bool]) -> Answer:
        with self._turns:
            for attempt in range(ATTEMPTS):
                if not wanted():
                    return Answer("", Usage(), "broken_off")
                fields = self._fields
                result = self._send(fields, prompt, wanted)
                if isinstance(result, Answer):
                    return result
                if result.status == 429:
                    wait = result.retry_after if result.retry_after is not None else 2**attempt
                    if wait > LONGEST_WAIT_SECONDS or attempt == ATTEMPTS - 1:
                        raise Postponed(f"the model is rate limited: {result.reason}", max(wait, 60))
                    time.sleep(wait)
                elif not self._adapt(fields, result):
                    break
        assert isinstance(result, _Refusal)
        raise result.error()

    def close(self) -> None:
        self._http.close()

    def _send(
        self, fields: dict[str, Any], prompt: Prompt, wanted: Callable[[], bool]
    ) -> "Answer | _Refusal":
        messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]
        reply, started = _Reply(), time.monotonic()
        deadline = started + self._settings.timeout.total_seconds()
        try:
            with self._http.stream(
                "POST", "chat/completions", json=fields | {"messages": messages}
            ) as response:
                if not response.is_success:
                    return self._refusal(
                        response.status_code, response.read().decode(errors="replace"), response
                    )
                for event in _events(response):
                    if error := reply.add(event):
                        return self._refusal(500, error, response)
                    if reply.size > self._settings.longest_answer * MAX_BYTES_PER_TOKEN:
                        reply.finish_reason = "length"
                        break
                    if time.monotonic() > deadline or not wanted():
                        break
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unavailable(f"the model cannot be reached: {error}") from None
        except httpx.RequestError:
            pass  # the prompt may have been billed, so this counts as an answer that broke off
        return reply.answer(prompt, time.monotonic() - started)

    def _refusal(self, status: int, text: str, response: httpx.Response) -> "_Refusal":
        if key := self._settings.api_key:
            text = text.replace(key.get_secret_value(), "…")
        wait = response.headers.get("retry-after", "")
        return _Refusal(status, " ".join(text.split())[:500], int(wait) if wait.isdecimal() else None)

    def _adapt(self, sent: dict[str, Any], refusal: "_Refusal") -> bool:
        """Leaves out, from now on, what the server named as its reason. False if there is nothing to try."""
        if refusal.status not in (400, 422) or _TOO_LONG.search(refusal.reason):
            return False
        fields = {k: v for k, v in sent.items() if not (k in _OPTIONAL and k in refusal.reason)}
        if "max_completion_tokens" in refusal.reason and "max_tokens" in fields:
            fields["max_completion_tokens"] = fields.pop("max_tokens")
        if fields != sent:
            self._fields = fields
        return fields != sent


@dataclass(frozen=True)
class _Refusal:
    status: int
    reason: str
    retry_after: int | None

    def error(self) -> Exception:
        if self.status == 413 or _TOO_LONG.search(self.reason):
            return PromptTooLong(self.reason)
        kind = Unavailable if self.status >= 500 or self.status == 408 else ModelRefused
        return kind(f"the model answered {self.status}: {self.reason}")


@dataclass
class _Reply:
    parts: list[str] = field(default_factory=list)
    # In bytes, with the reasoning, which is paid for but not kept.
    size: int = 0
    finish_reason: str | None = None
    usage: dict[str, Any] = field(default_factory=dict)

    def add(self, event: bytes) -> str | None:
        """Returns the server's error, if that is what the event holds."""
        if event == b"[DONE]":
            self.finish_reason = self.finish_reason or "stop"
        # An event of another shape is a keep-alive, or noise that the answer's parser will notice.
        with suppress(ValueError, TypeError, AttributeError, LookupError, RecursionError):
            data = json.loads(event)
            if data.get("error"):
                return str(data["error"])
            self.usage = dict(data.get("usage") or self.usage)
            choice = data["choices"][0]
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            said = choice.get("delta") or choice["message"]
            text = said.get("content") or ""
            reasoning = said.get("reasoning_content") or said.get("reasoning") or ""
            self.size += len((text + reasoning).encode(errors="replace"))
            self.parts.append(text)
        return None

    def answer(self, prompt: Prompt, seconds: float) -> Answer:
        def count(name: str, estimate: int) -> int:
            reported = self.usage.get(name)
            return reported if isinstance(reported, int) and 0 < reported < 2**24 else estimate

        said = count("completion_tokens", estimate_tokens(" " * self.size))
        usage = Usage(count("prompt_tokens", prompt.tokens), said, 1, seconds)
        text = "".join(self.parts)
        if usage.prompt_tokens in _WINDOWS and prompt.tokens > usage.prompt_tokens * 1.5:
            return Answer(text, usage, "too_long")
        if self.finish_reason in ("stop", "eos", "eos_token", "end_turn"):
            return Answer(text, usage, "finished")
        return Answer(text, usage, "too_long" if self.finish_reason == "length" else "broken_off")


def _events(response: httpx.Response) -> Iterator[bytes]:
    """Each event's data, or the whole body from a server that does not stream. Empty while one arrives."""
    streamed = "json" not in response.headers.get("content-type", "")
    pending = b""
    for chunk in response.iter_bytes():
        pending += chunk
        if streamed:
            # Not `iter_lines`, which also breaks at a U+2028 inside the JSON.
            *lines, pending = pending.split(b"\n")
            yield from (line[5:].strip() for line in lines if line.startswith(b"data:"))
        if len(pending) > MAX_EVENT_BYTES:
            return
        yield b""
    yield pending.removeprefix(b"data:").strip()
