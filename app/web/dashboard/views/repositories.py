"""Repositories: the policy in force, its faults, and who owns a path."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

import structlog
from fastapi import Query

from app.domain.errors import Fault, MenshenError
from app.domain.ownership import People
from app.domain.pull import RepositoryRef
from app.domain.verdict import Awaited
from app.service.interventions import Refusal
from app.service.rulebook import Edition
from app.store import operations, pull_lists
from app.store.operations import Pause
from app.store.repositories import StoredRepository
from app.web.dashboard.views.pull_list import by_awaited
from app.web.dashboard.visit import VisibleRepository, Visit, Visiting

RULES_PATIENCE_SECONDS = 1
log = structlog.get_logger()


@dataclass(frozen=True)
class RepositorySummary:
    forge: str
    name: str
    private: bool
    mode: str
    default_branch: str
    swept_at: datetime | None
    open_by_awaited: dict[Awaited, int]
    pauses: list[Pause]


def repository_list(visit: Visiting) -> list[RepositorySummary]:
    """The repositories that you may see."""
    return _summaries(visit, list(visit.sight.repositories))


@dataclass(frozen=True)
class Setting:
    """`origin` is a file, `settings` for the operator's policy, or null for the default."""

    key: str
    value: str
    origin: str | None
    locked: bool


@dataclass(frozen=True)
class Owners:
    logins: list[str]
    teams: list[str]
    anyone_who_can_push: bool


@dataclass(frozen=True)
class PathModule:
    name: str
    source: str | None
    committers: Owners
    reviewers: Owners


@dataclass(frozen=True)
class RulesInForce:
    commit: str
    policy: list[Setting]
    faults: list[Fault]
    # Further ones, in a repository that you cannot read.
    hidden_faults: int
    # Null if they are kept in a repository that you cannot read.
    warnings: list[Fault] | None
    keepers: list[str] | None
    owners: list[PathModule] | None


@dataclass(frozen=True)
class RepositoryDetail:
    """`rules` is null while `status` is `loading`, when it is worth asking again, or `unreadable`."""

    repository: RepositorySummary
    url: str
    branch: str
    branches: list[str]
    status: Literal["ready", "loading", "unreadable"]
    rules: RulesInForce | None


def repository_detail(
    visit: Visiting,
    ref: VisibleRepository,
    branch: Annotated[
        str, Query(description="The default branch, or the target of an open pull request.")
    ] = "",
    path: Annotated[str, Query(max_length=4096, description="A file whose owners are wanted.")] = "",
) -> RepositoryDetail:
    """The policy in force and where each value came from, its faults, and the owners of a path."""
    stored = visit.known[ref.key.lower()]
    with visit.runtime.database.read() as connection:
        branches = list(dict.fromkeys([stored.default_branch, *pull_lists.open_targets(connection, ref.key)]))
    # Visitors choose among these, so that nobody can make us fetch whatever they like.
    if (branch := branch or stored.default_branch) not in branches:
        raise Refusal(404, "no_branch")
    status: Literal["ready", "loading", "unreadable"]
    try:
        edition = visit.site.rulebook.read(ref, branch, RULES_PATIENCE_SECONDS)
        status = "ready" if edition else "loading"
    except MenshenError as error:
        log.warning("cannot read the policy", repository=ref.key, error=str(error))
        edition, status = None, "unreadable"
    url = f"{visit.runtime.settings.forges[ref.forge].url}/{ref.name}"
    rules = _rules(visit, ref, edition, path) if edition else None
    return RepositoryDetail(_summaries(visit, [stored])[0], url, branch, branches, status, rules)


def _summaries(visit: Visit, repositories: list[StoredRepository]) -> list[RepositorySummary]:
    counts: dict[str, list[tuple[str, Awaited | None, int]]] = {item.key: [] for item in repositories}
    with visit.runtime.database.read() as connection:
        pauses = operations.pauses(connection)
        for row in pull_lists.count_open(connection, list(counts)):
            counts[row[0]].append(row)
    return [
        RepositorySummary(
            ref.forge,
            ref.name,
            item.private,
            str(visit.runtime.mode_of(ref)),
            item.default_branch,
            item.swept_at,
            by_awaited(counts[item.key]),
            [pause for pause in pauses if pause.repository in ("", item.key)],
        )
        for item in repositories
        for ref in [RepositoryRef.from_key(item.key)]
    ]


def _rules(visit: Visit, ref: RepositoryRef, edition: Edition, path: str) -> RulesInForce:
    rules, locks = edition.rules, visit.runtime.settings.locked
    policy = [
        Setting(key, value, rules.origins.get(key), any(f"{key}.".startswith(f"{lock}.") for lock in locks))
        for key, value in _leaves(rules.policy.model_dump(exclude={"branches"}))
    ]
    faults = [fault for fault in rules.faults if visit.can_read(_home(visit, ref, fault))]
    common = (edition.tip, policy, faults, len(rules.faults) - len(faults))
    if not visit.can_read(RepositoryRef(ref.forge, rules.owners_from.name)):
        return RulesInForce(*common, None, None, None)
    path = path.strip().replace("\\", "/").removeprefix("./").lstrip("/")
    owners = [
        PathModule(module.name, module.source, _owners(module.committers), _owners(module.reviewers))
        for module in (rules.ownership.modules([path]) if path else ())
    ]
    warnings, keepers = list(rules.ownership.warnings), sorted(rules.ownership.keepers)
    return RulesInForce(*common, warnings, keepers, owners)


def _home(visit: Visit, ref: RepositoryRef, fault: Fault) -> RepositoryRef:
    """A file of the community or infrastructure repository is written `owner/name:path`."""
    other = RepositoryRef(ref.forge, fault.path.partition(":")[0])
    return other if other.key.lower() in visit.known else ref


def _owners(people: People) -> Owners:
    return Owners(sorted(people.logins), sorted(people.teams), people.anyone_who_can_push)


def _leaves(values: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    """Each value as it would be written in the policy file."""
    for name, value in values.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{above}{name}.")
        else:
            text = json.dumps(value, ensure_ascii=False, default=_written)
            yield above + name, json.loads(text) if text.startswith('"') else text


def _written(value: object) -> str:
    if not isinstance(value, timedelta):
        return str(value)
    seconds = value.total_seconds()
    for size, unit in ((3600, "h"), (60, "m")):
        if seconds and seconds % size == 0:
            return f"{seconds / size:.0f}{unit}"
    return f"{seconds:g}s"
