"""The forge's slow-changing answers, kept for a while. Just before a merge they are asked for afresh."""

import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from cachetools import TTLCache

from app.domain.pull import Access, RepositoryRef
from app.forges.forge import Forge

KEEP_SECONDS = 600
_Answer = TypeVar("_Answer")
_ABSENT: Any = object()


class Directory:
    def __init__(self, forges: Mapping[str, Forge]) -> None:
        self._forges = forges
        self._answers: TTLCache[Hashable, Any] = TTLCache(maxsize=50_000, ttl=KEEP_SECONDS)
        self._lock = threading.Lock()

    def access(self, ref: RepositoryRef, login: str, *, fresh: bool, just_spoke: bool = False) -> Access:
        """Somebody who was refused may have been given rights since, and is now trying again."""
        key, forge = ("access", ref, login), self._forges[ref.forge]
        with self._lock:
            refused = self._answers.get(key, Access.UNKNOWN) < Access.PUSH
        return self.recall(
            key, lambda: forge.access(ref.name, login), fresh=fresh or (just_spoke and refused)
        )

    def pushers(self, ref: RepositoryRef) -> tuple[str, ...]:
        forge = self._forges[ref.forge]
        robots = {forge.own_login(), *forge.settings.bots}
        people = self.recall(("pushers", ref), lambda: forge.pushers(ref.name), fresh=False)
        return tuple(login for login in people if login not in robots)

    def team(self, forge: str, team: str, *, fresh: bool) -> frozenset[str]:
        return self.recall(("team", forge, team), lambda: self._forges[forge].team_members(team), fresh=fresh)

    def required_checks(self, ref: RepositoryRef, branch: str, *, fresh: bool) -> list[str]:
        forge = self._forges[ref.forge]
        return self.recall(
            ("required", ref, branch), lambda: forge.required_checks(ref.name, branch), fresh=fresh
        )

    def recall(self, key: Hashable, ask: Callable[[], _Answer], *, fresh: bool) -> _Answer:
        with self._lock:
            answer: _Answer = _ABSENT if fresh else self._answers.get(key, _ABSENT)
        if answer is _ABSENT:
            answer = ask()
            with self._lock:
                self._answers[key] = answer
        return answer
