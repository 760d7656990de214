"""Each pipeline's state under the policy: filters, overrides and expiry on top of what its runner says."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatchcase

from pathspec import GitIgnoreSpec

from app.config.policy import Ci, Pipeline
from app.domain.ci import JobState, PipelineState, PipelineStatus, Run
from app.domain.facts import Facts
from app.domain.text import Message, message
from app.gate.ci import runners

# With no pipelines named, this is what the forge's checks are called.
CHECKS = "checks"


def pipelines_of(ci: Ci) -> Mapping[str, Pipeline]:
    return ci.pipelines or {CHECKS: Pipeline(accounts=ci.accounts, start="auto")}


def runs_of(name: str, facts: Facts) -> Sequence[Run]:
    return [run for run in facts.ci.runs if run.pipeline == name and runners.is_current(run, facts)]


def status_of(name: str, facts: Facts, ci: Ci, waiver: Message | None, now: datetime) -> PipelineStatus:
    pipeline = pipelines_of(ci)[name]
    if not _applies(pipeline, facts):
        status = PipelineStatus(name, PipelineState.SKIPPED, note=message("ci.filtered"))
    elif pipeline.runner == "docs":
        status = runners.docs_status(name, facts)
    elif pipeline.runner == "labels":
        status = runners.labels_status(name, pipeline, facts, now)
    elif pipeline.runner == "checks":
        status = runners.checks_status(name, pipeline, runs_of(name, facts), facts, now)
    else:
        status = runners.http_status(name, pipeline, runs_of(name, facts), now)
    if status.state is PipelineState.PASSED and pipeline.runner != "docs":
        status = _aged(status, facts, ci, now)
    if waiver and not status.state.satisfied:
        status = replace(status, state=PipelineState.OVERRIDDEN, note=waiver, changes_at=None)
    return replace(status, gates=pipeline.gates)


def _applies(pipeline: Pipeline, facts: Facts) -> bool:
    if pipeline.branches and not any(fnmatchcase(facts.pull.target, item) for item in pipeline.branches):
        return False
    return not pipeline.paths or any(GitIgnoreSpec.from_lines(pipeline.paths).match_files(facts.paths))


def _aged(status: PipelineStatus, facts: Facts, ci: Ci, now: datetime) -> PipelineStatus:
    moved = max((facts.ci.target_moved.get(build, 0) for build in status.builds), default=0)
    if ci.expires_after_commits and moved >= ci.expires_after_commits:
        note = message("ci.target_moved", count=ci.expires_after_commits)
        return replace(status, state=PipelineState.EXPIRED, note=note)
    # By default a pass does not expire if nobody could get a new one with a comment.
    if not ci.expires_after or not (status.startable or "expires_after" in ci.model_fields_set):
        return status
    passes = [job.reported_at for job in status.jobs if job.state is JobState.PASSED and job.reported_at]
    ends_at = min(passes, default=now) + ci.expires_after
    return (
        replace(status, state=PipelineState.EXPIRED)
        if now >= ends_at
        else replace(status, changes_at=ends_at)
    )
