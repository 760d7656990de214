"""How GitHub signs us in, limits us, and pages and caches its answers."""

import re
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any

import httpx
from cachetools import LRUCache

from app.forges.api import Api, json_of, reason_of
from app.forges.budget import Budget, refund

PAGE_SIZE = 100
CACHE_BYTES = 16 * 2**20
_HEADERS = {
    "Accept": "application/vnd.github+json",
    "X-GitHub-Api-Version": "2022-11-28",
    "User-Agent": "menshen",
    # GitHub marks its answers as good for a minute. No proxy may take it at its word.
    "Cache-Control": "no-cache",
}


def api_url(web_url: str) -> str:
    host = httpx.URL(web_url).host.removeprefix("www.")
    return f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"{web_url}/api/v3"


@dataclass(frozen=True)
class _Answer:
    etag: str
    link: str
    packed: bytes


class GitHubApi(Api):
    """`token_for` gives the token for an account's repositories, since an App has one for each."""

    def __init__(self, base_url: str, token_for: Callable[[str], str], budget: Budget | None) -> None:
        super().__init__(base_url, _HEADERS, budget)
        self._token_for = token_for
        self._answers: LRUCache[str, _Answer] = LRUCache(CACHE_BYTES, lambda answer: len(answer.packed))
        self._lock = threading.Lock()

    def request(self, method: str, path: str, *, account: str = "", **options: Any) -> httpx.Response:
        named = re.match(r"/(?:repos|orgs|users)/([^/]+)", path)
        account = (named[1] if named else account).lower()
        headers = {"Authorization": f"Bearer {self._token_for(account)}"}
        if method != "GET":
            return super().request(method, path, headers=headers, **options)
        key = f"{account} {path} {options}"
        with self._lock:
            known = self._answers.get(key)
        if known:
            headers["If-None-Match"] = known.etag
        response = super().request(method, path, headers=headers, **options)
        if known and response.status_code == 304:
            if self._budget:
                refund(self._budget)
            return httpx.Response(200, headers={"link": known.link}, content=zlib.decompress(known.packed))
        etag, link = response.headers.get("etag"), response.headers.get("link", "")
        # A full page can gain a next one with no change to its own tag, so it is kept only if it has one.
        if etag and ('rel="next"' in link or not _is_full_page(response)):
            answer = _Answer(etag, link, zlib.compress(response.content, 1))
            with self._lock, suppress(ValueError):  # one that is larger than the cache
                self._answers[key] = answer
        return response

    def paged(self, path: str, field: str = "", *, account: str = "", **query: Any) -> Iterator[Any]:
        """`field` holds the items where a page is an object. A link's address is never followed."""
        for page in count(1):
            params = {"per_page": PAGE_SIZE, **query, "page": page}
            response = self.request("GET", path, account=account, params=params)
            yield from response.json()[field] if field else response.json()
            if "next" not in response.links:
                return

    def _check(self, request: str, response: httpx.Response) -> None:
        if response.is_success or response.status_code == 304:
            return
        reason = reason_of(response, "message", "errors")
        # Both the hourly and the secondary limits may answer 403.
        limited = _exhausted(response) or "retry-after" in response.headers or "rate limit" in reason.lower()
        status = 429 if response.status_code == 403 and limited else response.status_code
        self._fail(request, status, reason, response)

    def _retry_seconds(self, response: httpx.Response) -> float:
        reset = response.headers.get("x-ratelimit-reset", "")
        if _exhausted(response) and reset.isdecimal() and "retry-after" not in response.headers:
            return self._seconds_until(datetime.fromtimestamp(int(reset), UTC)) + 1
        return super()._retry_seconds(response)


def _exhausted(response: httpx.Response) -> bool:
    return bool(response.headers.get("x-ratelimit-remaining") == "0")


def _is_full_page(response: httpx.Response) -> bool:
    size = response.request.url.params.get("per_page")
    return bool(size) and isinstance(items := json_of(response), list) and len(items) >= int(size)
