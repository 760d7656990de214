"""Gitea's JSON objects as our types."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from app.domain.ci import Job, JobState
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

_STANCES = {
    "APPROVED": Stance.APPROVED,
    "REQUEST_CHANGES": Stance.CHANGES_REQUESTED,
    "COMMENT": Stance.COMMENTED,
}
# Gitea combines a warning into success. It is not a pass, but it is no failure either.
_JOB_STATES = {
    "pending": JobState.RUNNING,
    "success": JobState.PASSED,
    "skipped": JobState.SKIPPED,
    "warning": JobState.SKIPPED,
}


def is_bot(user: Any) -> bool:
    """Gitea's own accounts, such as the one that Actions uses, have negative ids."""
    return bool((user or {}).get("id", 0) < 0)


def repository(data: Any) -> RepositoryInfo:
    # A public repository of a limited or private organisation is hidden from strangers too.
    private = data["private"] or data["owner"].get("visibility", "public") != "public"
    return RepositoryInfo(data["full_name"], private, data["default_branch"])


def pull(within: RepositoryRef, data: Any) -> PullRequest:
    return PullRequest(
        ref=PullRef(within, data["number"]),
        title=data["title"],
        body=data["body"] or "",
        author=login(data["user"]),
        state=PullState.MERGED if data["merged"] else PullState(data["state"]),
        head=data["head"]["sha"],
        target=data["base"]["ref"],
        target_head=data["base"]["sha"],
        created_at=datetime.fromisoformat(data["created_at"]),
        updated_at=datetime.fromisoformat(data["updated_at"]),
        draft=data.get("draft", False),
        labels=frozenset(label["name"] for label in data["labels"] or ()),
        merge_commit=data["merge_commit_sha"],
        merged_by=login(data["merged_by"]) or None,
        merge_base=data.get("merge_base") or None,
    )


def comment(data: Any) -> Comment:
    return Comment(
        id=str(data["id"]),
        author=login(data["user"]),
        body=data["body"],
        created_at=datetime.fromisoformat(data["created_at"]),
        edited=data["updated_at"] != data["created_at"],
        by_bot=is_bot(data["user"]),
    )


def review(data: Any) -> Comment | None:
    if data["dismissed"] or data["state"] not in _STANCES:
        return None
    return Comment(
        id=f"review-{data['id']}",
        author=login(data["user"]),
        body=data["body"],
        created_at=datetime.fromisoformat(data["submitted_at"]),
        by_bot=is_bot(data["user"]),
        stance=_STANCES[data["state"]],
        head=data["commit_id"] or None,
    )


def checks(statuses: Iterable[Any]) -> list[Job]:
    """The latest under each name. A result began with the pending status just before it, if there is one."""
    latest: dict[str, Job] = {}
    for data in sorted(statuses, key=lambda item: item["id"]):
        before, state = latest.get(data["context"]), _JOB_STATES.get(data["status"], JobState.FAILED)
        ends_a_run = before is not None and not before.finished and state is not JobState.RUNNING
        latest[data["context"]] = Job(
            name=data["context"],
            state=state,
            started_at=before.reported_at if before and ends_a_run else None,
            reported_at=datetime.fromisoformat(data["created_at"]),
            url=data["target_url"] or None,
            id=str(data["id"]),
            reporter=login(data["creator"]),
        )
    return list(latest.values())


def history_entry(data: Any) -> HistoryEntry | None:
    at, actor = datetime.fromisoformat(data["created_at"]), login(data["user"])
    if data["type"] == "change_target_branch":
        return HistoryEntry(HistoryKind.RETARGETED, at, actor)
    if data["type"] == "label" and data["label"]:
        kind = HistoryKind.LABELLED if data["body"] == "1" else HistoryKind.UNLABELLED
        return HistoryEntry(kind, at, actor, data["label"]["name"])
    if data["type"] == "pull_push" and (push := json.loads(data["body"]))["is_force_push"]:
        return HistoryEntry(HistoryKind.FORCE_PUSHED, at, actor, push["commit_ids"][-1])
    return None
