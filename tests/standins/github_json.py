"""GitHub's JSON, cut down to the fields that a bot could want."""

EVENTS = {
    "force_pushed": "head_ref_force_pushed",
    "retargeted": "base_ref_changed",
    "edited": "renamed",
    **{name: name for name in ("labeled", "unlabeled", "closed", "reopened", "merged")},
}
ACTIONS = {
    "synchronized": "synchronize",
    "force_pushed": "synchronize",
    "retargeted": "edited",
    "merged": "closed",
}


def time(at):
    return at and at.strftime("%Y-%m-%dT%H:%M:%SZ")


def user(account):
    return account and {"id": account.id, "login": account.login, "type": "Bot" if account.is_bot else "User"}


def repository(found):
    visibility = {"private": found.private, "visibility": "private" if found.private else "public"}
    return {"full_name": found.name, "default_branch": "main", "archived": False, **visibility}


def listed_pull(pull):
    return {
        "number": pull.number,
        "title": pull.title,
        "body": pull.body or None,
        "state": "open" if pull.state == "open" else "closed",
        "draft": False,
        "user": user(pull.author),
        "labels": [{"name": name} for name in pull.labels],
        "head": {"ref": pull.branch, "sha": pull.head, "repo": {"full_name": pull.source}},
        "base": {"ref": pull.target, "sha": pull.target_head},
        "created_at": time(pull.created_at),
        "updated_at": time(pull.updated_at),
        "merged_at": time(pull.updated_at) if pull.merged_by else None,
        "merge_commit_sha": pull.merge_commit or "f" * 40,  # a trial merge
    }


def whole_pull(pull):
    return {**listed_pull(pull), "merged": bool(pull.merged_by), "merged_by": user(pull.merged_by)}


def note(found):
    data = {"id": found.id, "user": user(found.author), "body": found.body}
    if found.stance:  # no field tells of an edit
        return {
            **data,
            "state": found.stance,
            "commit_id": found.head,
            "submitted_at": time(found.created_at),
        }
    data |= {"created_at": time(found.created_at), "updated_at": time(found.edited_at or found.created_at)}
    place = {"path": found.path, "line": found.line, "diff_hunk": "@@", "original_commit_id": found.head}
    return {**data, **place} if found.path else data


def issue_event(entry):
    data = {
        "id": entry.id,
        "event": EVENTS[entry.kind],
        "actor": user(entry.actor),
        "created_at": time(entry.at),
    }
    data["commit_id"] = entry.subject if entry.kind in ("force_pushed", "merged") else None
    return {**data, "label": {"name": entry.subject}} if entry.kind.endswith("labeled") else data


def pull_event(what, pull, found=None):
    """The name in the header, and the body's own part."""
    if found is None:
        return "pull_request", {"action": ACTIONS.get(what, what), "pull_request": whole_pull(pull)}
    body = {"action": what.removeprefix("note_"), "pull_request": listed_pull(pull)}
    if found.stance:
        action = {"created": "submitted", "deleted": "dismissed"}.get(body["action"], "edited")
        return "pull_request_review", {
            **body,
            "action": action,
            "review": {**note(found), "state": found.stance.lower()},
        }
    body |= {"comment": note(found), **({"changes": {"body": {}}} if what == "note_edited" else {})}
    if found.path:
        return "pull_request_review_comment", body
    del body["pull_request"]  # and with it the head
    return "issue_comment", {**body, "issue": {"number": pull.number, "pull_request": {"merged_at": None}}}
