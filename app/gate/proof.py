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
    rewrites = (HistoryKind.FORCE_PUSHED, HistoryKind.RETARGETED)
    rewritten = any(entry.kind in rewrites and entry.at >= comment.created_at for entry in history)
    if rewritten or not written_after(comment, sighting):
        return comment
    return replace(comment, head=sighting.head, target=sighting.target)
