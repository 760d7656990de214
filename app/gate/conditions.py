"""The conditions other than CI, each as its blockers."""

import re
from collections.abc import Iterator
from datetime import datetime
from fnmatch import fnmatchcase
from unicodedata import normalize

from app.config.policy import Freeze, Policy
from app.domain.facts import Facts
from app.domain.text import Message, message
from app.domain.verdict import Awaited, Blocker, ModuleVerdict
from app.gate.votes import Count

MAX_NAMED = 5
# ASCII, so that a Chinese character ends the word.
_WORK_IN_PROGRESS = re.compile(r"\s*(?:[\[【(]\s*(?:wip|draft)\s*[\]】)]|wip\b|draft\s*:)", re.I | re.ASCII)


def broken_rules(facts: Facts, repairs: bool) -> Iterator[Blocker]:
    if not repairs:
        for fault in facts.faults[:MAX_NAMED]:
            place = f"{fault.path}:{fault.line}"
            yield Blocker(Awaited.MERGE, message("blocker.broken_file", place=place, problem=fault.problem))
    for fault in facts.faults_after[:MAX_NAMED]:
        place = f"{fault.path}:{fault.line}"
        yield Blocker(Awaited.AUTHOR, message("blocker.breaks_file", place=place, problem=fault.problem))


def unfinished_work(facts: Facts) -> Iterator[Blocker]:
    pull = facts.pull
    if pull.draft or _WORK_IN_PROGRESS.match(normalize("NFKC", pull.title)):
        yield Blocker(Awaited.AUTHOR, message("blocker.draft"))
    if facts.conflicts:
        paths = facts.conflicts[:MAX_NAMED]
        yield Blocker(Awaited.AUTHOR, message("blocker.conflicts", target=pull.target, paths=paths))
    if pull.open_threads:
        yield Blocker(Awaited.AUTHOR, message("blocker.open_threads"))


def missing_votes(count: Count) -> Iterator[Blocker]:
    lacking = [module for module in count.modules if not module.met]
    for module in lacking[:MAX_NAMED]:
        yield from (Blocker(Awaited.REVIEW, said) for said in _needs(module))
    if len(lacking) > MAX_NAMED:
        yield Blocker(Awaited.REVIEW, message("blocker.more_modules", count=len(lacking) - MAX_NAMED))


def _needs(module: ModuleVerdict) -> Iterator[Message]:
    approvals = max(0, module.approve.needed - len(module.approve.voters))
    # An approval from somebody who has not voted yet brings its lgtm along.
    newcomers = min(approvals, len(set(module.approve.candidates) - set(module.lgtm.voters)) or approvals)
    reviews = max(0, module.lgtm.needed - len(module.lgtm.voters) - newcomers)
    for command, missing, tally in (("/approve", approvals, module.approve), ("/lgtm", reviews, module.lgtm)):
        if not missing:
            continue
        short = "too_few_voters" if module.source else "too_few_pushers"
        key = "votes" if len(tally.candidates) >= missing else short
        yield message(f"blocker.{key}", module=module.name, command=command, count=missing)


def keeper_needed(facts: Facts, policy: Policy, count: Count, now: datetime) -> Iterator[Blocker]:
    if count.keepers:
        return
    who = tuple(sorted(facts.keepers))[:MAX_NAMED]
    if freeze := freeze_in_force(facts, policy, now):
        until = f"{freeze.until:%Y-%m-%d %H:%M %Z}" if freeze.until else ""
        key = "blocker.frozen_until" if until else "blocker.frozen"
        yield Blocker(
            Awaited.MERGE, message(key, target=facts.pull.target, reason=freeze.reason, until=until)
        )
    if policy.votes.keeper or (policy.votes.keeper is None and who):
        yield Blocker(Awaited.REVIEW, message("blocker.keeper" if who else "blocker.keeper_admin", who=who))


def freeze_in_force(facts: Facts, policy: Policy, now: datetime) -> Freeze | None:
    for freeze in policy.freezes:
        covers = any(fnmatchcase(facts.pull.target, pattern) for pattern in freeze.branches)
        if covers and (freeze.until is None or now < freeze.until):
            return freeze
    return None


def review_findings(facts: Facts, policy: Policy) -> Iterator[Blocker]:
    review, threshold = facts.review.review, policy.review.blocks_at
    if threshold is None:
        return
    if review is None or not review.complete:
        yield Blocker(Awaited.CI, message("blocker.review_running"))
        return
    if review.failed:
        yield Blocker(Awaited.CI, message("blocker.review_failed", checks=review.failed[:MAX_NAMED]))
    ids = tuple(
        f.id for f in review.findings if f.priority <= threshold and f.id not in facts.review.dismissed
    )
    if ids:
        yield Blocker(Awaited.AUTHOR, message("blocker.findings", count=len(ids), ids=ids[:MAX_NAMED]))


def merging_held_up(facts: Facts) -> Iterator[Blocker]:
    if facts.paused is not None:
        yield Blocker(Awaited.MERGE, message("blocker.paused", reason=facts.paused))
    if facts.forge_is_behind:
        yield Blocker(Awaited.MERGE, message("blocker.forge_behind"))
