"""GitCode's JSON, in the shapes that were recorded. Those of updates, edits and deletions are assumed."""

import hashlib
import re
import uuid
from datetime import timedelta, timezone

# The role, its level, and the misleading `permission`.
ROLES = {
    "admin": ("Maintainer", 40, "admin"),
    "write": ("Developer", 30, "write"),
    "read": ("Reporter", 20, "write"),
}
LOG = {
    "labeled": ("label", "add label {}"),
    "unlabeled": ("label", "delete label {}"),
    "synchronized": ("commit", "added 1 commit, force_push=false\n{}"),
    "force_pushed": ("commit", "added 1 commit, force_push=true\n{}"),
    "retargeted": ("target_branch", "changed target branch to `{}`"),
    "edited": ("title", "changed title to **{}**"),
    "resolved": ("discussion", "resolved all discussions"),
    "closed": ("closed", "closed from codehub"),
    "reopened": ("opened", "reopen from codehub"),
    "merged": ("merged", "merged from codehub, merge_commit_sha: {}"),
}
ACTIONS = {"opened": "open", "closed": "close", "reopened": "reopen", "merged": "merge"}


def time(at):
    return at.astimezone(timezone(timedelta(hours=8))).isoformat()


def user(account):
    return {"id": f"{account.id:024x}", "login": account.login, "name": f"名字 {account.id}"}


def member(account, permission):
    role, level, misleading = ROLES[permission]
    return {
        **user(account),
        "username": account.login,
        "role_name": role,
        "access_level": level,
        "permission": misleading,
    }


def place(name):
    owner, path = name.split("/")
    return {
        "path": path,
        "name": f"The {path.title()} Project",
        "namespace": {"path": owner},
        "full_name": name,
    }


def repository(found):
    return {**place(found.name), "private": found.private, "internal": False, "default_branch": "main"}


def is_wip(pull):
    return pull.title.startswith("[WIP]")


def has_open_threads(pull):
    return any(note.path and not note.reply_to and not note.resolved for note in pull.notes)


def listed_pull(pull):
    return {
        "number": pull.number,
        "title": pull.title,
        "body": pull.body,
        "state": pull.state,
        "draft": is_wip(pull),
        "user": user(pull.author),
        "labels": [{"name": name} for name in pull.labels],
        "head": {"ref": pull.branch, "sha": pull.head, "repo": place(pull.source)},
        "base": {"ref": pull.target, "sha": pull.target_head, "repo": place(pull.repository)},
        "created_at": time(pull.created_at),
        "updated_at": time(pull.updated_at),
        "merged_at": time(pull.updated_at) if pull.merged_by else "",
        **({"merged_by": user(pull.merged_by)} if pull.merged_by else {}),
    }


def whole_pull(pull):
    checks = {
        "work_in_progress_passed": not is_wip(pull),
        "resolve_discussion_passed": not has_open_threads(pull),
    }
    return {
        **listed_pull(pull),
        "mergeable": True,
        "mergeable_state": {"state": all(checks.values()), **checks},
    }


def discussion_id(note):
    return hashlib.sha1(str(note.reply_to or note.id).encode()).hexdigest()


def text(note):
    """HTML comments are not known to survive."""
    return re.sub(r"<!--.*?-->", "", note.body, flags=re.DOTALL).strip()


def reply(note):
    times = {"created_at": time(note.created_at), "updated_at": time(note.edited_at or note.created_at)}
    return {"id": note.id, "body": text(note), "user": user(note.author), **times}


def thread(note, notes):
    data = {**reply(note), "discussion_id": discussion_id(note), "comment_type": "pr_comment"}
    if note.path:  # the path itself is not listed
        position = {"start_new_line": note.line, "end_new_line": note.line, "position_type": "text"}
        data |= {"comment_type": "diff_comment", "resolved": note.resolved, "diff_position": position}
    if replies := [reply(each) for each in notes if each.reply_to == note.id]:
        data["reply"] = replies
    return data


def log_entry(entry):
    action, content = LOG[entry.kind]
    written = {"action": action, "content": content.format(entry.subject)}
    return {"id": entry.id, **written, "created_at": time(entry.at), "user": user(entry.actor)}


def _sender(account):
    return {"id": account.id, "username": account.login, "name": f"名字 {account.id}"}


def _merge_request(pull):
    return {
        "id": 7_000_000 + pull.number,
        "iid": pull.number,
        "state": "opened" if pull.state == "open" else pull.state,
        "title": pull.title,
        "target_branch": pull.target,
        "source_branch": pull.branch,
        "last_commit": {"id": pull.head},
        "author": _sender(pull.author),
        "work_in_progress": is_wip(pull),
        "action": "open",
    }


def event(what, actor, found, pull=None, note=None, branch=None, tip=None):
    """The name in the header, and the body."""
    body = {
        "project": {"path_with_namespace": found.name, "name": place(found.name)["name"]},
        "uuid": str(uuid.uuid4()),
    }
    if what == "pushed":
        return "Push Hook", {
            **body,
            "object_kind": "push",
            "ref": f"refs/heads/{branch}",
            "after": tip,
            "user_username": actor.login,
        }
    body |= {"user": _sender(actor), "merge_request": _merge_request(pull)}
    if note is None or note.stance:
        attributes = {**_merge_request(pull), "action": ACTIONS.get(what, "update")}
        body |= {"object_attributes": attributes, "merge_request": attributes, "git_commit_no": ""}
        return "Merge Request Hook", {
            **body,
            "object_kind": "merge_request",
            "uuid": f"{pull.number}_{body['uuid']}",
        }
    attributes = {
        **{name: reply(note)[name] for name in ("id", "created_at", "updated_at")},
        "note": text(note),
        "author_id": note.author.id,
        "discussion_id": discussion_id(note),
        "noteable_type": "MergeRequest",
        "system": False,
        "type": "DiffNote" if note.path else None,
        "updated_by_id": actor.id if note.edited_at else None,
    }
    return "Note Hook", {**body, "object_kind": "note", "object_attributes": attributes}
