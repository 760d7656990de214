"""What several forges do the same way."""

import hashlib
import hmac
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from app.domain.pull import PullRef, PullRequest
from app.forges.errors import MalformedPayload, Rejected

T = TypeVar("T")

MAX_LINKED_ISSUES = 20
LABEL_COLOUR = "#8b949e"


def login(user: Any) -> str:
    """Empty for a deleted account."""
    return str((user or {}).get("login") or "").lower()


def pull_path(ref: PullRef) -> str:
    return f"/repos/{ref.repository.name}/pulls/{ref.number}"


def issue_path(ref: PullRef) -> str:
    return f"/repos/{ref.repository.name}/issues/{ref.number}"


def send_each(items: Iterable[T], send: Callable[[T], object]) -> None:
    """One that is rejected does not hold back the rest. Its refusal is raised at the end."""
    refusals = []
    for item in items:
        try:
            send(item)
        except Rejected as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]


def delivery_id(headers: Mapping[str, str], name: str, payload: Any) -> str:
    return headers.get(name) or hashlib.sha256(repr(payload).encode()).hexdigest()


def signature_matches(signature: str, body: bytes, secret: str) -> bool:
    """For the hex HMAC-SHA256 of the body."""
    expected = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(signature.lower().encode(), expected.encode())


@contextmanager
def reading_payload() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise MalformedPayload(f"a field is missing or of the wrong type: {error!r}") from None


def closing_references(pull: PullRequest, forge_url: str) -> list[tuple[str, str]]:
    """The repository and number of each "Fixes #12", for forges whose API does not list them."""
    pattern = (
        r"(?a:\b)(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:：]?\s*"
        rf"(?:{re.escape(forge_url)}/)?([\w.-]+/[\w.-]+)?(?:#|/issues/)(\d+)(?a:\b)"
    )
    visible = re.sub(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|`[^`\n]*`", "", pull.body, flags=re.DOTALL)
    found = re.findall(pattern, f"{pull.title}\n{visible}", re.IGNORECASE)
    references = ((repository or pull.ref.repository.name, number) for repository, number in found)
    return list(dict.fromkeys(references))[:MAX_LINKED_ISSUES]
