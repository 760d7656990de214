"""One original's backports: pick, push, open, tidy up, and keep the table. Each step is recorded first."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import cached_property
from secrets import token_hex
from typing import Any

import structlog
from sqlalchemy import Connection

from app.config.forge_settings import Mode
from app.domain.backport import Backport, BackportState, Origin
from app.domain.errors import Postponed
from app.domain.jobs import JobKind
from app.domain.pull import PullRef, PullRequest, PullState
from app.domain.text import message
from app.domain.verdict import AuditRecord, Notice
from app.forges.errors import Rejected
from app.git import pushing
from app.git.picking import pick
from app.service import backport_texts
from app.service.backport_origin import origin_of
from app.service.backports import note_opened
from app.service.comments import SETTLE, put_comment
from app.service.neighbours import rules_after_closing
from app.service.runtime import Runtime
from app.store import audit, backports, jobs, posts, pulls
from app.store.pulls import StoredPull

TABLE = "backports"
log = structlog.get_logger()
# A backport, and the columns to change in it.
_Step = tuple[Backport, dict[str, Any]]


def run(runtime: Runtime, key: str) -> None:
    ref = PullRef.from_key(key)
    with runtime.database.read() as connection:
        stored = pulls.load(connection, ref)
    if stored and runtime.mode_of(ref.repository) is Mode.GATE:
        _Backporting(runtime, stored).run()


class _Backporting:
    def __init__(self, runtime: Runtime, stored: StoredPull) -> None:
        self.runtime, self.stored, self.original = runtime, stored, stored.pull
        self.ref, self.repository = stored.pull.ref, stored.pull.ref.repository
        self.forge, self.mirror = runtime.forge_of(self.repository), runtime.mirror_of(self.repository)
        self.language = rules_after_closing(runtime, self.original).policy.language

    @cached_property
    def tips(self) -> dict[str, str]:
        return self.mirror.remote_tips()

    def run(self) -> None:
        self._record(self._unknown_branches())
        # A branch in the repository gets CI rights that a fork's unreviewed code must not.
        if self.original.state is PullState.MERGED:
            self._push(self._record(self._picks()))
            for item in self._items(BackportState.OPENING):
                self._open(item)
        self._remove_branches()
        self._show_table()
        # A branch's first fetch is by far the slowest step, so it is done while the original still waits.
        if self.original.state is PullState.OPEN:
            self.mirror.fetch_branches(
                [item.target for item in self._items(BackportState.ASKED) if item.target in self.tips]
            )

    def _items(self, *states: BackportState) -> list[Backport]:
        with self.runtime.database.read() as connection:
            return [item for item in backports.of_original(connection, self.ref) if item.state in states]

    def _unknown_branches(self) -> list[_Step]:
        return [
            (item, _failure(BackportState.NO_BRANCH, *get_close_matches(item.target, self.tips, 2, 0.7)))
            for item in self._items(BackportState.ASKED)
            if item.target not in self.tips
        ]

    def _picks(self) -> list[_Step]:
        """Also for those whose push never arrived, since their commits may have gone with the mirror."""
        waiting = self._items(BackportState.ASKED, BackportState.OPENING)
        waiting = [item for item in waiting if item.sent_at is None and item.branch not in self.tips]
        if not waiting:
            return []
        origin = origin_of(self.runtime, self.stored)
        self.mirror.fetch_branches({item.target for item in waiting} & self.tips.keys())
        taken = {*self.tips, *(item.branch for item in self._items(*BackportState) if item.branch)}
        return [(item, self._pick(item, origin, taken)) for item in waiting]

    def _pick(self, item: Backport, origin: Origin | None, taken: set[str]) -> dict[str, Any]:
        if origin is None:
            return _failure(BackportState.UNTRACEABLE)
        if item.target not in self.tips or not (tip := self.mirror.tip(item.target)):
            return _failure(BackportState.NO_BRANCH)
        picked = pick(self.mirror.repository, origin.landing, tip, self.original.title)
        if picked.conflicts:
            return _failure(BackportState.CONFLICT, *picked.conflicts) | {"origin": origin}
        if not picked.commits:
            return _failure(BackportState.PRESENT)
        return {
            "state": BackportState.OPENING,
            "origin": origin,
            "branch": item.branch or backport_texts.branch_for(item, taken),
            "commits": picked.commits,
            "holds_branch": True,
        }

    def _push(self, items: list[Backport]) -> None:
        ready = {item.branch: item for item in items if item.branch and item.state is BackportState.OPENING}
        refused = pushing.create_branches(
            self.mirror, {name: item.commits[-1] for name, item in ready.items()}
        )
        self._record([(ready[name], _failure(BackportState.REFUSED, why)) for name, why in refused.items()])

    def _open(self, item: Backport) -> None:
        patience = SETTLE + timedelta(seconds=self.forge.capabilities.lag_seconds)
        place = (self.repository.name, item.branch or "", item.target)
        pull = self.forge.find_pull(*place) if item.sent_at else None
        if pull is None:
            if item.sent_at and (wait := item.sent_at + patience - datetime.now(UTC)) > timedelta():
                raise Postponed("waiting to see whether a pull request was opened", wait.total_seconds())
            try:
                pull = self._create(item, place)
            except Rejected as error:
                if item.sent_at is None:  # a forge that lags may not know the branch yet
                    raise Postponed(str(error), patience.total_seconds()) from None
                self._record([(item, _failure(BackportState.REFUSED, error.reason))])
        if pull:
            opened = message("audit.backported", target=item.target, number=pull.ref.number)
            with self.runtime.database.write() as connection:
                note_opened(connection, item, pull)
                audit.add(connection, self.ref, AuditRecord("", "backport", item.commits[-1], (opened,)))

    def _create(self, item: Backport, place: tuple[str, str, str]) -> PullRequest | None:
        if not self._record([(item, {"sent_at": datetime.now(UTC)})]):
            return None
        description = backport_texts.description(self.runtime, self.original, item, self.language)
        return self.forge.create_pull(*place, backport_texts.title(self.original, item), description)

    def _remove_branches(self) -> None:
        """One stays if it holds somebody's commits that were not merged."""
        for item in self._items(BackportState.MERGED, BackportState.CLOSED, BackportState.REFUSED):
            if item.branch and item.holds_branch:
                merged = item.state is BackportState.MERGED and self.mirror.remote_head(item.number or 0)
                if reason := pushing.remove_branch(self.mirror, item.branch, merged or item.commits[-1]):
                    log.info("left a backport's branch", branch=item.branch, reason=reason)
                self._record([(item, {"holds_branch": False})])

    def _show_table(self) -> None:
        items = self._items(*BackportState)
        with self.runtime.database.read() as connection:
            shown = posts.load(connection, self.ref, TABLE)
        if items or shown:
            table = backport_texts.table(self.runtime, self.original, items, self.language)
            put_comment(self.runtime, self.ref, TABLE, table)

    def _record(self, steps: list[_Step]) -> list[Backport]:
        """Returns them as changed, less any that were cancelled meanwhile."""
        if not steps:
            return []
        with self.runtime.database.write() as connection:
            changed = [(backports.change(connection, item, **columns), columns) for item, columns in steps]
            self._tell(connection, [item for item, columns in changed if item and "details" in columns])
        return [item for item, _ in changed if item]

    def _tell(self, connection: Connection, failed: list[Backport]) -> None:
        """An edit of the table notifies nobody, so whoever asked hears of a failure in a reply."""
        by_asker = defaultdict(list)
        for item in failed:
            by_asker[item.asked_by].append(item)
        for login, items in by_asker.items():
            lines = (
                message(f"backport.not_made_{i.state}", target=i.target, paths=i.details[:3]) for i in items
            )
            notice = Notice(
                f"not-backported-{token_hex(4)}", (login,), (message("backport.not_made"), *lines)
            )
            posts.add_errands(connection, self.ref, [notice])
            jobs.wake(connection, JobKind.RECONCILE, self.ref.key)


def _failure(state: BackportState, *details: str) -> dict[str, Any]:
    return {"state": state, "details": details}
