"""Counting lgtm and approve, module by module."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zlib import crc32

from app.config.policy import Votes
from app.domain.facts import Facts
from app.domain.ownership import Module
from app.domain.pull import Access
from app.domain.text import Message, message
from app.domain.verdict import DiscountedVote, ModuleVerdict, Tally
from app.gate.commands import APPROVE, LGTM, MERGE, Command
from app.gate.conversation import Conversation, Said
from app.gate.roles import Roles

# The sweep can find a comment before its webhook, which may yet prove its head.
PROOF_GRACE = timedelta(seconds=5)
MAX_NAMED = 5


@dataclass(frozen=True)
class Count:
    modules: tuple[ModuleVerdict, ...]
    discounted: tuple[DiscountedVote, ...]
    keepers: tuple[str, ...]

    @property
    def has_votes(self) -> bool:
        return any(module.lgtm.voters for module in self.modules)


def standing(conversation: Conversation, *kinds: Command) -> list[Said]:
    """The votes that have been neither cancelled nor deleted."""
    votes: list[Said] = []
    for said in conversation.all(*kinds):
        if said.cancel:
            # An approve is an lgtm too, so cancelling the lgtm takes both.
            taken = (LGTM, APPROVE) if said.command is LGTM else (said.command,)
            left = [vote for vote in votes if vote.author != said.author or vote.command not in taken]
            if len(left) == len(votes):
                conversation.reply(said, message("reply.no_vote", command=f"/{said.command.name}"))
            votes = left
        elif not said.remark.deleted and not said.remark.missing:
            votes.append(said)
    return votes


def doubt(said: Said, facts: Facts) -> Message | None:
    """Why a command that belongs to one commit cannot be tied to this change at all."""
    comment = said.remark.comment
    if facts.retargeted_at and (
        comment.created_at < facts.retargeted_at
        or (comment.created_at == facts.retargeted_at and comment.target is None)
    ):
        return message("votes.retargeted")
    if comment.head is None:
        return message("votes.unproved")
    if comment.target not in (None, facts.pull.target):
        return message("votes.retargeted")
    if comment.head != facts.pull.head and comment.id not in facts.drift:
        return message("votes.lost_commit", commit=comment.head[:8])
    return None


def answer_doubt(conversation: Conversation, said: Said, reason: Message, now: datetime) -> None:
    if said.remark.comment.head is None and now < said.remark.stored_at + PROOF_GRACE:
        conversation.wait(said, said.remark.stored_at + PROOF_GRACE)
    conversation.reply(said, reason)


def count_votes(facts: Facts, rules: Votes, roles: Roles, conversation: Conversation, now: datetime) -> Count:
    modules = list(facts.modules)
    lgtm: dict[Module, dict[str, None]] = {module: {} for module in modules}
    approve: dict[Module, dict[str, None]] = {module: {} for module in modules}
    discounted: dict[str, DiscountedVote] = {}
    keepers: dict[str, None] = {}

    for said in standing(conversation, LGTM, APPROVE, MERGE):
        owned = [module for module in modules if roles.can_review(said.author, module)]
        if refusal := _refusal(said, owned, facts, rules, roles):
            conversation.reply(said, refusal)
            continue
        reason = doubt(said, facts)
        kept = [] if reason else _unchanged(said, owned, facts)
        reason = reason or _staleness(said, owned, kept, facts)
        key = f"{said.author} {said.command is MERGE}"
        discounted.pop(key, None)
        if reason:
            discounted[key] = DiscountedVote(said.author, f"/{said.command.name}", reason)
            answer_doubt(conversation, said, reason, now)
        if said.command is MERGE:
            keepers.update({} if reason else {said.author: None})
            continue
        for module in kept:
            lgtm[module][said.author] = None
            if said.command is APPROVE and roles.can_approve(said.author, module):
                approve[module][said.author] = None
        if said.command is APPROVE and kept and not any(roles.can_approve(said.author, m) for m in kept):
            conversation.reply(said, message("reply.counts_as_lgtm"))

    verdicts = _verdicts(facts, rules, roles, lgtm, approve)
    return Count(tuple(verdicts), tuple(discounted.values()), tuple(keepers))


def _refusal(said: Said, owned: Sequence[Module], facts: Facts, rules: Votes, roles: Roles) -> Message | None:
    command = f"/{said.command.name}"
    if roles.is_author(said.author) and not rules.self_approval:
        return message("reply.own_vote", command=command)
    if said.command is MERGE:
        if not facts.keepers:
            return None if roles.access(said.author) is Access.ADMIN else message("reply.no_keepers")
        keepers = tuple(sorted(facts.keepers))
        return None if said.author in keepers else message("reply.only_keeper", keepers=keepers)
    if owned:
        return None
    if facts.faults:
        return message("reply.rules_broken", command=command)
    if roles.access(said.author) is Access.UNKNOWN:
        return message("reply.unknown_access", command=command)
    if any(said.author in module.reviewers.logins | module.committers.logins for module in facts.modules):
        return message("reply.not_a_member", command=command)
    if all(module.committers.anyone_who_can_push for module in facts.modules):
        return message("reply.cannot_push", command=command)
    return message("reply.not_an_owner", command=command)


def _unchanged(said: Said, owned: Sequence[Module], facts: Facts) -> list[Module]:
    drift = facts.drift.get(said.remark.comment.id)
    if drift is None or not drift.modules:
        return list(owned)
    # An emptied change lands in the root module, and nobody has voted on that yet.
    return [module for module in owned if module.name not in drift.modules and facts.modules[module]]


def _staleness(said: Said, owned: Sequence[Module], kept: Sequence[Module], facts: Facts) -> Message | None:
    head = said.remark.comment.head or ""
    changed = [module.name for module in owned if module not in kept]
    if said.command is MERGE and (drift := facts.drift.get(said.remark.comment.id)):
        changed = sorted(drift.modules)  # a keeper answers for the whole change
    return message("votes.changed", commit=head[:8], modules=tuple(changed[:MAX_NAMED])) if changed else None


def _verdicts(
    facts: Facts,
    rules: Votes,
    roles: Roles,
    lgtm: dict[Module, dict[str, None]],
    approve: dict[Module, dict[str, None]],
) -> Iterator[ModuleVerdict]:
    committers = {module: roles.named(module.committers) for module in lgtm}
    reviewers = {module: roles.named(module.reviewers) | committers[module] for module in lgtm}
    reach = Counter(login for logins in reviewers.values() for login in logins)
    # Those who cover the most modules come first; the pull request's number spreads the load among equals.
    rank = {login: (-n, crc32(f"{facts.pull.ref.number}{login}".encode())) for login, n in reach.items()}

    def tally(voters: dict[str, None], needed: int, eligible: set[str]) -> Tally:
        others = (login for login in eligible - voters.keys() if not roles.is_author(login))
        result = Tally(tuple(voters), needed)
        return (
            result if result.met else replace(result, candidates=tuple(sorted(others, key=rank.__getitem__)))
        )

    # A change that touches only waived folders still needs somebody to say "merge this".
    waivers_hold = any(module.needs_votes for module in facts.modules)
    for module, paths in facts.modules.items():
        needed = 0 if waivers_hold and not module.needs_votes else rules.approve
        reviews = tally(lgtm[module], rules.lgtm, reviewers[module])
        approvals = tally(approve[module], needed, committers[module])
        yield ModuleVerdict(module.name, len(paths), reviews, approvals, module.source)
