"""How a forge says no. No answer at all is `Unavailable`, and a rate limit is `Postponed`."""

from app.domain.errors import MenshenError


class Rejected(MenshenError):
    """The forge understood the request and did nothing."""

    def __init__(self, request: str, status: int, reason: str) -> None:
        super().__init__(f"{request}: {status} {reason}")
        self.status = status
        self.reason = reason


class NotFound(Rejected):
    pass


class MergeRefused(MenshenError):
    """`passing` means that the same request may well succeed in a moment."""

    def __init__(self, reason: str, *, passing: bool) -> None:
        super().__init__(reason)
        self.passing = passing


class MalformedPayload(MenshenError):
    pass
