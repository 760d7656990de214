"""GitHub's deliveries."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from app.domain.ci import GATE_STATUS
from app.domain.event import Event, EventKind
from app.domain.pull import Comment
from app.forges.common import delivery_id, login, reading_payload, signature_matches
from app.forges.forge import Webhooks
from app.forges.github import payloads

_COMMENT_ACTIONS = {
    "created": EventKind.COMMENT,
    "edited": EventKind.COMMENT,
    "deleted": EventKind.COMMENT_DELETED,
}
_PULL_CHANGES = (
    "opened",
    "reopened",
    "synchronize",
    "edited",
    "closed",
    "ready_for_review",
    "converted_to_draft",
)
_KINDS: dict[str, Mapping[str, EventKind]] = {
    "pull_request": {
        **dict.fromkeys(_PULL_CHANGES, EventKind.PULL),
        **dict.fromkeys(("labeled", "unlabeled"), EventKind.LABELS),
    },
    "issue_comment": _COMMENT_ACTIONS,
    "pull_request_review_comment": _COMMENT_ACTIONS,
    "pull_request_review": dict.fromkeys(("submitted", "dismissed"), EventKind.REVIEW),
    "check_run": dict.fromkeys(("created", "completed"), EventKind.CHECK),
    "workflow_run": dict.fromkeys(("requested", "completed"), EventKind.CHECK),
    "status": {"": EventKind.CHECK},
    "push": {"": EventKind.PUSH},
}
SUBSCRIPTIONS = list(_KINDS)


class GitHubWebhooks(Webhooks):
    def verify(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        return signature_matches(headers.get("x-hub-signature-256", "").removeprefix("sha256="), body, secret)

    def parse(self, headers: Mapping[str, str], payload: Any) -> Event | None:
        name = headers.get("x-github-event", "")
        with reading_payload():
            kind = _KINDS.get(name, {}).get(payload.get("action", ""))
            if kind is None or _of_no_interest(name, payload):
                return None
            event = Event(
                id=delivery_id(headers, "x-github-delivery", payload),
                kind=kind,
                repository=payload["repository"]["full_name"],
                sender=login(payload.get("sender")),
                sender_is_bot=payloads.is_bot(payload.get("sender")),
            )
            if kind is EventKind.PUSH:
                return event
            if kind is EventKind.CHECK:
                # The pull requests that a check lists leave out those from forks, so only the head is used.
                return replace(event, head=payload["sha"] if name == "status" else payload[name]["head_sha"])
            if name == "issue_comment":  # names neither head nor target
                return replace(event, number=int(payload["issue"]["number"]), comment=_comment(payload))
            pull = payload["pull_request"]
            event = replace(
                event, number=int(pull["number"]), head=pull["head"]["sha"], target=pull["base"]["ref"]
            )
            if kind is EventKind.REVIEW:
                return replace(event, comment=_review(payload))
            return replace(event, comment=_comment(payload)) if "comment" in payload else event


def _of_no_interest(name: str, payload: Any) -> bool:
    match name:
        case "issue_comment":
            return not payload["issue"].get("pull_request")
        case "pull_request_review_comment":
            # Submitting a review can "edit" its comments with no change, ahead of their "created".
            return payload["action"] == "edited" and not payload.get("changes")
        case "status":
            return bool(payload["context"] == GATE_STATUS)
        case "push":
            return not payload["ref"].startswith("refs/heads/")
    return False


def _comment(payload: Any) -> Comment:
    return replace(payloads.comment(payload["comment"]), edited=payload["action"] != "created")


def _review(payload: Any) -> Comment | None:
    review = payloads.review(payload["review"]) if payload["action"] == "submitted" else None
    return review and replace(review, edited=False, target=payload["pull_request"]["base"]["ref"])
