"""The gate: facts and policy in, a verdict with its reasons out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from app.config.policy import Policy
from app.domain.ci import PipelineState, PipelineStatus
from app.domain.facts import Drift, Facts
from app.domain.ownership import Module, People
from app.domain.pull import Access
from app.domain.text import Message, message
from app.domain.verdict import MERGE_REFUSED, Awaited, Blocker, Decision, Notice, Verdict
from app.gate import cla, commands, conditions, labels, objections, order
from app.gate.backports import take_backport_requests
from app.gate.ci import outcome
from app.gate.ci.control import Control
from app.gate.ci.status import pipelines_of
from app.gate.conversation import Conversation
from app.gate.requests import take_requests
from app.gate.roles import Roles
from app.gate.votes import count_votes

REPAIR_MODULE = "repository admins"
MAX_REMINDED = 3


def decide(facts: Facts, policy: Policy, now: datetime) -> Decision:
    repairs = _only_repairs(facts)
    if repairs:
        facts, policy = _for_admins(facts, policy)
    return _Deliberation(facts, policy, now, repairs).decision()


def _only_repairs(facts: Facts) -> bool:
    return bool(facts.paths) and set(facts.paths) <= {fault.path for fault in facts.faults}


def _for_admins(facts: Facts, policy: Policy) -> tuple[Facts, Policy]:
    """The broken file cannot say who may mend it, so one repository admin stands in."""
    admins = People(frozenset(login for login, access in facts.access.items() if access is Access.ADMIN))
    drift = {
        key: Drift(frozenset({REPAIR_MODULE} if item.modules else ())) for key, item in facts.drift.items()
    }
    modules = {Module(REPAIR_MODULE, People(), admins): tuple(facts.paths)}
    votes = policy.votes.model_copy(update={"lgtm": 1, "approve": 1})
    return replace(facts, modules=modules, drift=drift), policy.model_copy(update={"votes": votes})


class _Deliberation:
    def __init__(self, facts: Facts, policy: Policy, now: datetime, repairs: bool) -> None:
        self.facts, self.policy, self.now, self.repairs = facts, policy, now, repairs
        self.roles = Roles(facts)
        self.conversation = Conversation(facts, policy, self.roles)
        self.count = count_votes(facts, policy.votes, self.roles, self.conversation, now)
        self.holds = objections.holds(self.roles, self.conversation)
        self.changes_requested = objections.requests_for_changes(facts, self.roles, self.conversation)
        self.signatures = cla.judge(facts.commits, policy.cla, facts.signed) if policy.cla.required else None
        self.control = Control(facts, policy.ci, self.roles, self.conversation, now)
        self.plan = labels.LabelPlan()
        self.times: list[datetime | None] = []

    def decision(self) -> Decision:
        facts, policy = self.facts, self.policy
        take_requests(facts, policy, self.roles, self.conversation)
        take_backport_requests(self.conversation)
        others = list(self._blockers_besides_ci())
        pipelines = self._drive_pipelines(nothing_else_missing=not others and order.is_met(facts))
        outcome.set_labels(pipelines, facts, policy.ci, self.plan)
        blockers = [*others, *outcome.blockers(pipelines, policy.ci)]
        settles_at = outcome.settles_at(pipelines, facts, policy.ci)
        if not blockers and settles_at and self.now < settles_at:
            blockers.append(Blocker(Awaited.CI, message("blocker.settling")))
            self.times.append(settles_at)
        blockers += order.blockers(facts, nothing_else_missing=not blockers)
        if not blockers and facts.merge_refusal:
            blockers.append(Blocker(Awaited.MERGE, message(MERGE_REFUSED, reason=facts.merge_refusal)))
        method = self._merge_method()
        verdict = Verdict(
            head=facts.pull.head,
            target=facts.pull.target,
            blockers=tuple(sorted(blockers, key=lambda blocker: list(Awaited).index(blocker.awaited))),
            modules=self.count.modules,
            discounted=self.count.discounted,
            pipelines=pipelines,
            labels=frozenset(self.plan.on),
            unwanted_labels=frozenset(self.plan.off - self.plan.on),
            merge_method=method,
            cla=self.signatures.message if self.signatures else None,
        )
        self._answer_questions(verdict)
        notices = (
            *self.conversation.notices(),
            *outcome.failure_notices(pipelines, facts, policy.ci),
            *self._reminder(verdict),
        )
        self.times += [self.conversation.waits_until, *(status.changes_at for status in pipelines)]
        return Decision(
            verdict=verdict,
            notices=notices,
            orders=tuple(dict.fromkeys(self.conversation.orders)),
            runs=tuple(self.control.changed_runs.values()),
            records=tuple(self.conversation.records()),
            handled=self.conversation.handled,
            objecting_owners=frozenset(
                filter(self.roles.objects_as_owner, self.holds | self.changes_requested)
            ),
            changes_at=min(filter(None, self.times), default=None),
            needs_polling=self._needs_polling(pipelines),
            follows_target=self._follows_target(),
        )

    def _blockers_besides_ci(self) -> Iterator[Blocker]:
        facts, policy, count, plan = self.facts, self.policy, self.count, self.plan
        trusted = self.repairs or not facts.faults
        plan.set(labels.LGTM, trusted and all(m.lgtm.met for m in count.modules) and count.has_votes)
        plan.set(labels.APPROVED, trusted and all(module.approve.met for module in count.modules))
        plan.set(labels.KEEPER_APPROVED, count.keepers)
        plan.on.update(name for module in facts.modules for name in module.labels)
        plan.set(labels.HOLD, self.holds)
        if freeze := conditions.freeze_in_force(facts, policy, self.now):
            self.times.append(freeze.until)

        yield from conditions.broken_rules(facts, self.repairs)
        yield from conditions.unfinished_work(facts)
        yield from self.holds.values()
        yield from self.changes_requested.values()
        yield from self._cla()
        yield from self._issue()
        if not self.repairs:
            yield from conditions.missing_votes(count)
        elif not all(module.met for module in count.modules):
            yield Blocker(Awaited.REVIEW, message("blocker.repair"))
        yield from conditions.keeper_needed(facts, policy, count, self.now)
        yield from labels.outside_blockers(facts, policy, plan)
        yield from conditions.review_findings(facts, policy)
        yield from conditions.merging_held_up(facts)

    def _cla(self) -> Iterator[Blocker]:
        if self.signatures:
            yes, no = labels.cla_labels(self.policy, self.facts)
            self.plan.set(yes, self.signatures.signed)
            self.plan.set(no, self.signatures.signed is False)
            if not self.signatures.signed:
                yield Blocker(Awaited.AUTHOR, self.signatures.message)

    def _issue(self) -> Iterator[Blocker]:
        waivers = self.conversation.all(commands.WAIVE_ISSUE)
        lacking = self.policy.issue.required and not self.facts.issues
        for said in () if lacking else waivers:
            self.conversation.reply(said, message("reply.no_issue_needed"))
        self.plan.set(labels.NEEDS_ISSUE, lacking and not waivers)
        if lacking and not waivers:
            yield Blocker(Awaited.AUTHOR, message("blocker.needs_issue"))

    def _drive_pipelines(self, nothing_else_missing: bool) -> tuple[PipelineStatus, ...]:
        self.control.follow_pushes()
        self.control.obey_commands()
        statuses = self.control.statuses()
        unmet = {status.state for status in statuses if status.gates and not status.state.satisfied}
        if nothing_else_missing and unmet == {PipelineState.EXPIRED} and self.control.renew_expired():
            return self.control.statuses()
        return statuses

    def _merge_method(self) -> str:
        chosen = None
        for said in self.conversation.all(commands.SQUASH, commands.REBASE):
            if not said.cancel:
                chosen = said.command.name
            elif chosen == said.command.name:
                chosen = None
            else:
                self.conversation.reply(said, message("reply.no_method", command=f"/{said.command.name}"))
        for method, label in labels.METHODS.items():
            self.plan.set(label, method == chosen)
        return chosen or self.policy.merge.method

    def _answer_questions(self, verdict: Verdict) -> None:
        reasons = [blocker.message for blocker in verdict.blockers]
        linked = tuple(f"{issue.repository}#{issue.number}" for issue in self.facts.issues)
        no_issue = "blocker.needs_issue" if labels.NEEDS_ISSUE in verdict.labels else "reply.no_issue_needed"
        answers: dict[commands.Command, Sequence[Message]] = {
            commands.CHECK_PR: [message("reply.not_ready"), *reasons]
            if reasons
            else [message("reply.ready")],
            commands.CHECK_CLA: [verdict.cla or message("reply.no_cla_needed")],
            commands.CHECK_ISSUE: [message("reply.linked", issues=linked) if linked else message(no_issue)],
            commands.HELP: [message("reply.help")],
        }
        for said in self.conversation.new(*answers):
            self.conversation.reply(said, *answers[said.command])

    def _reminder(self, verdict: Verdict) -> Iterator[Notice]:
        delay = self.policy.votes.remind_after
        if delay is not None and verdict.wanted_voters:
            due = self.facts.ci.head_since + delay
            if self.now < due:
                self.times.append(due)
            elif all(blocker.awaited is Awaited.REVIEW for blocker in verdict.blockers):
                who = tuple(verdict.wanted_voters[:MAX_REMINDED])
                yield Notice("reminder", who, (message("reply.reminder"),))

    def _follows_target(self) -> bool:
        facts, policy = self.facts, self.policy
        unlisted = policy.cla.signers_file and self.signatures and not self.signatures.signed
        return bool(facts.faults or facts.conflicts or policy.ci.expires_after_commits or unlisted)

    def _needs_polling(self, pipelines: Sequence[PipelineStatus]) -> bool:
        """A check, a signature, a resolved thread or a repair in another repository leaves no trace here."""
        runners = {name: pipeline.runner for name, pipeline in pipelines_of(self.policy.ci).items()}
        unmet = {runners[status.name] for status in pipelines if not status.state.satisfied}
        return (
            (self.facts.ci.forge_has_checks and "checks" in unmet)
            or bool(self.signatures and self.policy.cla.service and not self.signatures.signed)
            or bool(self.facts.pull.open_threads or self.facts.merge_refusal or self.facts.faults)
            or Access.UNKNOWN in self.facts.access.values()
        )
