"""What is written about backports: each one's description, and the table on the original."""

import re
import shlex

from app.domain.backport import Backport, BackportState, Landing
from app.domain.pull import PullRequest, PullState
from app.domain.text import Language, Message, message
from app.render.templates import render_comment
from app.service.runtime import Runtime

MAX_TITLE, MAX_DESCRIPTION, MAX_PATHS = 250, 30_000, 10


def branch_for(item: Backport, taken: set[str]) -> str:
    names = (f"backport{n if n > 1 else ''}-{item.original.number}-to-{item.target}" for n in range(1, 1000))
    return next(name for name in names if name not in taken)


def title(original: PullRequest, item: Backport) -> str:
    return f"[{item.target}] {' '.join(original.title.split())}"[:MAX_TITLE]


def description(runtime: Runtime, original: PullRequest, item: Backport, language: Language) -> str:
    """The original's text is quoted, so that our account lends no voice to a command or mention in it."""
    assert item.origin is not None
    repository = original.ref.repository
    # Another repository's issue may be private.
    issues = (issue for issue in item.origin.issues if issue.repository.lower() == repository.name.lower())
    return render_comment(
        "backport_description",
        language,
        runtime.settings.templates_dir,
        original=original,
        url=runtime.forge_of(repository).pull_url(original.ref),
        backport=item,
        issues=[issue.number for issue in issues],
        text=re.sub(r"<!--.*?(?:-->|\Z)", "", original.body[:MAX_DESCRIPTION], flags=re.DOTALL).strip(),
    )


def table(runtime: Runtime, original: PullRequest, items: list[Backport], language: Language) -> str:
    forge = runtime.forge_of(original.ref.repository)
    latest = {item.target: item for item in items}.values()
    address = forge.remote(original.ref.repository.name).url
    return render_comment(
        "backports",
        language,
        runtime.settings.templates_dir,
        rows=[(item, item.pull and forge.pull_url(item.pull), outcome(original, item)) for item in latest],
        conflicts=[
            (item, _by_hand(item, item.origin.landing, original.target, address))
            for item in latest
            if item.state is BackportState.CONFLICT and item.origin
        ],
        max_paths=MAX_PATHS,
    )


def outcome(original: PullRequest, item: Backport) -> Message:
    if item.state is BackportState.ASKED and original.state is PullState.CLOSED:
        return message("backport.original_closed")
    if item.state is BackportState.NO_BRANCH and item.details:
        return message("backport.near_branch", names=item.details)
    if item.state is BackportState.REFUSED:
        return message("backport.refused", reason=item.details)
    if item.state is BackportState.ASKED and original.state is PullState.MERGED:
        return message("backport.opening")
    return message(f"backport.{item.state}")


def _by_hand(item: Backport, landing: Landing, source: str, address: str) -> str:
    """By address, since in a fork's clone `origin` is the fork."""
    branch = f"pick-{item.original.number}-to-{item.target}"
    picks: tuple[str, ...] = ("-m", "1", landing.after)
    if landing.is_series:
        picks = ("--no-merges", f"{landing.before}..{landing.after}")
    commands = (
        ("fetch", address, f"refs/heads/{item.target}", f"refs/heads/{source}"),
        ("switch", "-c", branch, "FETCH_HEAD"),
        ("cherry-pick", "-x", *picks),
    )
    return "\n".join(shlex.join(("git", *command)) for command in commands)
