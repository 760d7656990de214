"""Who may do what on GitCode."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from app.domain.pull import Access
from app.forges.common import login
from app.forges.errors import NotFound, Rejected
from app.forges.gitcode import payloads
from app.forges.gitcode.api import PAGE_SIZE, GitCodeApi


class People:
    """Our logins are in lower case. GitCode may mind the case, so it is given them as it spells them."""

    def __init__(self, api: GitCodeApi) -> None:
        self._api = api
        self._spellings: dict[str, str] = {}

    def notice(self, user: Any) -> str:
        if name := login(user):
            self._spellings[name] = user["login"]
        return name

    def spelt(self, name: str) -> str:
        return self._spellings.get(name, name)

    def joined(self, repository: str, names: Collection[str]) -> str:
        if not self._spellings.keys() >= set(names):
            with suppress(Rejected):
                self._members(repository)
        return ",".join(map(self.spelt, sorted(names)))

    def access(self, repository: str, name: str) -> Access:
        path = f"/repos/{repository}/collaborators/{quote(self.spelt(name), safe='')}/permission"
        try:
            with suppress(NotFound):
                return payloads.access(self._api.get(path))
            if name in self._spellings:
                return Access.STRANGER
            return self._members(repository).get(name, Access.STRANGER)
        except Rejected:
            return Access.UNKNOWN

    def pushers(self, repository: str) -> list[str]:
        try:
            members = self._api.get(f"/repos/{repository}/collaborators", per_page=PAGE_SIZE)
        except Rejected:
            return []
        return [self._member(member) for member in members if payloads.access(member) >= Access.PUSH]

    def _members(self, repository: str) -> dict[str, Access]:
        members = self._api.paged(f"/repos/{repository}/collaborators")
        return {self._member(member): payloads.access(member) for member in members}

    def _member(self, member: Any) -> str:
        return self.notice({"login": member.get("login") or member["username"]})
