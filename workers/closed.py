"""A pull request that has been merged or closed: the record, and the last things to do for it."""

from dataclasses import replace

import structlog
from sqlalchemy import Connection

from app.config.forge_settings import Mode
from app.config.policy import Policy
from app.domain.ci import PipelineState
from app.domain.event import EventKind
from app.domain.pull import PullState
from app.domain.text import message
from app.domain.verdict import Action, AuditRecord, Notice, Order, Verdict
from app.gate import commands
from app.gate.ci.runners import state_of
from app.gate.conversation import commands_in
from app.service import backports, status_comment
from app.service.comments import put_comment
from app.service.neighbours import rules_after_closing
from app.service.observe import Observation
from app.service.runtime import Runtime
from app.store import audit, pauses, posts, pulls, runs
from workers import errands
from workers.publish import STATUS

MERGED, MERGED_OUTSIDE, WRONG_HEAD = "merged", "merged_outside", "wrong_head"
# A vote that comes just after the merge needs no answer.
_UNANSWERED = {commands.LGTM, commands.APPROVE, commands.MERGE}
log = structlog.get_logger()


def wind_up(runtime: Runtime, seen: Observation) -> None:
    pull, before = seen.pull, seen.stored
    mode, verdict = runtime.mode_of(pull.ref.repository), before.verdict if before else None
    rules = rules_after_closing(runtime, pull)
    merged = pull.state is PullState.MERGED
    # A request for a backport may have had no webhook.
    if merged and mode is Mode.GATE and EventKind.SWEEP in seen.kinds:
        seen.read_comments()
    requests = backports.hear_after_merge(runtime, pull, seen.transcript.in_order(), rules.policy)
    with runtime.database.write() as connection:
        owed = _answer_commands(seen, rules.policy)
        if requests:
            owed += [*requests.notices(), *requests.orders]
            audit.add(connection, pull.ref, *requests.records())
        columns = {"merge_at": None, "awaited": None}
        if before is None or before.pull.state is not pull.state:
            owed += _record_end(connection, seen, verdict, rules.policy)
            seen.save(connection, "processed", merged_at=seen.now if merged else None, **columns)
        else:
            seen.save(connection, "processed", **columns)
        if mode is Mode.GATE:
            posts.add_errands(connection, pull.ref, backports.take_orders(connection, pull.ref, owed))
    if merged and verdict and mode is not Mode.SHADOW:
        body = status_comment.render(runtime, pull, rules, verdict, newcomer=False, mentions=frozenset())
        put_comment(runtime, pull.ref, STATUS, body)
    errands.run_errands(runtime, pull, rules.policy)


def _answer_commands(seen: Observation, policy: Policy) -> list[Notice | Order]:
    notices: list[Notice | Order] = []
    still_work = {commands.CHERRY_PICK} if seen.pull.state is PullState.MERGED else set()
    for remark in seen.transcript.in_order():
        comment = remark.comment
        if not remark.handled:
            seen.transcript.change(comment.id, handled=True)
            if not comment.by_bot and set(commands_in(remark, policy)) - _UNANSWERED - still_work:
                notices.append(
                    Notice(f"closed-{comment.author}", (comment.author,), (message("reply.closed"),))
                )
    return notices


def _record_end(
    connection: Connection, seen: Observation, verdict: Verdict | None, policy: Policy
) -> list[Notice | Order]:
    pull, ref = seen.pull, seen.pull.ref
    running = (
        run for run in runs.of_pull(connection, ref) if state_of(run, seen.now) is PipelineState.RUNNING
    )
    runs.save(
        connection, ref, [replace(run, stopped_at=seen.now) for run in running if run.runner != "checks"]
    )
    pulls.save_wanted_voters(connection, ref, ())
    if pull.state is PullState.CLOSED:
        audit.add(connection, ref, AuditRecord("", "closed", pull.head))
        return []
    asked = seen.memory.merging
    if asked is None or verdict is None or pull.merged_by not in (None, seen.forge.own_login()):
        unmet = tuple(blocker.message for blocker in verdict.blockers) if verdict else ()
        if verdict is None or verdict.head != pull.head:
            unmet = (message("audit.unseen_head"), *unmet)
        audit.add(connection, ref, AuditRecord(pull.merged_by or "", MERGED_OUTSIDE, pull.head, unmet))
        return []
    if asked != (pull.head, pull.target):
        return [_raise_alarm(connection, seen, *asked)]
    approvers = tuple(dict.fromkeys(login for module in verdict.modules for login in module.approve.voters))
    reason = message("audit.merged", target=pull.target, method=verdict.merge_method, approvers=approvers)
    audit.add(connection, ref, AuditRecord("", MERGED, pull.head, (reason,)))
    log.info("merged", head=pull.head)
    milestone = (
        [Order(Action.SET_MILESTONE, MERGED, "", (policy.merge.milestone,))] if policy.merge.milestone else []
    )
    thanks = Notice("thanks", (pull.author,), (message("reply.thanks", target=pull.target),))
    return [Order(Action.CLOSE_ISSUES, MERGED, ""), *milestone, thanks]


def _raise_alarm(connection: Connection, seen: Observation, head: str, target: str) -> Notice:
    """A push or a retarget fell between our last look and the merge, on a forge that cannot prevent it."""
    pull = seen.pull
    said = message(
        "reply.wrong_head", asked=head[:8], asked_target=target, got=pull.head[:8], target=pull.target
    )
    audit.add(connection, pull.ref, AuditRecord("", WRONG_HEAD, pull.head, (said,)))
    pauses.pause(
        connection, pull.ref.repository, pull.target, "", f"{pull.ref}: {pull.head[:8]} ≠ {head[:8]}"
    )
    log.error("the forge merged something else than was asked", asked=head, got=pull.head)
    return Notice(WRONG_HEAD, (pull.author,), (said,))
