"""The calls that are alike on GitHub and on Gitea, whose API is modelled on it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from app.domain.ci import GATE_STATUS
from app.domain.pull import Issue, PullRef, PullRequest, RepositoryRef
from app.forges.common import closing_references, issue_path, pull_path
from app.forges.errors import Rejected
from app.forges.forge import Forge

MAX_STATUS_CHARACTERS = 140


class GitHubStyleForge(Forge):
    _read_pull: Callable[[RepositoryRef, Any], PullRequest]

    def pull(self, ref: PullRef) -> PullRequest:
        return self._read_pull(ref.repository, self.api.get(pull_path(ref)))

    def create_pull(self, repository: str, branch: str, target: str, title: str, body: str) -> PullRequest:
        request = {"head": branch, "base": target, "title": title, "body": body}
        created = self.api.request("POST", f"/repos/{repository}/pulls", json=request).json()
        return self._read_pull(RepositoryRef(self.name, repository), created)

    def request_reviews(self, ref: PullRef, logins: Collection[str], *, remove: bool) -> None:
        path = f"{pull_path(ref)}/requested_reviewers"
        self.api.request("DELETE" if remove else "POST", path, json={"reviewers": list(logins)})

    def linked_issues(self, pull: PullRequest) -> list[Issue]:
        issues = []
        for repository, number in closing_references(pull, self.settings.url):
            with suppress(Rejected):
                found = self.api.get(f"/repos/{repository}/issues/{number}")
                if not found.get("pull_request"):
                    issues.append(Issue(repository, number, found["state"] == "open"))
        return issues

    def create_comment(self, ref: PullRef, body: str) -> str:
        return str(self.api.request("POST", f"{issue_path(ref)}/comments", json={"body": body}).json()["id"])

    def edit_comment(self, ref: PullRef, comment_id: str, body: str) -> None:
        path = f"/repos/{ref.repository.name}/issues/comments/{comment_id}"
        self.api.request("PATCH", path, json={"body": body})

    def close_issue(self, issue: Issue) -> None:
        path = f"/repos/{issue.repository}/issues/{issue.number}"
        self.api.request("PATCH", path, json={"state": "closed"})

    def set_status(self, repository: str, commit: str, passed: bool, description: str, url: str) -> None:
        status = {
            "context": GATE_STATUS,
            "state": "success" if passed else "pending",
            "description": description[:MAX_STATUS_CHARACTERS],
            "target_url": url or None,
        }
        self.api.request("POST", f"/repos/{repository}/statuses/{commit}", json=status)

    def acknowledge(self, ref: PullRef, comment_id: str) -> None:
        if comment_id.startswith("review-"):  # neither API can react to a review
            return
        kind = "pulls" if comment_id.startswith("inline-") else "issues"
        path = f"/repos/{ref.repository.name}/{kind}/comments/{comment_id.removeprefix('inline-')}/reactions"
        self.api.request("POST", path, json={"content": "+1"})
