"""GitHub's three records of CI (commit statuses, check runs and workflow runs) as one list of jobs."""

import glob
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote

from app.domain.ci import GATE_STATUS, Job, JobState
from app.forges.common import login, send_each
from app.forges.errors import Rejected
from app.forges.github.api import GitHubApi

_RESULTS = {
    "pending": JobState.RUNNING,
    "success": JobState.PASSED,
    "neutral": JobState.SKIPPED,
    "skipped": JobState.SKIPPED,
}
_WORST_FIRST = (JobState.FAILED, JobState.RUNNING, JobState.WAITING, JobState.PASSED, JobState.SKIPPED)


def read(api: GitHubApi, repository: str, commit: str) -> list[Job]:
    path = f"/repos/{repository}/commits/{commit}"
    # Newest first. The combined status would be shorter, but does not say who reported.
    latest: dict[str, Any] = {}
    for status in api.paged(f"{path}/statuses"):
        latest.setdefault(status["context"], status)
    statuses = [_status(status) for status in latest.values() if status["context"] != GATE_STATUS]
    check_runs = sorted(api.paged(f"{path}/check-runs", "check_runs"), key=lambda run: run["id"])
    jobs = [*statuses, *map(_check_run, check_runs)]
    repeated = len({job.name for job in jobs}) < len(jobs)
    if not repeated and not (jobs and all(job.finished for job in jobs)):
        return jobs
    # One more call, made only when its answer could change the outcome.
    workflows = _workflow_runs(api, repository, commit)
    return _worst_by_name(
        [*statuses, *_current(check_runs, workflows), *_yet_to_report(workflows, check_runs)]
    )


def required(api: GitHubApi, repository: str, branch: str) -> list[str]:
    """From branch protection and from rulesets. Both can be read without being an admin."""
    protection = api.get(f"/repos/{repository}/branches/{quote(branch)}").get("protection") or {}
    names = list((protection.get("required_status_checks") or {}).get("contexts") or ())
    for rule in _if_available(api.paged(f"/repos/{repository}/rules/branches/{quote(branch)}")):
        if rule["type"] == "required_status_checks":
            names += [check["context"] for check in rule["parameters"]["required_status_checks"]]
    return [glob.escape(name) for name in dict.fromkeys(names)]


def restart(api: GitHubApi, repository: str, jobs: Sequence[Job]) -> None:
    """A run refuses a second request once it is going again, so each gets one."""

    def restart_run(run: str) -> None:
        chosen = by_run[run]
        if len(chosen) == 1:
            path = f"jobs/{str(chosen[0].handle).partition('/')[2]}/rerun"
        elif all(job.state is JobState.FAILED for job in chosen):
            path = f"runs/{run}/rerun-failed-jobs"
        else:
            path = f"runs/{run}/rerun"
        api.request("POST", f"/repos/{repository}/actions/{path}")

    by_run = _by_run(jobs)
    send_each(by_run, restart_run)


def cancel(api: GitHubApi, repository: str, jobs: Sequence[Job]) -> None:
    """Only a whole run can be cancelled."""
    for run in _by_run(jobs):
        try:
            api.request("POST", f"/repos/{repository}/actions/runs/{run}/cancel")
        except Rejected as error:
            if error.status != 409:  # it has ended already
                raise


def _by_run(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    by_run = defaultdict(list)
    for job in jobs:
        if job.handle:
            by_run[job.handle.partition("/")[0]].append(job)
    return by_run


def _workflow_runs(api: GitHubApi, repository: str, commit: str) -> list[Any]:
    runs = api.paged(f"/repos/{repository}/actions/runs", "workflow_runs", head_sha=commit)
    return sorted(_if_available(runs), key=lambda run: run["id"])


def _if_available(items: Iterator[Any]) -> list[Any]:
    """Empty where the plan or the server lacks the feature. A missing permission is still an error."""
    try:
        return list(items)
    except Rejected as error:
        if error.status == 404 or (error.status == 403 and "upgrade" in error.reason.lower()):
            return []
        raise


def _origin(workflow_run: Any) -> Hashable:
    return workflow_run["workflow_id"], workflow_run["event"]


def _suite(check_run: Any) -> Any:
    return (check_run["check_suite"] or {}).get("id")


def _current(check_runs: list[Any], workflows: list[Any]) -> Iterable[Job]:
    """A workflow that runs again replaces its own results, unless it skips the job, and nobody else's."""
    origins = {run.get("check_suite_id"): _origin(run) for run in workflows}
    current: dict[Hashable, Job] = {}
    for run in check_runs:
        job = _check_run(run)
        key = job.name, origins.get(_suite(run), _suite(run))
        if job.state is not JobState.SKIPPED or key not in current:
            current[key] = job
    return current.values()


def _yet_to_report(workflows: list[Any], check_runs: list[Any]) -> Iterator[Job]:
    """A workflow has no check run to show while it awaits approval, is queued, or is between two jobs.

    What stands for it has no id, so that the next head is not expected to have a check of its name.
    """
    busy = {_suite(run) for run in check_runs if run["status"] != "completed"}
    for run in {_origin(run): run for run in workflows}.values():
        unfinished = run["status"] != "completed" or run["conclusion"] in (
            "action_required",
            "startup_failure",
        )
        if unfinished and run.get("check_suite_id") not in busy:
            yield Job(
                run.get("name") or run["path"],
                JobState.WAITING,
                url=run["html_url"],
                reporter="github-actions[bot]",
            )


def _worst_by_name(jobs: Iterable[Job]) -> list[Job]:
    """Two workflows may each have a job called "test". One's pass must not hide the other's failure."""
    worst: dict[str, Job] = {}
    for job in sorted(jobs, key=lambda job: _WORST_FIRST.index(job.state)):
        worst.setdefault(job.name, job)
    return sorted(worst.values(), key=lambda job: job.name)


def _status(data: Any) -> Job:
    return Job(
        name=data["context"],
        state=_RESULTS.get(data["state"], JobState.FAILED),
        reported_at=_time(data["created_at"]),
        url=data["target_url"] or None,
        id=f"status-{data['id']}",
        reporter=login(data["creator"]),
    )


def _check_run(data: Any) -> Job:
    if data["status"] == "completed":
        state = _RESULTS.get(data["conclusion"], JobState.FAILED)
    else:
        state = JobState.RUNNING if data["status"] == "in_progress" else JobState.WAITING
    app = (data["app"] or {}).get("slug", "")
    # Only Actions can be re-run by others, and only its address names the run.
    ids = re.search(r"/actions/runs/(\d+)/jobs?/(\d+)", data["details_url"] or "")
    return Job(
        name=data["name"],
        state=state,
        started_at=_time(data["started_at"]),
        reported_at=_time(data["completed_at"] or data["started_at"]),
        url=data["html_url"],
        id=f"check-{data['id']}",
        reporter=f"{app}[bot]".lower() if app else "",
        handle=f"{ids[1]}/{ids[2]}" if ids and app == "github-actions" else None,
    )


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
