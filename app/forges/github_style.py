"""The calls that are alike on GitHub and on Gitea, whose API is modelled on it."""

from contextlib import suppress

from app.domain.ci import GATE_STATUS
from app.domain.pull import Issue, PullRef, PullRequest
from app.forges.common import closing_references, issue_path
from app.forges.errors import Rejected
from app.forges.forge import Forge

MAX_STATUS_CHARACTERS = 140


class GitHubStyleForge(Forge):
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
