"""The status comment: one view of the verdict."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from app.config.forge_settings import Mode
from app.config.policy import Ci
from app.domain.ci import Job, JobState, PipelineState, PipelineStatus
from app.domain.pull import PullRequest, PullState, RepositoryRef
from app.domain.verdict import Verdict
from app.gate.ci.outcome import commands_for
from app.render.templates import render_comment
from app.service.rules import Rules
from app.service.runtime import Runtime

MAX_ASKED, ASKED_PER_CELL = 5, 3
# The rest is folded away, and past the second number it is left to the dashboard.
OPEN_ROWS, MAX_ROWS = 10, 120
MAX_JOBS, MAX_DISCOUNTED, MAX_SOURCES = 40, 20, 3


def people_to_ask(verdict: Verdict) -> list[str]:
    """The first choices of every module that lacks a vote, before anybody's second choices."""
    lacking = [
        tally for module in verdict.modules for tally in (module.approve, module.lgtm) if not tally.met
    ]
    ranked = (
        t.candidates[place] for place in range(ASKED_PER_CELL) for t in lacking if place < len(t.candidates)
    )
    return list(dict.fromkeys(ranked))[:MAX_ASKED]


def render(
    runtime: Runtime,
    pull: PullRequest,
    rules: Rules,
    verdict: Verdict,
    newcomer: bool,
    mentions: frozenset[str],
) -> str:
    settings, policy = runtime.settings, rules.policy
    modules = sorted(verdict.modules, key=lambda module: module.met)
    service = settings.cla_services.get(policy.cla.service or "")
    return render_comment(
        "status",
        policy.language,
        settings.templates_dir,
        pull=pull,
        policy=policy,
        verdict=verdict,
        merged=pull.state is PullState.MERGED,
        advises=runtime.mode_of(pull.ref.repository) is not Mode.GATE,
        newcomer=newcomer,
        to_ask=people_to_ask(verdict),
        mentions=mentions,
        open_rows=modules[:OPEN_ROWS],
        folded_rows=modules[OPEN_ROWS:MAX_ROWS],
        unlisted_rows=len(modules[MAX_ROWS:]),
        asked_per_cell=ASKED_PER_CELL,
        discounted=verdict.discounted[:MAX_DISCOUNTED],
        pipelines=[
            (status, _jobs(status)) for status in verdict.pipelines if status.jobs or policy.ci.pipelines
        ],
        ci_commands=list(dict.fromkeys(_ci_commands(verdict, policy.ci))),
        sign_url=service.sign_url if service else None,
        commands_url=settings.public_url and f"{settings.public_url}/commands?lang={policy.language}",
        details_url=runtime.page_url(pull.ref),
        links=list(_links(runtime, pull, rules, verdict)),
    )


def _jobs(status: PipelineStatus) -> list[Job]:
    return sorted(status.jobs, key=lambda job: job.state is not JobState.FAILED)[:MAX_JOBS]


def _ci_commands(verdict: Verdict, ci: Ci) -> Iterator[str]:
    for status in verdict.pipelines:
        start, retry, stop = commands_for(status.name, ci)
        if status.startable and status.state is PipelineState.RUNNING:
            yield stop
        elif status.startable and not status.state.satisfied:
            yield from (retry, f"{retry} <job>") if status.state.unsuccessful else ()
            yield start


def _links(runtime: Runtime, pull: PullRequest, rules: Rules, verdict: Verdict) -> Iterator[tuple[str, str]]:
    repository, forge = pull.ref.repository, runtime.forge_of(pull.ref.repository)
    home = RepositoryRef(repository.forge, rules.owners_from.name)
    branch = runtime.repository(home).default_branch if rules.ownership.community_source else pull.target
    for source in list(dict.fromkeys(module.source for module in verdict.modules if module.source))[
        :MAX_SOURCES
    ]:
        yield source, forge.file_url(home.name, branch, source)
    blanks = {
        "owner": repository.owner,
        "repo": repository.name.rpartition("/")[2],
        "number": str(pull.ref.number),
    }
    for link in runtime.settings.links:
        yield link.label, re.sub(r"\{(owner|repo|number)\}", lambda found: quote(blanks[found[1]]), link.url)
