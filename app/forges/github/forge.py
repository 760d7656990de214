"""GitHub's API."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import Any
from urllib.parse import quote

from app.config.forge_settings import ForgeSettings
from app.domain.ci import Job
from app.domain.pull import Access, Comment, HistoryEntry, PullRef, PullRequest, RepositoryInfo, RepositoryRef
from app.domain.remote import Remote
from app.forges.budget import Budget
from app.forges.common import issue_path, login, pull_path, send_each
from app.forges.errors import MergeRefused, NotFound, Rejected
from app.forges.forge import Capabilities, InlineComment
from app.forges.github import ci, payloads
from app.forges.github.api import PAGE_SIZE, GitHubApi, api_url
from app.forges.github.installations import Installations
from app.forges.github.webhooks import SUBSCRIPTIONS
from app.forges.github_style import GitHubStyleForge

# A pull request is some 20 kB, and between two sweeps few change.
RECENT_PAGE_SIZE = 20
# A review must have a body. This one does not show.
REVIEW_BODY = "<!-- menshen -->"
_LEVELS = {"write": Access.PUSH, "admin": Access.ADMIN}
_PASSING_REFUSALS = ("was modified", "try the merge again", "already in progress", "is expected")


class GitHub(GitHubStyleForge):
    capabilities = Capabilities(
        commit_statuses=True,
        merges_by_commit=True,
        threads_block=False,
        suggestions=True,
        reactions=True,
        codeowners_dialect="github",
    )
    api: GitHubApi
    _read_pull = staticmethod(payloads.pull)

    def __init__(self, name: str, settings: ForgeSettings, budget: Budget | None) -> None:
        super().__init__(name, settings)
        base_url = api_url(settings.url)
        self._app = None
        if settings.app_id and settings.private_key_file:
            self._app = Installations(base_url, settings.app_id, settings.private_key_file)
        self.api = GitHubApi(base_url, self._token_for, budget)
        self._login = ""

    def remote(self, repository: str) -> Remote:
        token = self._token_for(repository.partition("/")[0].lower())
        return Remote(f"{self.settings.url}/{repository}.git", "x-access-token", token)

    def pull_url(self, ref: PullRef) -> str:
        return f"{self.settings.url}/{ref.repository.name}/pull/{ref.number}"

    def file_url(self, repository: str, commit_or_branch: str, path: str) -> str:
        return f"{self.settings.url}/{repository}/blob/{quote(commit_or_branch)}/{quote(path)}"

    def own_login(self) -> str:
        self._login = self._login or (self._app.login() if self._app else login(self.api.get("/user")))
        return self._login

    def repository(self, name: str) -> RepositoryInfo:
        return payloads.repository(self.api.get(f"/repos/{name}"))

    def repositories(self, owner: str | None) -> list[RepositoryInfo]:
        return [payloads.repository(item) for item in self._repositories(owner) if not item["archived"]]

    def access(self, repository: str, login: str) -> Access:
        path = f"/repos/{repository}/collaborators/{quote(login, safe='')}"
        try:
            if level := _LEVELS.get(self.api.get(f"{path}/permission")["permission"]):
                return level
            # Everybody may "read" a public repository. This answers 404 for those who do not belong to it.
            self.api.request("GET", path)
        except NotFound:
            return Access.STRANGER
        except Rejected:
            return Access.UNKNOWN
        return Access.MEMBER

    def pushers(self, repository: str) -> list[str]:
        with suppress(Rejected):
            found = self.api.get(f"/repos/{repository}/collaborators", permission="push", per_page=PAGE_SIZE)
            return [login(user) for user in found]
        return []

    def team_members(self, team: str) -> frozenset[str]:
        organisation, name = (quote(part, safe="") for part in team.split("/", 1))
        with suppress(Rejected):
            return frozenset(map(login, self.api.paged(f"/orgs/{organisation}/teams/{name}/members")))
        return frozenset()

    def install_webhook(self, repository: str, url: str, secret: str) -> None:
        config = {"url": url, "content_type": "json", "secret": secret}
        if self._app:  # it has one webhook for all its repositories
            self._app.point_webhook(config)
            return
        path = f"/repos/{repository}/hooks"
        hook = {"active": True, "events": SUBSCRIPTIONS, "config": config}
        if earlier := next(
            (found for found in self.api.paged(path) if found["config"].get("url") == url), None
        ):
            self.api.request("PATCH", f"{path}/{earlier['id']}", json=hook)
        else:
            self.api.request("POST", path, json=hook)

    def create_label(self, repository: str, name: str, colour: str) -> None:
        label = {"name": name, "color": colour.removeprefix("#")}
        self.api.request("POST", f"/repos/{repository}/labels", json=label)

    def pulls(self, repository: str, updated_since: datetime | None) -> list[PullRequest]:
        path, within = f"/repos/{repository}/pulls", RepositoryRef(self.name, repository)
        if updated_since is None:
            return [payloads.pull(within, item) for item in self.api.paged(path, state="open")]
        # The address never varies, so a repository with no news answers 304, which is free.
        found = self.api.paged(path, state="all", sort="updated", direction="desc", per_page=RECENT_PAGE_SIZE)
        pulls = (payloads.pull(within, item) for item in found)
        return list(takewhile(lambda pull: pull.updated_at >= updated_since, pulls))

    def comments(self, ref: PullRef) -> list[Comment]:
        found = [
            *self.api.paged(f"{issue_path(ref)}/comments"),
            *self.api.paged(f"{pull_path(ref)}/comments"),
        ]
        return sorted(map(payloads.comment, found), key=lambda comment: comment.created_at)

    def reviews(self, ref: PullRef) -> list[Comment]:
        return list(filter(None, map(payloads.review, self.api.paged(f"{pull_path(ref)}/reviews"))))

    def history(self, ref: PullRef) -> list[HistoryEntry]:
        entries = filter(None, map(payloads.history_entry, self.api.paged(f"{issue_path(ref)}/events")))
        return sorted(entries, key=lambda entry: entry.at)

    def checks(self, repository: str, commit: str) -> list[Job]:
        return ci.read(self.api, repository, commit)

    def required_checks(self, repository: str, branch: str) -> list[str]:
        return ci.required(self.api, repository, branch)

    def restart_checks(self, repository: str, checks: Sequence[Job]) -> None:
        ci.restart(self.api, repository, checks)

    def cancel_checks(self, repository: str, checks: Sequence[Job]) -> None:
        ci.cancel(self.api, repository, checks)

    def own_inline_comments(self, ref: PullRef) -> list[InlineComment]:
        found = self.api.paged(f"{pull_path(ref)}/comments")
        return [payloads.inline_comment(item) for item in found if login(item["user"]) == self.own_login()]

    def post_inline_comments(self, ref: PullRef, commit: str, comments: Sequence[InlineComment]) -> None:
        placed = list(map(_placed, comments))
        review = {"event": "COMMENT", "commit_id": commit, "body": REVIEW_BODY, "comments": placed}
        try:
            self.api.request("POST", f"{pull_path(ref)}/reviews", json=review)
        except Rejected as error:
            # One comment that cannot be placed sinks the whole review, and the answer does not say which.
            if error.status != 422 or len(comments) == 1:
                raise
            halves = comments[: len(comments) // 2], comments[len(comments) // 2 :]
            send_each(halves, lambda half: self.post_inline_comments(ref, commit, half))

    def add_labels(self, ref: PullRef, names: Collection[str]) -> None:
        self.api.request("POST", f"{issue_path(ref)}/labels", json={"labels": sorted(names)})

    def remove_labels(self, ref: PullRef, names: Collection[str]) -> None:
        for name in names:
            with suppress(NotFound):
                self.api.request("DELETE", f"{issue_path(ref)}/labels/{quote(name, safe='')}")

    def assign(self, ref: PullRef, logins: Collection[str], *, remove: bool) -> None:
        path = f"{issue_path(ref)}/assignees"
        issue = self.api.request(
            "DELETE" if remove else "POST", path, json={"assignees": list(logins)}
        ).json()
        # Somebody who cannot be assigned is left out, with no error.
        if not remove and (ignored := set(logins) - set(map(login, issue["assignees"] or ()))):
            raise Rejected(f"POST {path}", 422, f"cannot be assigned: {', '.join(sorted(ignored))}")

    def merge(self, pull: PullRequest, method: str, title: str, message: str) -> None:
        request = {"sha": pull.head, "merge_method": method, "commit_title": title, "commit_message": message}
        try:
            self.api.request("PUT", f"{pull_path(pull.ref)}/merge", json=request)
        except Rejected as error:
            passing = any(fragment in error.reason.lower() for fragment in _PASSING_REFUSALS)
            raise MergeRefused(error.reason, passing=passing) from None

    def set_milestone(self, ref: PullRef, title: str) -> None:
        self.api.request("PATCH", issue_path(ref), json={"milestone": self._milestone(ref, title)["number"]})

    def find_pull(self, repository: str, branch: str, target: str) -> PullRequest | None:
        within = RepositoryRef(self.name, repository)
        found = self.api.get(
            f"/repos/{repository}/pulls", state="all", head=f"{within.owner}:{branch}", base=target
        )
        return payloads.pull(within, found[0]) if found else None

    def _token_for(self, account: str) -> str:
        return self._app.token_for(account) if self._app else self.settings.token.get_secret_value()

    def _repositories(self, owner: str | None) -> list[Any]:
        if self._app:
            return [
                item
                for account in ([owner] if owner else self._app.accounts())
                for item in self.api.paged("/installation/repositories", "repositories", account=account)
            ]
        if owner and owner.lower() == self.own_login():  # only this list has a person's private ones
            return list(self.api.paged("/user/repos", affiliation="owner"))
        try:
            return list(self.api.paged(f"/orgs/{owner}/repos" if owner else "/user/repos"))
        except NotFound:
            return list(self.api.paged(f"/users/{owner}/repos"))


def _placed(comment: InlineComment) -> dict[str, object]:
    span = {"start_line": comment.line, "start_side": "RIGHT"} if comment.line < comment.end_line else {}
    return {"path": comment.path, "body": comment.body, "line": comment.end_line, "side": "RIGHT", **span}
