"""The daily clear-out of old deliveries, and of what the mirrors no longer need."""

import shutil
from datetime import UTC, datetime, timedelta

from app.domain.jobs import JobKind
from app.git.mirror import last_fetch
from app.service.runtime import Runtime
from app.store import jobs, pruning


def run(runtime: Runtime, key: str) -> None:
    now = datetime.now(UTC)
    with runtime.database.write() as connection:
        jobs.wake(connection, JobKind.PRUNE, key, now + timedelta(days=1))
        pruning.forget_the_rest(connection, now)
    more = True
    while more:
        with runtime.database.write() as connection:
            more = pruning.forget_some_deliveries(connection, now)
    for ref, path in runtime.mirrors_on_disk():
        if runtime.mode_of(ref):
            with runtime.database.read() as connection:
                finished = pruning.long_closed(connection, ref, now)
            runtime.mirror_of(ref).tidy(unpin=finished)
        # One that is not served may still be read, as a community repository is.
        elif datetime.fromtimestamp(last_fetch(path), UTC) < now - pruning.KEEP:
            shutil.rmtree(path, ignore_errors=True)
