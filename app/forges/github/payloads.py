"""GitHub's JSON objects as our types."""

from datetime import datetime
from typing import Any

from app.domain.pull import (
    Comment,
    HistoryEntry,
    HistoryKind,
    PullRef,
    PullRequest,
    PullState,
    RepositoryInfo,
    RepositoryRef,
    Stance,
)
from app.forges.common import login
from app.forges.forge import InlineComment

_STANCES = {
    "approved": Stance.APPROVED,
    "changes_requested": Stance.CHANGES_REQUESTED,
    "commented": Stance.COMMENTED,
}
_HISTORY = {
    "head_ref_force_pushed": HistoryKind.FORCE_PUSHED,
    "base_ref_changed": HistoryKind.RETARGETED,
    "automatic_base_change_succeeded": HistoryKind.RETARGETED,
    "labeled": HistoryKind.LABELLED,
    "unlabeled": HistoryKind.UNLABELLED,
}


def is_bot(user: Any) -> bool:
    return (user or {}).get("type") == "Bot"


def repository(data: Any) -> RepositoryInfo:
    private = data["private"] or data.get("visibility", "public") != "public"
    return RepositoryInfo(data["full_name"], private, data["default_branch"])


def pull(within: RepositoryRef, data: Any) -> PullRequest:
    merged = bool(data["merged_at"])  # a list has no `merged`
    return PullRequest(
        ref=PullRef(within, data["number"]),
        title=data["title"],
        body=data["body"] or "",
        author=login(data["user"]),
        state=PullState.MERGED if merged else PullState(data["state"]),
        head=data["head"]["sha"],
        target=data["base"]["ref"],
        target_head=data["base"]["sha"],
        created_at=datetime.fromisoformat(data["created_at"]),
        updated_at=datetime.fromisoformat(data["updated_at"]),
        draft=data.get("draft", False),
        labels=frozenset(label["name"] for label in data["labels"]),
        # Until the merge, this names a trial merge.
        merge_commit=data["merge_commit_sha"] if merged else None,
        merged_by=login(data.get("merged_by")) or None,
    )


def comment(data: Any) -> Comment:
    """An inline one names a commit, but in a reply that is the thread's and not the head."""
    return Comment(
        id=f"inline-{data['id']}" if "diff_hunk" in data else str(data["id"]),
        author=login(data["user"]),
        body=data.get("body") or "",
        created_at=datetime.fromisoformat(data["created_at"]),
        edited=data["updated_at"] != data["created_at"],
        by_bot=is_bot(data["user"]),
    )


def review(data: Any) -> Comment | None:
    """None for one that is pending or dismissed. Nothing in a review shows whether its text was edited."""
    stance = _STANCES.get(data["state"].lower())
    if stance is None:
        return None
    return Comment(
        id=f"review-{data['id']}",
        author=login(data["user"]),
        body=data["body"] or "",
        created_at=datetime.fromisoformat(data["submitted_at"]),
        edited=bool(data["body"]),
        by_bot=is_bot(data["user"]),
        stance=stance,
        head=data["commit_id"],
    )


def inline_comment(data: Any) -> InlineComment:
    end_line = data.get("line") or data.get("original_line") or 0  # an outdated one has no line
    line = data.get("start_line") or end_line
    return InlineComment(data["path"], line, end_line, data["body"], f"inline-{data['id']}")


def history_entry(data: Any) -> HistoryEntry | None:
    kind = _HISTORY.get(data["event"])
    if kind is None:
        return None
    subject = (data.get("label") or {}).get("name") or data.get("commit_id") or ""
    return HistoryEntry(kind, datetime.fromisoformat(data["created_at"]), login(data["actor"]), subject)
