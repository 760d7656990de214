"""After a push: waking the pull requests whose verdict may have changed with their target."""

from contextlib import suppress

from app.domain.jobs import JobKind
from app.domain.pull import RepositoryRef
from app.git.diff import changed_paths
from app.git.mirror import Mirror, MissingRef
from app.service.rules import is_rules_file
from app.service.runtime import Runtime
from app.store import jobs, pulls


def run(runtime: Runtime, key: str) -> None:
    """Uses git alone, which costs none of the forge's calls."""
    ref = RepositoryRef.from_key(key)
    if runtime.mode_of(ref) is None:
        return
    with runtime.database.read() as connection:
        judged = pulls.judged_against(connection, ref)
    mirror = runtime.mirror_of(ref)
    tips = mirror.remote_tips() if judged else {}
    stale = []
    for (branch, old_tip), waiting in judged.items():
        if tips.get(branch, old_tip) != old_tip:
            with suppress(MissingRef):
                new_tip = tips[branch] if mirror.tip(branch) == tips[branch] else mirror.fetch_branch(branch)
                everyone = _rules_differ(mirror, old_tip, new_tip)
                stale += [pull for pull, follows_target in waiting if everyone or follows_target]
    with runtime.database.write() as connection:
        for pull in stale:
            jobs.wake(connection, JobKind.RECONCILE, pull.key)


def _rules_differ(mirror: Mirror, old: str, new: str) -> bool:
    return not mirror.has(old) or any(map(is_rules_file, changed_paths(mirror.repository, old, new)))
