"""Telling a pull request that its work keeps failing."""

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
from app.store.jobs import Lease

_REMEDIES = {
    JobKind.RECONCILE: "/check-pr",
    JobKind.REVIEW: "/review",
    JobKind.BACKPORT: "/cherry-pick <branch>",
}
log = structlog.get_logger()


def tell(runtime: Runtime, lease: Lease) -> None:
    """The error itself may name addresses inside the operator's network, so it stays on the dashboard."""
    log.error("set aside")
    if lease.kind not in _REMEDIES:
        return
    ref = PullRef.from_key(lease.key)
    if runtime.mode_of(ref.repository) in (None, Mode.SHADOW):
        return
    # Reading the repository's own policy may be just what fails.
    language = resolve_policy([runtime.settings.operator_policy], "", (), None).policy.language
    notice = Notice(f"failed-{lease.kind}", (), (message("reply.set_aside", command=_REMEDIES[lease.kind]),))
    try:
        put_comment(
            runtime,
            ref,
            notice.key,
            render_comment("notice", language, runtime.settings.templates_dir, notice=notice),
        )
    except MenshenError as error:
        log.warning("cannot say so on the pull request", error=str(error))
