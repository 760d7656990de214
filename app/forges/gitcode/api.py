"""How GitCode reports errors and pages its lists."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import httpx

from app.domain.errors import Unavailable
from app.forges.api import Api, json_of, reason_of

PAGE_SIZE = 100
DEFAULT_PAGE_SIZE = 20
REFUSED_AS_UNSAFE = 418


def api_url(web_url: str) -> str:
    host = httpx.URL(web_url).host.removeprefix("www.")
    return f"https://api.{host}/api/v5" if host in ("gitcode.com", "atomgit.com") else f"{web_url}/api/v5"


class GitCodeApi(Api):
    def paged(self, path: str, **query: Any) -> Iterator[Any]:
        """Not every route is known to send a total, to heed `per_page`, or to be paged at all."""
        previous = None
        for page in count(1):
            response = self.request("GET", path, params={**query, "page": page, "per_page": PAGE_SIZE})
            items = json_of(response)
            if not isinstance(items, list):
                raise Unavailable(f"GET {path}: the answer is not a list")
            if not items or items == previous:
                return
            yield from items
            pages = response.headers.get("total_page", "")
            full = len(items) in (PAGE_SIZE, DEFAULT_PAGE_SIZE)
            if not (page < int(pages) if pages.isdecimal() else full):
                return
            previous = items

    def _check(self, request: str, response: httpx.Response) -> None:
        status = response.status_code
        if response.is_success:
            body = json_of(response) if b'"error_message"' in response.content else None
            if not isinstance(body, dict) or not body.get("error_message"):
                return
            # An error inside a success. Unless its code says "refused", the write may have taken effect.
            code = str(body.get("error_code"))
            status = int(code) if code.isdecimal() else status
        reason = reason_of(response, "error_message", "message")
        if status == REFUSED_AS_UNSAFE:
            reason = "GitCode's filter took the request for an unsafe one"
        self._fail(request, status, reason, response)
