"""GitCode's merge, which takes no commit id."""

from collections.abc import Mapping

from app.domain.errors import Unavailable
from app.domain.pull import PullRequest
from app.forges.api import Api, json_of, reason_of
from app.forges.common import pull_path
from app.forges.errors import MergeRefused, Rejected
from app.forges.gitcode import payloads

# The HTTP codes of refusals are not documented, so they are known by their text. True if it will pass.
_REFUSALS = {
    "update-ref": True,  # another pull request was going into the branch
    "fast-forward merge": False,
    "permissions to push into target branch": False,
    "failed to squash": False,
    "work in process": False,
    "discussion not resolved": False,
    "已合并或已关闭": False,
}


def merge(api: Api, pull: PullRequest, request: Mapping[str, str]) -> None:
    # Paid for together, so that no wait for the budget can come between the last look and the merge.
    api.pay(2)
    now = payloads.pull(pull.ref.repository, api.send_paid("GET", pull_path(pull.ref)).json())
    if (now.head, now.target) != (pull.head, pull.target):
        raise MergeRefused("the pull request changed just before the merge", passing=True)
    try:
        response = api.send_paid("PUT", f"{pull_path(pull.ref)}/merge", json=request)
    except Rejected as error:
        raise _refusal(error.reason) or MergeRefused(error.reason, passing=False) from None
    except Unavailable as error:
        raise _refusal(str(error)) or error from None
    if (json_of(response) or {}).get("merged") is False:
        reason = reason_of(response, "message")
        raise _refusal(reason) or MergeRefused(reason, passing=False)


def _refusal(reason: str) -> MergeRefused | None:
    known = (passing for fragment, passing in _REFUSALS.items() if fragment in reason.lower())
    return next((MergeRefused(reason, passing=passing) for passing in known), None)
