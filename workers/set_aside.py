"""Telling a pull request that its work keeps failing."""

from datetime import UTC, datetime

import structlog

from app.config.forge_settings import Mode
from app.config.policy_layers import resolve_policy
from app.domain.errors import MenshenError
from app.domain.jobs import JobKind
from app.domain.pull import PullRef
from app.domain.text import message
from app.domain.verdict import Notice
from app.render.templates import render_comment
from app.service.comments import put_comment
from app.service.runtime import Runtime
from app.store import pulls
from app.store.jobs import Lease

_REMEDIES = {
    JobKind.RECONCILE: "/check-pr",
    JobKind.MERGE: "/check-pr",
    JobKind.REVIEW: "/review",
    JobKind.BACKPORT: "/cherry-pick <branch>",
}
log = structlog.get_logger()


def tell(runtime: Runtime, lease: Lease) -> None:
    log.error("set aside")
    if lease.kind is JobKind.MERGE:
        with runtime.database.read() as connection:
            queue = pulls.merge_queue(connection, lease.key)
        for ref in (ref for ref, due_at in queue if due_at <= datetime.now(UTC)):
            _tell(runtime, ref, lease.kind)
    elif lease.kind in _REMEDIES:
        _tell(runtime, PullRef.from_key(lease.key), lease.kind)


def _tell(runtime: Runtime, ref: PullRef, kind: JobKind) -> None:
    """The error itself may name addresses inside the operator's network, so it stays on the dashboard."""
    if runtime.mode_of(ref.repository) in (None, Mode.SHADOW):
        return
    # Reading the repository's own policy may be just what fails.
    language = resolve_policy([runtime.settings.operator_policy], "", (), None).policy.language
    notice = Notice(f"failed-{kind}", (), (message("reply.set_aside", command=_REMEDIES[kind]),))
    try:
        put_comment(
            runtime,
            ref,
            notice.key,
            render_comment("notice", language, runtime.settings.templates_dir, notice=notice),
        )
    except MenshenError as error:
        log.warning("cannot say so on the pull request", error=str(error))
