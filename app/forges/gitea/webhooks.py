"""Gitea's deliveries."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from app.domain.ci import GATE_STATUS
from app.domain.event import Event, EventKind
from app.forges.common import delivery_id, login, reading_payload, signature_matches
from app.forges.forge import Webhooks
from app.forges.gitea import payloads

SUBSCRIPTIONS = [
    "push",
    "status",
    "pull_request",
    "pull_request_sync",
    "pull_request_label",
    "pull_request_comment",
    "pull_request_review",
    "issue_comment",
]
# In the X-Gitea-Event header, pull_request_comment is a review; an ordinary comment is issue_comment.
_REVIEWS = ("pull_request_approved", "pull_request_rejected", "pull_request_comment")
_PULL_ACTIONS = {
    **dict.fromkeys(("opened", "reopened", "synchronized", "edited", "closed"), EventKind.PULL),
    **dict.fromkeys(("label_updated", "label_cleared"), EventKind.LABELS),
}


class GiteaWebhooks(Webhooks):
    def verify(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        return signature_matches(headers.get("x-gitea-signature", ""), body, secret)

    def parse(self, headers: Mapping[str, str], payload: Any) -> Event | None:
        with reading_payload():
            kind = _kind(headers.get("x-gitea-event", ""), payload)
            if kind is None:
                return None
            sender = payload.get("sender") or {}
            event = Event(
                id=delivery_id(headers, "x-gitea-delivery", payload),
                kind=kind,
                repository=payload["repository"]["full_name"],
                sender=login(sender),
                sender_is_bot=payloads.is_bot(sender),
            )
            if kind is EventKind.PUSH:
                return event
            if kind is EventKind.CHECK:
                return replace(event, head=payload["sha"])
            pull = payload["pull_request"]
            event = replace(
                event, number=int(pull["number"]), head=pull["head"]["sha"], target=pull["base"]["ref"]
            )
            return _with_comment(event, payload) if "comment" in payload else event


def _kind(name: str, payload: Any) -> EventKind | None:
    if name == "issue_comment" and payload.get("pull_request"):
        return EventKind.COMMENT_DELETED if payload["action"] == "deleted" else EventKind.COMMENT
    if name == "pull_request":
        return _PULL_ACTIONS.get(payload["action"])
    if name == "status" and payload["context"] != GATE_STATUS:
        return EventKind.CHECK
    if name == "push" and payload["ref"].startswith("refs/heads/"):
        return EventKind.PUSH
    return EventKind.REVIEW if name in _REVIEWS else None


def _with_comment(event: Event, payload: Any) -> Event:
    comment = payloads.comment(payload["comment"])
    if payload["action"] == "created":
        return replace(event, comment=replace(comment, edited=False, head=event.head, target=event.target))
    return replace(event, comment=replace(comment, edited=True))
