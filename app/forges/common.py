"""What several forges do the same way."""

import hashlib
import hmac
import re
from collections.abc import Iterator
from contextlib import contextmanager

from app.domain.pull import PullRequest
from app.forges.errors import MalformedPayload

MAX_LINKED_ISSUES = 20
LABEL_COLOUR = "#8b949e"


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
        r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:：]?\s*"
        rf"(?:{re.escape(forge_url)}/)?([\w.-]+/[\w.-]+)?(?:#|/issues/)(\d+)\b"
    )
    visible = re.sub(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|`[^`\n]*`", "", pull.body, flags=re.DOTALL)
    found = re.findall(pattern, f"{pull.title}\n{visible}", re.IGNORECASE)
    references = ((repository or pull.ref.repository.name, number) for repository, number in found)
    return list(dict.fromkeys(references))[:MAX_LINKED_ISSUES]
