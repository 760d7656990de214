"""Which head a comment was written for, where the forge does not say."""

from collections.abc import Iterable
from dataclasses import replace

from app.domain.memory import Sighting
from app.domain.pull import Comment, HistoryEntry, HistoryKind


def written_after(comment: Comment, sighting: Sighting) -> bool:
    """For a comment that we are storing for the first time.

    Forges give whole seconds. Within the sighting's second, only an earlier list without it tells.
    """
    if sighting.comments_listed:
        return comment.created_at >= sighting.since.replace(microsecond=0)
    return comment.created_at > sighting.since


def prove(comment: Comment, sighting: Sighting, history: Iterable[HistoryEntry]) -> Comment:
    """The caller has seen the sighting's head again since reading the comment, and then read `history`.

    To leave a head and come back takes a force-push or a retarget, and those are in the history.
    """
    if not written_after(comment, sighting):
        return comment
    for entry in history:
        rewrite = entry.kind in (HistoryKind.FORCE_PUSHED, HistoryKind.RETARGETED)
        led_away = entry.kind is HistoryKind.FORCE_PUSHED and entry.subject != sighting.head
        if rewrite and entry.at >= comment.created_at:
            return comment
        if led_away and entry.at >= sighting.since.replace(microsecond=0):
            return comment
    return replace(comment, head=sighting.head, target=sighting.target)
