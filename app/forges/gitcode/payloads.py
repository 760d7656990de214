"""The JSON objects of GitCode's API as our types."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from app.domain.pull import (
    Access,
    Comment,
    HistoryEntry,
    HistoryKind,
    Issue,
    PullRef,
    PullRequest,
    PullState,
    RepositoryInfo,
    RepositoryRef,
)
from app.forges.common import login
from app.forges.forge import InlineComment

_STATES = {"open": PullState.OPEN, "opened": PullState.OPEN, "merged": PullState.MERGED}
_LEVELS = ((40, Access.ADMIN), (30, Access.PUSH), (1, Access.MEMBER))
_LABEL_CHANGES = {"add": HistoryKind.LABELLED, "delete": HistoryKind.UNLABELLED}
# These entries quote what people wrote, so their text must not be searched.
_QUOTING_ACTIONS = ("title", "description", "discussion")


def repository(data: Any) -> RepositoryInfo:
    # `name` is a display name, and may differ from the path.
    name = f"{data['namespace']['path']}/{data['path']}"
    return RepositoryInfo(
        name, bool(data["private"] or data.get("internal")), data.get("default_branch") or ""
    )


def access(member: Any) -> Access:
    """`permission` says "write" for a reporter, who cannot push. Only the level can be trusted."""
    level = member.get("access_level")
    if level is None:
        return Access.UNKNOWN if member.get("permission") in ("write", "admin") else Access.STRANGER
    return next((granted for least, granted in _LEVELS if int(level) >= least), Access.STRANGER)


def pull(within: RepositoryRef, data: Any) -> PullRequest:
    checks = data.get("mergeable_state") or {}  # a list leaves it out
    return PullRequest(
        ref=PullRef(within, int(data["number"])),
        title=data["title"],
        body=data.get("body") or "",
        author=login(data.get("user")),
        state=_STATES.get(data["state"], PullState.CLOSED),
        head=data["head"].get("sha") or "",
        target=data["base"]["ref"],
        target_head=data["base"].get("sha") or "",
        created_at=datetime.fromisoformat(data["created_at"]),
        updated_at=datetime.fromisoformat(data["updated_at"]),
        draft=bool(data.get("draft")) or checks.get("work_in_progress_passed") is False,
        labels=frozenset(label["name"] for label in data.get("labels") or ()),
        open_threads=checks.get("resolve_discussion_passed") is False,
        merged_by=login(data.get("merged_by")) or None,
    )


def source_repository(data: Any) -> str:
    """Empty once the fork is deleted."""
    source = data["head"].get("repo") or {}
    namespace = source.get("namespace")
    return str(source.get("full_name") or (f"{namespace['path']}/{source['path']}" if namespace else ""))


def notes(thread: Any) -> list[Any]:
    return [thread, *(thread.get("reply") or ())]


def comment(data: Any) -> Comment:
    created_at = datetime.fromisoformat(data["created_at"])
    return Comment(
        id=str(data["id"]),
        author=login(data.get("user")),
        body=data.get("body") or "",
        created_at=created_at,
        edited=datetime.fromisoformat(data["updated_at"]) != created_at,
    )


def inline_comment(thread: Any) -> InlineComment:
    """Its id is the thread's, which is what resolving takes. Recorded lists name no file."""
    position = thread.get("diff_position") or {}
    end_line = position.get("end_new_line") or 0
    return InlineComment(
        path=thread.get("diff_file") or "",
        line=position.get("start_new_line") or end_line,
        end_line=end_line,
        body=thread["body"],
        id=thread["discussion_id"],
        resolved=bool(thread.get("resolved")),
    )


def issue(within: str, data: Any) -> Issue:
    # It may be in another repository, which older answers show only in the address.
    address = re.search(r"([^/]+/[^/]+)/issues/\d+$", data.get("html_url") or "")
    name = (data.get("repository") or {}).get("full_name") or (address[1] if address else within)
    return Issue(name, str(data["number"]), data["state"] in ("open", "opened"))


def history_entries(data: Any) -> Iterator[HistoryEntry]:
    at, actor = datetime.fromisoformat(data["created_at"]), login(data.get("user"))
    action, content = data.get("action"), data.get("content") or ""
    if action in ("label", "enterprise_label"):
        if change := re.fullmatch(r"(add|delete) label (.+)", content):
            for name in change[2].split(", "):
                yield HistoryEntry(_LABEL_CHANGES[change[1]], at, actor, name)
    elif action not in _QUOTING_ACTIONS:
        first_line = content.partition("\n")[0]  # commit titles follow
        # The mark of a forced push is not documented, so any push counts as one. That only withholds proof.
        if re.search(r"added \d+ commit|force.?push", first_line):
            yield HistoryEntry(HistoryKind.FORCE_PUSHED, at, actor)
        elif re.search(r"target.branch", f"{action} {first_line}"):
            yield HistoryEntry(HistoryKind.RETARGETED, at, actor)


def merge_commit(log_entry: Any) -> str | None:
    found = re.search(r"merge_commit_sha: ([0-9a-f]{40})", log_entry.get("content") or "")
    return found[1] if found and log_entry.get("action") == "merged" else None
