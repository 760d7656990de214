"""Keeping the conversation as it was first written."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any
from zlib import crc32

from app.domain.event import Event, EventKind
from app.domain.facts import Remark
from app.domain.pull import Comment
from app.gate.commands import HOLD
from app.gate.parser import Invocation, parse, shortened

# In the id of a remark that stands for what an edit added. No list of the forge's has it.
_EDIT = "-edit-"


class Transcript:
    """Comments from before `since` belong to another robot's time: they get no reply and start nothing."""

    def __init__(
        self, stored: Mapping[str, Remark], own: str, bots: frozenset[str], since: datetime, now: datetime
    ) -> None:
        self._stored, self._own, self._bots, self._now = stored, own, bots, now
        self._since = since.replace(microsecond=0)
        self.remarks = dict(stored)

    def hear(self, event: Event) -> None:
        if event.comment:
            self._add(event.comment)
            if event.kind is EventKind.COMMENT_DELETED and event.comment.id in self.remarks:
                self.change(event.comment.id, deleted=True, handled=True)

    def compare_with(self, listed: Iterable[Comment], *, only_reviews: bool = False) -> None:
        """`listed` is all the forge's comments and reviews, or all its reviews."""
        present = {comment.id: comment for comment in listed}
        for comment in present.values():
            self._add(comment)
        for key, remark in self.remarks.items():
            belongs = (remark.comment.stance is not None or not only_reviews) and _EDIT not in key
            if belongs and remark.missing == (key in present):
                self.change(key, missing=not remark.missing)

    def change(self, key: str, **changes: Any) -> None:
        self.remarks[key] = replace(self.remarks[key], **changes)

    @property
    def new(self) -> list[Remark]:
        return [remark for key, remark in self.remarks.items() if key not in self._stored]

    @property
    def changed(self) -> list[Remark]:
        return [remark for key, remark in self.remarks.items() if remark is not self._stored.get(key)]

    def in_order(self) -> tuple[Remark, ...]:
        return tuple(sorted(self.remarks.values(), key=_position))

    def _add(self, comment: Comment) -> None:
        if comment.author == self._own:
            return
        body = shortened(comment.body)
        known = self.remarks.get(comment.id)
        if known is None:
            comment = replace(comment, body=body, by_bot=comment.by_bot or comment.author in self._bots)
            self.remarks[comment.id] = Remark(comment, self._now, handled=comment.created_at < self._since)
        elif comment.edited and body != known.comment.body:
            self._note_edit(known.comment, body)
        elif comment.head and not comment.edited and body == known.comment.body:
            # The list showed it before its webhook came, and the webhook vouches for its head and its text.
            proved = replace(
                known.comment, head=comment.head, target=comment.target or known.comment.target, edited=False
            )
            if proved != known.comment:
                self.change(
                    comment.id, comment=proved, base=known.base if proved.head == known.comment.head else None
                )

    def _note_edit(self, first: Comment, body: str) -> None:
        """Commands that an edit adds grant nothing, but they get their reply, and can hold or withdraw."""
        before = _commands(first.body)
        added = "\n".join(str(item) for gist, item in _commands(body).items() if gist not in before)
        if added and not first.by_bot:
            key = f"{first.id}{_EDIT}{crc32(added.encode()):08x}"
            self._add(Comment(key, first.author, added, self._now, edited=True))


def _commands(body: str) -> dict[Invocation, Invocation]:
    """By what each does, so that a reworded reason is no new command."""
    found = (item for item in parse(body) if isinstance(item, Invocation))
    return {
        item if item.command.usage and item.command is not HOLD else replace(item, arguments=()): item
        for item in found
    }


def _position(remark: Remark) -> tuple[datetime, bool, int, str]:
    """Within one second, ids count up."""
    comment = remark.comment
    return comment.created_at, comment.stance is None, len(comment.id), comment.id
