"""The gate's decision on a conversation that never took place."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from app.config.policy import Ci
from app.domain.change import Change
from app.domain.ci import Job, JobState
from app.domain.facts import CiFacts, Facts, Remark
from app.domain.pull import Access, Comment, PullRef, PullRequest, PullState, RepositoryRef
from app.domain.text import Language
from app.domain.verdict import Decision
from app.gate import cla
from app.gate.decide import decide
from app.service.changes import place
from app.service.rules import RuleSource


@dataclass(frozen=True)
class Scene:
    author: str
    # Each a login and a text, in order.
    comments: Sequence[tuple[str, str]]
    ci: Literal["none", "passed", "failed"]


def simulate(source: RuleSource, change: Change, branch: str, scene: Scene) -> tuple[Decision, Language]:
    """Asks no service: a CLA look-up stays unanswered, and a team has no members."""
    now, tip = datetime.now(UTC), change.target or change.base
    rules, placement = source.read(tip, branch), place(source.git, tip, change.head)
    policy = rules.policy
    checks: tuple[Job, ...] = ()
    if scene.ci != "none":  # one check then stands for every pipeline
        policy, checks = policy.model_copy(update={"ci": Ci()}), (Job("ci", JobState(scene.ci), now, now),)
    ref = PullRef(RepositoryRef("local", source.name), 1)
    pull = PullRequest(
        ref, change.title, "", _login(scene.author), PullState.OPEN, change.head, branch, now, now
    )
    remarks = tuple(
        Remark(Comment(str(n), _login(login), text, now + timedelta(minutes=n), head=change.head), now)
        for n, (login, text) in enumerate(scene.comments)
    )
    commenters = tuple(dict.fromkeys(remark.comment.author for remark in remarks))
    commits = tuple(source.git.commits(tip, change.head))
    addresses = {address for commit in commits for address in cla.addresses(commit, policy.cla)}
    facts = Facts(
        pull=pull,
        ci=CiFacts(now, checks=checks),
        modules=rules.ownership.modules(placement.paths),
        remarks=remarks,
        access=dict.fromkeys(commenters, Access.PUSH),
        pushers=commenters,
        keepers=rules.ownership.keepers,
        faults=rules.faults,
        faults_after=source.faults_after(placement, branch),
        conflicts=placement.conflicts,
        commits=commits,
        signed={a: a in rules.signers for a in addresses if a in rules.signers or not policy.cla.service},
    )
    return decide(facts, policy, now), policy.language


def _login(typed: str) -> str:
    return typed.strip().removeprefix("@").lower()
