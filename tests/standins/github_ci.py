"""GitHub's commit statuses, and Actions with the check runs that its jobs make."""

from dataclasses import dataclass, field

from tests.standins import github_json as shapes
from tests.standins.server import Reply, route
from tests.standins.world import Repository, now


@dataclass
class Run:
    id: int
    repository: Repository
    head: str
    workflow: str
    awaits_approval: bool
    jobs: dict = field(default_factory=dict)  # the latest check run of each

    @property
    def finished(self):
        return all(job["status"] == "completed" for job in self.jobs.values())


class GitHubCi:
    """A part of `GitHubStandIn`."""

    statuses: list
    runs: list
    required_checks: dict  # by branch protection, for each repository and branch
    ruleset_checks: dict

    def set_status(self, actor, repository, commit, state, context, description=None, url=None):
        status = {"id": next(self.ids), "state": state, "context": context, "description": description}
        status |= {"target_url": url, "creator": shapes.user(actor), "created_at": shapes.time(now())}
        self.statuses.insert(0, (repository.name, commit, status))
        self.send("status", actor, repository, {"sha": commit, "state": state, "context": context})
        return status

    def start_workflow(self, repository, commit, jobs, workflow="CI", *, awaits_approval=False):
        with self.lock:
            run = Run(next(self.ids), self.repositories[repository], commit, workflow, awaits_approval)
            self.runs.append(run)
            self._tell("workflow_run", "requested", run)
            self._begin(run, () if awaits_approval else jobs)
            return run

    def finish_job(self, run, name, conclusion):
        with self.lock:
            run.jobs[name].update(status="completed", conclusion=conclusion, completed_at=shapes.time(now()))
            self._tell("check_run", "completed", run)
            if run.finished:
                self._tell("workflow_run", "completed", run)

    def passing_checks(self, repository, commit):
        states = {each["context"]: each["state"] for each in reversed(self._statuses(repository, commit))}
        states |= {job["name"]: job["conclusion"] for job in self._jobs(repository, commit)}
        return {name for name, state in states.items() if state in ("success", "skipped", "neutral")}

    def _begin(self, run, names):
        for name in names:
            number = next(self.ids)
            page = f"{self.url}/{run.repository.name}/actions/runs/{run.id}/job/{number}"
            run.jobs[name] = {
                **{"id": number, "name": name, "status": "in_progress", "conclusion": None},
                **{
                    "started_at": shapes.time(now()),
                    "completed_at": None,
                    "html_url": page,
                    "details_url": page,
                },
                **{"app": {"slug": "github-actions"}, "check_suite": {"id": -run.id}},
            }
            self._tell("check_run", "created", run)

    def _tell(self, name, action, run):
        self.send(name, self.actions, run.repository, {"action": action, name: {"head_sha": run.head}})

    def _statuses(self, repository, commit):
        return [status for *place, status in self.statuses if place == [repository.name, commit]]

    def _runs(self, repository, commit):
        return [run for run in self.runs if run.repository is repository and run.head == commit]

    def _jobs(self, repository, commit):
        return [job for run in self._runs(repository, commit) for job in run.jobs.values()]

    def _again(self, run, names):
        if not run.finished:
            raise self.error(403, "This workflow is already running")
        self._begin(run, names)
        return {}

    @route("GET", "R/commits/{commit}/statuses")
    def list_statuses(self, call, commit):
        return self.page(call, self._statuses(call.repository, commit))

    @route("POST", "R/statuses/{commit}")
    def create_status(self, call, commit):
        self.require(call, "write", "admin")
        if len(call.body.get("description") or "") > 140:
            raise self.error(422, "description is too long (maximum is 140 characters)")
        asked = map(call.body.get, ("state", "context", "description", "target_url"))
        return self.set_status(call.user, call.repository, commit, *asked)

    @route("GET", "R/commits/{commit}/check-runs")
    def list_check_runs(self, call, commit):
        return self.page(call, [dict(job) for job in self._jobs(call.repository, commit)], "check_runs")

    @route("GET", "R/actions/runs")
    def list_runs(self, call):
        listed = [
            {
                **{"id": run.id, "name": run.workflow, "check_suite_id": -run.id, "event": "pull_request"},
                "workflow_id": next(each.id for each in self.runs if each.workflow == run.workflow),
                "status": "completed" if run.finished else "in_progress",
                "conclusion": "action_required" if run.awaits_approval else None,
                "html_url": f"{self.url}/{run.repository.name}/actions/runs/{run.id}",
            }
            for run in reversed(self._runs(call.repository, call.query["head_sha"]))
        ]
        return self.page(call, listed, "workflow_runs")

    @route("POST", "R/actions/jobs/{job}/rerun")
    def rerun_job(self, call, job):
        jobs = (
            (run, [name]) for run in self.runs for name, each in run.jobs.items() if each["id"] == int(job)
        )
        return self._again(*self.found(jobs))

    @route("POST", "R/actions/runs/{run}/rerun")
    @route("POST", "R/actions/runs/{run}/rerun-failed-jobs")
    def rerun(self, call, run):
        found = self.found(each for each in self.runs if each.id == int(run))
        failed = [name for name, job in found.jobs.items() if job["conclusion"] not in ("success", "skipped")]
        return self._again(found, list(found.jobs) if call.path.endswith("/rerun") else failed)

    @route("POST", "R/actions/runs/{run}/cancel")
    def cancel(self, call, run):
        found = self.found(each for each in self.runs if each.id == int(run))
        if found.finished:
            raise self.error(409, "Cannot cancel a workflow run that is completed.")
        for name in [name for name, job in found.jobs.items() if job["status"] != "completed"]:
            self.finish_job(found, name, "cancelled")
        return Reply(202, {})

    @route("GET", "R/branches/{branch}")
    def get_branch(self, call, branch):
        contexts = self.required_checks.get((call.repository.name, branch), [])
        return {"name": branch, "protection": {"required_status_checks": {"contexts": contexts}}}

    @route("GET", "R/rules/branches/{branch}")
    def list_rules(self, call, branch):
        checks = [{"context": name} for name in self.ruleset_checks.get((call.repository.name, branch), ())]
        rule = {"type": "required_status_checks", "parameters": {"required_status_checks": checks}}
        return self.page(call, [{"type": "deletion"}, rule] if checks else [])
