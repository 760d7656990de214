"""The parts that several views share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Generic, TypeVar

from fastapi import Query

from app.domain.ci import PipelineState
from app.domain.pull import PullState
from app.domain.text import Argument, Language, Message
from app.domain.verdict import Awaited, Verdict
from app.render import markdown
from app.render.translations import translate
from app.store.pull_lists import Listed
from app.store.timeline import Entry
from app.web.dashboard.visit import Visit

_Item = TypeVar("_Item")
_Shown = TypeVar("_Shown")
PageNumber = Annotated[int, Query(ge=1, le=10_000, description="From 1.")]
RepositoryFilter = Annotated[str, Query(max_length=300, description="`owner/name`, or `forge:owner/name`.")]
# A pull request shows the first of these that any of its pipelines is in.
_CI_ORDER = (
    "failed",
    "timed_out",
    "stopped",
    "expired",
    "running",
    "waiting",
    "overridden",
    "passed",
    "skipped",
)


@dataclass(frozen=True)
class Page(Generic[_Item]):
    items: list[_Item]
    page: int
    more: bool

    def map(self, present: Callable[[_Item], _Shown]) -> "Page[_Shown]":
        return Page(list(map(present, self.items)), self.page, self.more)


def page_of(rest: Sequence[_Item], page: int, size: int) -> Page[_Item]:
    """`rest` begins with the page, and has at least one item beyond it if there are any."""
    return Page(list(rest[:size]), page, len(rest) > size)


def slice_of(everything: Sequence[_Item], page: int, size: int) -> Page[_Item]:
    return page_of(everything[(page - 1) * size :], page, size)


@dataclass(frozen=True)
class Reason:
    """`key` is for scripts to match on. `text` is Markdown, in the language that was asked for."""

    key: str
    text: str


def reason(visit: Visit, said: Message) -> Reason:
    return Reason(said.key, _worded(visit.language, said.key, tuple(said.arguments.items())))


@lru_cache(maxsize=2048)
def _worded(language: Language, key: str, arguments: tuple[tuple[str, Argument], ...]) -> str:
    try:
        return str(translate(language, Message(key, dict(arguments))))
    except KeyError:  # the audit trail outlives the wording of the release that wrote it
        return str(markdown.code(f"{key} {dict(arguments)}"))


@dataclass(frozen=True)
class PullSummary:
    """`awaited` is whose move it is. It is null once the pull request has ended, and until it is taken up."""

    forge: str
    repository: str
    number: int
    title: str
    author: str
    state: PullState
    target: str
    opened_at: datetime
    updated_at: datetime
    url: str
    awaited: Awaited | None
    first_blocker: Reason | None
    ci: PipelineState | None
    modules_met: int
    modules: int


def summarise(visit: Visit, item: Listed) -> PullSummary:
    ref, verdict = item.ref, item.verdict
    pending = verdict if item.state is PullState.OPEN else None
    return PullSummary(
        forge=ref.repository.forge,
        repository=ref.repository.name,
        number=ref.number,
        title=item.title,
        author=item.author,
        state=item.state,
        target=item.target,
        opened_at=item.opened_at,
        updated_at=item.updated_at,
        url=visit.runtime.forge_of(ref.repository).pull_url(ref),
        awaited=pending.awaited if pending else None,
        first_blocker=reason(visit, pending.blockers[0].message) if pending and pending.blockers else None,
        ci=_ci_state(verdict) if verdict else None,
        modules_met=sum(module.met for module in verdict.modules) if verdict else 0,
        modules=len(verdict.modules) if verdict else 0,
    )


def _ci_state(verdict: Verdict) -> PipelineState | None:
    present = {status.state for status in verdict.pipelines if status.gates}
    return next((state for state in map(PipelineState, _CI_ORDER) if state in present), None)


@dataclass(frozen=True)
class AuditEntry:
    """`actor` is empty for Menshen's own decisions."""

    at: datetime
    repository: str
    actor: str
    action: str
    commit: str
    reasons: list[Reason]


def audit_entry(visit: Visit, entry: Entry) -> AuditEntry:
    reasons = [reason(visit, said) for said in entry.reasons]
    return AuditEntry(
        entry.at, entry.repository.partition(":")[2], entry.actor, entry.action, entry.commit, reasons
    )
