"""GitCode's deliveries. The signature leaves the headers out, so kind and id come from the body."""

import hmac
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from app.domain.event import Event, EventKind
from app.domain.pull import Comment
from app.forges.common import delivery_id, reading_payload, signature_matches
from app.forges.forge import Webhooks


class GitCodeWebhooks(Webhooks):
    def verify(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        signature = headers.get("x-gitcode-signature-256", "").removeprefix("sha256=")
        password = headers.get("x-gitcode-token", "")
        return signature_matches(signature, body, secret) or (
            bool(password) and hmac.compare_digest(password.encode(), secret.encode())
        )

    def parse(self, headers: Mapping[str, str], payload: Any) -> Event | None:
        with reading_payload():
            kind = _kind(payload)
            if kind is None:
                return None
            sender = payload.get("user_username") or (payload.get("user") or {}).get("username") or ""
            event = Event(
                id=str(payload.get("uuid") or delivery_id(headers, "x-gitcode-delivery", payload)),
                kind=kind,
                repository=payload["project"]["path_with_namespace"],
                sender=sender.lower(),
            )
            if kind is EventKind.PUSH:
                return event
            pull = payload["object_attributes" if kind is EventKind.PULL else "merge_request"]
            head = (pull.get("last_commit") or {}).get("id") or None
            event = replace(event, number=int(pull["iid"]), head=head, target=pull.get("target_branch"))
            if kind is EventKind.PULL:
                return replace(event, vague=pull.get("action") == "update")
            return replace(event, comment=_comment(event, payload))


def _kind(payload: Any) -> EventKind | None:
    match payload.get("object_kind"):
        case "merge_request":  # how an update says what changed is not documented
            return EventKind.PULL
        case "push" if payload["ref"].startswith("refs/heads/"):
            return EventKind.PUSH
        case "note" if payload["object_attributes"]["noteable_type"] == "MergeRequest":
            # An automatic note goes under the name of whoever caused it, and may tell of a resolved thread.
            return EventKind.COMMENT
    return None


def _comment(event: Event, payload: Any) -> Comment | None:
    """No field says whether the note is new, so it is taken as new only if nothing hints otherwise."""
    note = payload["object_attributes"]
    # The payload names the author only by number.
    if note.get("system") or str(note["author_id"]) != str(payload["user"]["id"]):
        return None
    created_at = datetime.fromisoformat(note["created_at"])
    comment = Comment(str(note["id"]), event.sender, note.get("note") or "", created_at)
    if datetime.fromisoformat(note["updated_at"]) != created_at or note.get("updated_by_id"):
        return replace(comment, edited=True)
    return replace(comment, head=event.head, target=event.target)
