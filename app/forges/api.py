"""The HTTP client under every forge: budget, errors and the forge's clock."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from app.domain.errors import Postponed, Unavailable
from app.forges.budget import Budget, current_urgency
from app.forges.errors import NotFound, Rejected

TIMEOUT = httpx.Timeout(30, connect=5)
DEFAULT_RETRY_SECONDS = 10.0


class Api:
    def __init__(self, base_url: str, headers: dict[str, str], budget: Budget | None) -> None:
        self._client = httpx.Client(base_url=base_url, headers=headers, timeout=TIMEOUT)
        self._budget = budget
        self.clock_offset = timedelta()

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, params=query).json()

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Sends once. Trying again is the job's business, since a write may have arrived."""
        request = f"{method} {path}"
        if self._budget:
            self._budget.spend(current_urgency.get())
        sent_at = datetime.now(UTC)
        try:
            response = self._client.request(method, path, **options)
        except httpx.TransportError as error:
            raise Unavailable(f"{request}: {type(error).__name__}: {error}") from None
        self._read_clock(response, sent_at)
        if response.status_code == 429:
            wait = response.headers.get("retry-after", "")
            seconds = float(wait) if wait.isdigit() else DEFAULT_RETRY_SECONDS
            if self._budget:
                self._budget.pause(seconds)
            raise Postponed(f"{request}: rate limited", seconds)
        if response.is_server_error:
            raise Unavailable(f"{request}: {response.status_code} {_reason(response)}")
        if not response.is_success:
            refusal = NotFound if response.status_code == 404 else Rejected
            raise refusal(request, response.status_code, _reason(response))
        return response

    def _read_clock(self, response: httpx.Response, sent_at: datetime) -> None:
        """`Date` is whole seconds, so it only bounds the offset. Keep the nearest value that fits."""
        if date := response.headers.get("date"):
            stamp = parsedate_to_datetime(date)
            least, most = stamp - datetime.now(UTC), stamp - sent_at + timedelta(seconds=1)
            self.clock_offset = min(max(self.clock_offset, least), most)


def _reason(response: httpx.Response) -> str:
    try:
        return str(response.json()["message"])[:500]
    except (ValueError, KeyError, TypeError):
        return response.reason_phrase
