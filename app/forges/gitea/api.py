"""How Gitea pages its lists."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from app.forges.api import Api

PAGE_SIZE = 50


class GiteaApi(Api):
    def paged(self, path: str, **query: Any) -> Iterator[Any]:
        """The server may cap a page below our limit, so only its total or an empty page ends the list."""
        seen = 0
        for page in count(1):
            response = self.request("GET", path, params={**query, "page": page, "limit": PAGE_SIZE})
            items = response.json() or []
            yield from items
            seen += len(items)
            if not items or seen >= int(response.headers.get("x-total-count", seen + 1)):
                return
