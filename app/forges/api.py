"""The HTTP client under every forge: budget, errors and the forge's clock."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, NoReturn

import httpx

from app.domain.errors import Unavailable
from app.forges.budget import Budget, spend
from app.forges.errors import NotFound, RateLimited, Rejected

TIMEOUT = httpx.Timeout(30, connect=5)
DEFAULT_RETRY_SECONDS = 60.0
LONGEST_RETRY_SECONDS = 3600.0


class Api(ABC):
    def __init__(self, base_url: str, headers: dict[str, str], budget: Budget | None) -> None:
        self._client = httpx.Client(base_url=base_url, headers=headers, timeout=TIMEOUT)
        self._budget = budget
        self.clock_offset = timedelta()

    def get(self, path: str, **query: Any) -> Any:
        response = self.request("GET", path, params=query)
        if (data := json_of(response)) is None and response.content.strip() != b"null":
            raise Unavailable(f"GET {path}: the answer is not JSON; is the forge's url right?")
        return data

    @abstractmethod
    def paged(self, path: str, **query: Any) -> Iterator[Any]:
        """Every item of a list."""

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Sends once. Trying again is the job's business, since a write may have arrived."""
        self.pay()
        return self.send_paid(method, path, **options)

    def pay(self, count: int = 1) -> None:
        if self._budget:
            spend(self._budget, count)

    def send_paid(self, method: str, path: str, **options: Any) -> httpx.Response:
        """For a call that must not wait for the budget, and so was paid for earlier."""
        request = f"{method} {path}"
        sent_at = datetime.now(UTC)
        try:
            response = self._client.request(method, path, **options)
        except httpx.RequestError as error:
            raise Unavailable(f"{request}: {type(error).__name__}: {error}") from None
        self._read_clock(response, sent_at)
        self._check(request, response)
        return response

    def _check(self, request: str, response: httpx.Response) -> None:
        if not response.is_success:
            self._fail(request, response.status_code, reason_of(response, "message"), response)

    def _fail(self, request: str, status: int, reason: str, response: httpx.Response) -> NoReturn:
        if status == 429:
            seconds = min(max(self._retry_seconds(response), 1), LONGEST_RETRY_SECONDS)
            if self._budget:
                self._budget.pause(seconds)
            raise RateLimited(f"{request}: rate limited", seconds)
        if not 300 <= status < 500:
            raise Unavailable(f"{request}: {status} {reason}")
        raise (NotFound if status == 404 else Rejected)(request, status, reason)

    def _retry_seconds(self, response: httpx.Response) -> float:
        wait = response.headers.get("retry-after", "")
        if wait.isdecimal():
            return float(wait)
        return self._seconds_until(at) if (at := _http_date(wait)) else DEFAULT_RETRY_SECONDS

    def _seconds_until(self, forge_time: datetime) -> float:
        return (forge_time - self.clock_offset - datetime.now(UTC)).total_seconds()

    def _read_clock(self, response: httpx.Response, sent_at: datetime) -> None:
        """`Date` is whole seconds, so it only bounds the offset. Keep the nearest value that fits."""
        if stamp := _http_date(response.headers.get("date", "")):
            least, most = stamp - datetime.now(UTC), stamp - sent_at + timedelta(seconds=1)
            self.clock_offset = min(max(self.clock_offset, least), most)


def json_of(response: httpx.Response) -> Any:
    """None if the body is empty or is not JSON."""
    with suppress(ValueError):
        return response.json()
    return None


def reason_of(response: httpx.Response, *fields: str) -> str:
    body = json_of(response)
    given = [str(body[field]) for field in fields if isinstance(body, dict) and body.get(field)]
    return "; ".join(given)[:500] or response.reason_phrase


def _http_date(text: str) -> datetime | None:
    with suppress(ValueError):
        return parsedate_to_datetime(text).replace(tzinfo=UTC)
    return None
