"""What a merged pull request hands on to its backports."""

from contextlib import suppress
from dataclasses import replace

from app.domain.backport import Landing, Origin
from app.git.landing import find_landing
from app.git.mirror import MissingRef
from app.service.backports import commits_to_judge, inherited_issues
from app.service.runtime import Runtime
from app.store import backports
from app.store.pulls import StoredPull


def origin_of(runtime: Runtime, stored: StoredPull) -> Origin | None:
    """None if what the merge added cannot be told."""
    pull = stored.pull
    if (landing := _landing(runtime, stored)) is None:
        return None
    with runtime.database.read() as connection:
        itself = backports.of_pull(connection, pull.ref)
    issues = tuple(runtime.forge_of(pull.ref.repository).linked_issues(pull)) or inherited_issues(itself)
    return Origin(pull.author, replace(landing, commits=commits_to_judge(itself, landing.commits)), issues)


def _landing(runtime: Runtime, stored: StoredPull) -> Landing | None:
    pull, number = stored.pull, stored.pull.ref.number
    mirror = runtime.mirror_of(pull.ref.repository)
    # A forge that lags may have shown the merge before its commit.
    merged = pull.merge_commit or runtime.forge_of(pull.ref.repository).pull(pull.ref).merge_commit
    # The API's head can follow the branch after the merge. The pull request's own ref does not.
    ours = stored.memory.merging == (pull.head, pull.target)
    head = pull.head if ours else mirror.remote_head(number) or pull.head
    with suppress(MissingRef):
        mirror.fetch_pull(number, head, pull.target)
    if not (merged and mirror.recover(number, merged) and mirror.recover(number, head)):
        return None
    with runtime.database.read() as connection:
        earlier = backports.merges_beside(connection, pull) - {merged}
    # Other merges narrow the search, but only a base of its own shows that nothing lies between.
    bases = {base for base in (stored.base, pull.merge_base) if base and base != merged}
    if merged == head and not bases:
        return None
    return find_landing(mirror.repository, merged, head, earlier | bases)
