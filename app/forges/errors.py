"""How a forge says no. No answer at all is `Unavailable`, and a rate limit is `RateLimited`."""

from app.domain.errors import MenshenError, Postponed


class Rejected(MenshenError):
    """The forge understood the request and did nothing."""

    def __init__(self, request: str, status: int, reason: str) -> None:
        super().__init__(f"{request}: {status} {reason}")
        self.status = status
        self.reason = reason


class NotFound(Rejected):
    pass


class RateLimited(Postponed):
    """A gateway may say so of a request that the forge has carried out."""


class MergeRefused(MenshenError):
    """`passing` means that the same request may well succeed in a moment."""

    def __init__(self, reason: str, *, passing: bool) -> None:
        super().__init__(reason)
        self.passing = passing


class MalformedPayload(MenshenError):
    pass
