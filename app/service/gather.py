"""From an observation to the facts that the gate decides on."""

import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from app.clients import cla_service
from app.domain.change import Commit
from app.domain.facts import CiFacts, Drift, Facts, Remark, ReviewFacts
from app.domain.pull import Access, Issue
from app.gate import cla, commands
from app.gate.conversation import commands_in
from app.gate.sightings import valid_checks
from app.service.backports import commits_to_judge, inherited_issues
from app.service.changes import Placement, carry_over, place
from app.service.dependencies import dependencies_of
from app.service.neighbours import rule_source
from app.service.observe import Observation
from app.service.rules import Rules
from app.service.runtime import Runtime
from app.store import audit, backports, pauses, reviews, runs

_VOTES = {commands.LGTM, commands.APPROVE, commands.MERGE}


@dataclass(frozen=True)
class Gathered:
    facts: Facts
    rules: Rules
    placement: Placement


def gather(runtime: Runtime, seen: Observation) -> Gathered:
    """The conversation has been read. Brings `seen.memory` and `seen.transcript` up to date."""
    pull, repository = seen.pull, seen.pull.ref.repository
    mirror = runtime.mirror_of(repository)
    expected_tip = "" if seen.fresh and not seen.forge.capabilities.names_target_tip else pull.target_head
    tip = mirror.ensure_pull(pull.ref.number, pull.head, pull.target, expected_tip)
    seen.pull = replace(pull, target_head=tip)
    source = rule_source(runtime, repository, fresh=seen.fresh)
    rules = source.read(tip, pull.target)
    seen.read_checks_and_history(rules.policy)
    placement = place(mirror.repository, tip, pull.head)
    facts = _Gathering(runtime, seen, rules, placement).facts()
    return Gathered(
        replace(facts, faults_after=source.faults_after(placement, pull.target)), rules, placement
    )


class _Gathering:
    def __init__(self, runtime: Runtime, seen: Observation, rules: Rules, placement: Placement) -> None:
        self.runtime, self.seen, self.rules, self.placement = runtime, seen, rules, placement
        self.policy, self.pull, self.repository = rules.policy, seen.pull, seen.pull.ref.repository
        self.mirror = runtime.mirror_of(self.repository)
        self.modules = rules.ownership.modules(placement.paths)
        with runtime.database.read() as connection:
            self.backport = backports.of_pull(connection, self.pull.ref)

    def facts(self) -> Facts:
        seen, directory = self.seen, self.runtime.directory
        people = [group for module in self.modules for group in (module.reviewers, module.committers)]
        drift = self._drift()
        commits = self._commits()
        signed, issues, access = self._signed(commits), self._issues(), self._access()
        ci = self._ci()
        with self.runtime.database.read() as connection:
            paused = pauses.reason_for(connection, self.repository, self.pull.target)
        return Facts(
            pull=self.pull,
            ci=ci,
            modules=self.modules,
            remarks=seen.transcript.in_order(),
            access=access,
            teams={
                team: directory.team(self.repository.forge, team, fresh=seen.fresh)
                for team in {team for group in people for team in group.teams}
            },
            pushers=directory.pushers(self.repository) if any(g.anyone_who_can_push for g in people) else (),
            keepers=self.rules.ownership.keepers,
            objecting_owners=seen.memory.objecting_owners,
            owners_must_be_members=not self.rules.ownership.community_source,
            drift=drift,
            retargeted_at=seen.memory.retargeted_at,
            history=seen.memory.history,
            faults=self.rules.faults,
            conflicts=self.placement.conflicts,
            commits=commits,
            signed=signed,
            issues=issues or inherited_issues(self.backport),
            dependencies=dependencies_of(self.runtime, self.pull, fresh=seen.fresh),
            review=self._review(),
            paused=paused,
            own_login=seen.forge.own_login(),
            merge_refusal=seen.memory.merge_refusal,
            forge_is_behind=seen.memory.announced is not None
            and not seen.forge.capabilities.merges_by_commit,
        )

    def _speaks(self, remark: Remark) -> bool:
        return not remark.comment.by_bot and bool(remark.comment.stance or commands_in(remark, self.policy))

    def _access(self) -> dict[str, Access]:
        speaking = list(filter(self._speaks, self.seen.transcript.remarks.values()))
        new = {remark.comment.author for remark in speaking if not remark.handled}
        logins = {remark.comment.author for remark in speaking}
        if any("author" not in pipeline.started_by for pipeline in self.policy.ci.pipelines.values()):
            logins.add(self.pull.author)
        # Only a vote can let a merge through, so only voters need asking about just before one.
        voters = {remark.comment.author for remark in speaking if self._votes(remark)}
        return {
            login: self.runtime.directory.access(
                self.repository, login, fresh=self.seen.fresh and login in voters, just_spoke=login in new
            )
            for login in logins
        }

    def _votes(self, remark: Remark) -> bool:
        return bool(remark.comment.stance or _VOTES.intersection(commands_in(remark, self.policy)))

    def _drift(self) -> dict[str, Drift]:
        seen, now = self.seen, self.placement
        carryovers = {
            key: item
            for key, item in seen.memory.carryovers.items()
            if (item.head, item.base) == (now.head, now.base)
        }
        drift = {}
        for remark in list(seen.transcript.remarks.values()):
            head = remark.comment.head
            if head is None or not self._votes(remark) or not (base := self._base_of(remark, head)):
                continue
            key = f"{base}..{head}"
            if (base, head) == (now.base, now.head):
                continue
            if key not in carryovers and (
                found := carry_over(self.mirror, self.pull.ref.number, (base, head), now)
            ):
                carryovers[key] = found
            if key in carryovers:
                drift[remark.comment.id] = Drift(
                    self.rules.ownership.touched(self.modules, carryovers[key].paths)
                )
            elif head == now.head:  # the target was rewound under it, which adds to the change with no push
                drift[remark.comment.id] = Drift(frozenset(m.name for m in self.modules))
        bases = seen.memory.bases | {now.head: now.base}
        seen.memory = replace(seen.memory, carryovers=carryovers, bases=dict(list(bases.items())[-50:]))
        return drift

    def _base_of(self, remark: Remark, head: str) -> str | None:
        """Fixed the first time, from our last sight of that head if we had one."""
        if remark.base is None:
            base = self.seen.memory.bases.get(head)
            if base is None and head == self.placement.head:
                base = self.placement.base
            elif base is None and self.mirror.recover(self.pull.ref.number, head):
                base = self.mirror.repository.merge_base(self.placement.tip, head)
            self.seen.transcript.change(remark.comment.id, base=base)
        return self.seen.transcript.remarks[remark.comment.id].base

    def _commits(self) -> tuple[Commit, ...]:
        if not self.policy.cla.required:
            return ()
        return commits_to_judge(
            self.backport, self.mirror.repository.commits(self.placement.tip, self.pull.head)
        )

    def _signed(self, commits: tuple[Commit, ...]) -> dict[str, bool]:
        policy, seen = self.policy.cla, self.seen
        addresses = {address for commit in commits for address in cla.addresses(commit, policy)}
        listed = {address: address in self.rules.signers for address in addresses}
        if not policy.service:
            return listed
        # A no is asked about again at each poll, and a yes at each fresh look, as far as one round reaches.
        doubts_no = seen.whole or seen.polling
        known = {address: yes for address, yes in seen.memory.signed.items() if yes or not doubts_no}
        if seen.fresh:
            for address in sorted(addresses)[: cla_service.MAX_LOOK_UPS]:
                known.pop(address, None)
        unknown = [address for address in sorted(addresses) if not listed[address] and address not in known]
        signed = known | cla_service.look_up(self.runtime.settings.cla_services[policy.service], unknown)
        seen.memory = replace(seen.memory, signed=signed)
        return signed | {address: True for address, yes in listed.items() if yes}

    def _issues(self) -> tuple[Issue, ...]:
        seen = self.seen
        asked = any(commands.CHECK_ISSUE in commands_in(r, self.policy) for r in seen.transcript.new)
        if asked or (self.policy.issue.required and (seen.whole or not seen.memory.issues)):
            seen.memory = replace(seen.memory, issues=tuple(seen.forge.linked_issues(self.pull)))
        return seen.memory.issues

    def _ci(self) -> CiFacts:
        seen, memory = self.seen, self.seen.memory
        required = self.runtime.directory.required_checks(self.repository, self.pull.target, fresh=seen.fresh)
        with self.runtime.database.read() as connection:
            all_runs = runs.of_pull(connection, self.pull.ref)
        counted = (
            memory.tested_against.get(self.pull.head, {}) if self.policy.ci.expires_after_commits else {}
        )
        moved = {tip: self._commits_since(tip) for tip in set(counted.values())}
        return CiFacts(
            head_since=memory.sighting.since,
            forge_has_checks=seen.forge.capabilities.commit_statuses,
            checks=valid_checks(memory),
            expected_checks=tuple(required),
            previous_checks=memory.previous_checks,
            newest_check_seen_at=max(memory.checks_first_seen.values(), default=None),
            runs=all_runs,
            target_moved={build: moved[tip] for build, tip in counted.items()},
        )

    def _commits_since(self, tip: str) -> int:
        """A tip that is gone means that the target was rewritten, which is as far as it can move."""
        return (
            self.mirror.repository.count_commits(tip, self.placement.tip)
            if self.mirror.has(tip)
            else sys.maxsize
        )

    def _review(self) -> ReviewFacts:
        ref, now = self.pull.ref, self.placement
        askers = {r.comment.author for r in self.seen.transcript.remarks.values() if not r.handled}
        hour_ago = datetime.now(UTC) - timedelta(hours=1)
        with self.runtime.database.read() as connection:
            stored = reviews.load(connection, ref)
            current = stored and (stored.review.base, stored.review.head) == (now.base, now.head)
            return ReviewFacts(
                stored.review if stored and current else None,
                reviews.dismissed(connection, ref),
                audit.count_by_actor(connection, audit.REVIEW_REQUESTED, askers, hour_ago),
            )
