"""Gitea's API."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any
from urllib.parse import quote

from app.config.forge_settings import ForgeSettings
from app.domain.ci import Job
from app.domain.pull import (
    Access,
    Comment,
    HistoryEntry,
    PullRef,
    PullRequest,
    RepositoryInfo,
    RepositoryRef,
)
from app.domain.remote import Remote
from app.forges.budget import Budget
from app.forges.common import LABEL_COLOUR, issue_path, login, pull_path
from app.forges.errors import MergeRefused, NotFound, Rejected
from app.forges.forge import Capabilities, InlineComment
from app.forges.gitea import payloads, people
from app.forges.gitea.api import GiteaApi
from app.forges.gitea.webhooks import SUBSCRIPTIONS
from app.forges.github_style import GitHubStyleForge


class Gitea(GitHubStyleForge):
    capabilities = Capabilities(
        commit_statuses=True,
        merges_by_commit=True,
        threads_block=False,
        suggestions=False,
        reactions=True,
        codeowners_dialect="gitea",
        names_target_tip=True,
    )
    _read_pull = staticmethod(payloads.pull)

    def __init__(self, name: str, settings: ForgeSettings, budget: Budget | None) -> None:
        super().__init__(name, settings)
        self._token = settings.token.get_secret_value()
        self.api = GiteaApi(f"{settings.url}/api/v1", {"Authorization": f"token {self._token}"}, budget)
        self._login = ""

    def remote(self, repository: str) -> Remote:
        return Remote(f"{self.settings.url}/{repository}.git", "oauth2", self._token)

    def pull_url(self, ref: PullRef) -> str:
        return f"{self.settings.url}/{ref.repository.name}/pulls/{ref.number}"

    def file_url(self, repository: str, commit_or_branch: str, path: str) -> str:
        return f"{self.settings.url}/{repository}/src/{quote(commit_or_branch)}/{quote(path)}"

    def own_login(self) -> str:
        self._login = self._login or login(self.api.get("/user"))
        return self._login

    def repository(self, name: str) -> RepositoryInfo:
        return payloads.repository(self.api.get(f"/repos/{name}"))

    def repositories(self, owner: str | None) -> list[RepositoryInfo]:
        try:
            found = list(self.api.paged(f"/orgs/{owner}/repos" if owner else "/user/repos"))
        except NotFound:
            found = list(self.api.paged(f"/users/{owner}/repos"))
        return [payloads.repository(item) for item in found if not item["archived"]]

    def access(self, repository: str, login: str) -> Access:
        return people.access(self.api, repository, login)

    def pushers(self, repository: str) -> list[str]:
        return people.pushers(self.api, repository)

    def team_members(self, team: str) -> frozenset[str]:
        return people.team_members(self.api, team)

    def install_webhook(self, repository: str, url: str, secret: str) -> None:
        path = f"/repos/{repository}/hooks"
        earlier = [hook["id"] for hook in self.api.paged(path) if hook["config"]["url"] == url]
        # An edit cannot change a hook's secret, so the hook is replaced, with no gap between the two.
        config = {"url": url, "content_type": "json", "secret": secret}
        hook = {"type": "gitea", "active": True, "events": SUBSCRIPTIONS, "config": config}
        self.api.request("POST", path, json=hook)
        for hook_id in earlier:
            self.api.request("DELETE", f"{path}/{hook_id}")

    def create_label(self, repository: str, name: str, colour: str) -> None:
        self.api.request("POST", f"/repos/{repository}/labels", json={"name": name, "color": colour})

    def pulls(self, repository: str, updated_since: datetime | None) -> list[PullRequest]:
        state = "all" if updated_since else "open"
        try:
            found = self.api.paged(f"/repos/{repository}/pulls", state=state, sort="recentupdate")
            pulls = (payloads.pull(RepositoryRef(self.name, repository), item) for item in found)
            return list(takewhile(lambda pull: not updated_since or pull.updated_at >= updated_since, pulls))
        except NotFound:  # the repository is empty, or has pull requests turned off
            return []

    def comments(self, ref: PullRef) -> list[Comment]:
        # This list ignores paging and always comes whole.
        return [payloads.comment(item) for item in self.api.get(f"{issue_path(ref)}/comments")]

    def reviews(self, ref: PullRef) -> list[Comment]:
        reviews = self._reviews(ref)
        on_lines = map(payloads.comment, self._line_comments(ref, reviews))
        return [*filter(None, map(payloads.review, reviews)), *on_lines]

    def history(self, ref: PullRef) -> list[HistoryEntry]:
        # Asked for whole, since a page of it can be short without being the last.
        timeline = self.api.get(f"{issue_path(ref)}/timeline") or ()
        return list(filter(None, map(payloads.history_entry, timeline)))

    def checks(self, repository: str, commit: str) -> list[Job]:
        # Each status ever posted, since the combined one covers a page only and says nothing of beginnings.
        path = f"/repos/{repository}/commits/{commit}/statuses"
        return payloads.checks(self.api.paged(path, sort="leastindex"))

    def required_checks(self, repository: str, branch: str) -> list[str]:
        found = self.api.get(f"/repos/{repository}/branches/{quote(branch)}")
        return list(found["status_check_contexts"] or ()) if found["enable_status_check"] else []

    def own_inline_comments(self, ref: PullRef) -> list[InlineComment]:
        ours = [review for review in self._reviews(ref) if login(review["user"]) == self.own_login()]
        return [
            InlineComment(item["path"], item["position"], item["position"], item["body"], str(item["id"]))
            for item in self._line_comments(ref, ours)
            if login(item["user"]) == self.own_login()
        ]

    def post_inline_comments(self, ref: PullRef, commit: str, comments: Sequence[InlineComment]) -> None:
        placed = [{"path": item.path, "new_position": item.end_line, "body": item.body} for item in comments]
        review = {"event": "COMMENT", "commit_id": commit, "comments": placed}
        self.api.request("POST", f"{pull_path(ref)}/reviews", json=review)

    def add_labels(self, ref: PullRef, names: Collection[str]) -> None:
        # An unknown name is ignored with a 200, so only the reply shows what was attached.
        if missing := set(names) - self._attach(ref, names):
            for name in missing:
                self.create_label(ref.repository.name, name, LABEL_COLOUR)
            self._attach(ref, missing)

    def remove_labels(self, ref: PullRef, names: Collection[str]) -> None:
        # Removal takes an id, and several labels can share a name.
        for label in self.api.get(f"{issue_path(ref)}/labels"):
            if label["name"] in names:
                self.api.request("DELETE", f"{issue_path(ref)}/labels/{label['id']}")

    def assign(self, ref: PullRef, logins: Collection[str], *, remove: bool) -> None:
        now = {login(user) for user in self.api.get(issue_path(ref))["assignees"] or ()}
        wanted = now - set(logins) if remove else now | set(logins)
        self.api.request("PATCH", issue_path(ref), json={"assignees": sorted(wanted)})

    def merge(self, pull: PullRequest, method: str, title: str, message: str) -> None:
        request = {
            "Do": method,
            "head_commit_id": pull.head,
            "MergeTitleField": title,
            "MergeMessageField": message,
        }
        try:
            self.api.request("POST", f"{pull_path(pull.ref)}/merge", json=request)
        except Rejected as error:
            # Gitea says "try again later" while it rechecks a pull request, and 409 when a branch has moved.
            passing = error.status == 409 or "try again later" in error.reason.lower()
            raise MergeRefused(error.reason, passing=passing) from None

    def set_milestone(self, ref: PullRef, title: str) -> None:
        self.api.request("PATCH", issue_path(ref), json={"milestone": self._milestone(ref, title)["id"]})

    def find_pull(self, repository: str, branch: str, target: str) -> PullRequest | None:
        try:
            found = self.api.get(f"/repos/{repository}/pulls/{quote(target, safe='')}/{quote(branch)}")
        except NotFound:
            return None
        return payloads.pull(RepositoryRef(self.name, repository), found)

    def _reviews(self, ref: PullRef) -> list[Any]:
        return [item for item in self.api.paged(f"{pull_path(ref)}/reviews") if item["state"] != "PENDING"]

    def _line_comments(self, ref: PullRef, reviews: list[Any]) -> list[Any]:
        """Gitea lists them by review alone. A reply belongs to the review that began its thread."""
        return [
            item
            for review in reviews
            if review["comments_count"]
            for item in self.api.get(f"{pull_path(ref)}/reviews/{review['id']}/comments")
        ]

    def _attach(self, ref: PullRef, names: Collection[str]) -> set[str]:
        attached = self.api.request("POST", f"{issue_path(ref)}/labels", json={"labels": sorted(names)})
        return {label["name"] for label in attached.json()}
