"""GitCode's API."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import takewhile
from typing import Any
from urllib.parse import quote

from app.config.forge_settings import ForgeSettings
from app.domain.ci import Job
from app.domain.errors import Postponed, Unavailable
from app.domain.pull import (
    Access,
    Comment,
    HistoryEntry,
    Issue,
    PullRef,
    PullRequest,
    PullState,
    RepositoryInfo,
    RepositoryRef,
)
from app.domain.remote import Remote
from app.forges.api import json_of
from app.forges.budget import Budget
from app.forges.common import login, pull_path, send_each
from app.forges.errors import NotFound, Rejected
from app.forges.forge import Capabilities, Forge, InlineComment
from app.forges.gitcode import merging, payloads
from app.forges.gitcode.api import REFUSED_AS_UNSAFE, GitCodeApi, api_url
from app.forges.gitcode.people import People

SIGNED_DELIVERIES = 1
_BEIJING = timezone(timedelta(hours=8))
_CODE_BLOCK = re.compile(r"^([ >]*)(`{3,})[^`\n]*\n.*?^[ >]*\2[ \t]*$", re.MULTILINE | re.DOTALL)
_WITHHELD = (
    "GitCode 的安全过滤拒绝了这条评论的内容，请在 Menshen 的面板上查看。\n\n"
    "GitCode's filter refused the text of this comment. Please see Menshen's dashboard."
)


class GitCode(Forge):
    capabilities = Capabilities(
        commit_statuses=False,
        merges_by_commit=False,
        threads_block=True,
        suggestions=False,
        reactions=False,
        codeowners_dialect="github",
        lag_seconds=6,
    )
    api: GitCodeApi

    def __init__(self, name: str, settings: ForgeSettings, budget: Budget | None) -> None:
        super().__init__(name, settings)
        self._token = settings.token.get_secret_value()
        self.api = GitCodeApi(api_url(settings.url), {"Authorization": f"Bearer {self._token}"}, budget)
        self._people = People(self.api)
        self._login = ""

    def remote(self, repository: str) -> Remote:
        account = self._people.spelt(self.own_login())
        address = f"{self.settings.url}/{repository}.git"
        return Remote(address, account, self._token, "refs/merge-requests/{number}/head")

    def pull_url(self, ref: PullRef) -> str:
        return f"{self.settings.url}/{ref.repository.name}/merge_requests/{ref.number}"

    def file_url(self, repository: str, commit_or_branch: str, path: str) -> str:
        return f"{self.settings.url}/{repository}/blob/{quote(commit_or_branch)}/{quote(path)}"

    def own_login(self) -> str:
        self._login = self._login or self._people.notice(self.api.get("/user"))
        return self._login

    def repository(self, name: str) -> RepositoryInfo:
        return payloads.repository(self.api.get(f"/repos/{name}"))

    def repositories(self, owner: str | None) -> list[RepositoryInfo]:
        # No documented field marks an archived repository, so those stay in.
        try:
            found = list(self.api.paged(f"/orgs/{owner}/repos" if owner else "/user/repos"))
        except Rejected as error:
            if not owner or error.status not in (400, 404):
                raise
            found = list(self.api.paged(f"/users/{owner}/repos"))
        return list(map(payloads.repository, found))

    def access(self, repository: str, login: str) -> Access:
        return self._people.access(repository, login)

    def pushers(self, repository: str) -> list[str]:
        return self._people.pushers(repository)

    def team_members(self, team: str) -> frozenset[str]:
        return frozenset()  # GitCode has no teams

    def install_webhook(self, repository: str, url: str, secret: str) -> None:
        path = f"/repos/{repository}/hooks"
        events = dict.fromkeys(("merge_requests_events", "note_events", "push_events"), True)
        hook = {"url": url, "password": secret, "encryption_type": SIGNED_DELIVERIES, **events}
        if earlier := next((found for found in self.api.paged(path) if found["url"] == url), None):
            self.api.request("PATCH", f"{path}/{earlier['id']}", json=hook)
        else:
            self.api.request("POST", path, json=hook)

    def create_label(self, repository: str, name: str, colour: str) -> None:
        # The one route that takes a form.
        self.api.request("POST", f"/repos/{repository}/labels", data={"name": name, "color": colour})

    def pull(self, ref: PullRef) -> PullRequest:
        pull = self._pull(ref.repository, self.api.get(pull_path(ref)))
        if pull.state is not PullState.MERGED:
            return pull
        # Only the log names the commit.
        log = self.api.paged(f"{pull_path(ref)}/operate_logs")
        return replace(pull, merge_commit=next(filter(None, map(payloads.merge_commit, log)), None))

    def pulls(self, repository: str, updated_since: datetime | None) -> list[PullRequest]:
        path, within = f"/repos/{repository}/pulls", RepositoryRef(self.name, repository)
        if updated_since is None:
            return [self._pull(within, item) for item in self.api.paged(path, state="open")]
        after = (updated_since - timedelta(seconds=1)).astimezone(_BEIJING).isoformat(timespec="seconds")
        found = self.api.paged(path, state="all", sort="updated", direction="desc", updated_after=after)
        pulls = (self._pull(within, item) for item in found)
        return list(takewhile(lambda pull: pull.updated_at >= updated_since, pulls))

    def comments(self, ref: PullRef) -> list[Comment]:
        threads = self.api.paged(f"{pull_path(ref)}/comments")
        notes = [note for thread in threads for note in payloads.notes(thread)]
        for note in notes:
            self._people.notice(note.get("user"))
        return sorted(map(payloads.comment, notes), key=lambda comment: int(comment.id))

    def reviews(self, ref: PullRef) -> list[Comment]:
        return []  # an approval by button has neither a time nor a commit, so it proves nothing

    def history(self, ref: PullRef) -> list[HistoryEntry]:
        log = sorted(self.api.paged(f"{pull_path(ref)}/operate_logs"), key=lambda item: int(item["id"]))
        return [entry for item in log for entry in payloads.history_entries(item)]

    def checks(self, repository: str, commit: str) -> list[Job]:
        return []

    def required_checks(self, repository: str, branch: str) -> list[str]:
        return []

    def linked_issues(self, pull: PullRequest) -> list[Issue]:
        found = self.api.paged(f"{pull_path(pull.ref)}/issues")
        return [payloads.issue(pull.ref.repository.name, item) for item in found]

    def own_inline_comments(self, ref: PullRef) -> list[InlineComment]:
        return [
            payloads.inline_comment(thread)
            for thread in self.api.paged(f"{pull_path(ref)}/comments", comment_type="diff_comment")
            if login(thread.get("user")) == self.own_login()
        ]

    def create_comment(self, ref: PullRef, body: str) -> str:
        created = self._write("POST", f"{pull_path(ref)}/comments", body)
        if created.get("note_id"):
            return str(created["note_id"])
        # `id` is the thread's, and older servers give nothing else.
        with suppress(Rejected, Postponed):  # these would say that nothing was written
            for thread in self.api.paged(f"{pull_path(ref)}/comments", direction="desc"):
                if thread["discussion_id"] == created.get("id"):
                    return str(thread["id"])
        raise Unavailable(f"{ref}: GitCode does not list the new comment yet")

    def edit_comment(self, ref: PullRef, comment_id: str, body: str) -> None:
        self._write("PATCH", f"/repos/{ref.repository.name}/pulls/comments/{comment_id}", body)

    def post_inline_comments(self, ref: PullRef, commit: str, comments: Sequence[InlineComment]) -> None:
        # There is no batch, range or commit. `position` is a line of the new file.
        path = f"{pull_path(ref)}/comments"
        send_each(
            comments,
            lambda item: self._write("POST", path, item.body, path=item.path, position=item.end_line),
        )

    def resolve_thread(self, ref: PullRef, comment: InlineComment) -> None:
        self.api.request("PUT", f"{pull_path(ref)}/comments/{comment.id}", json={"resolved": True})

    def add_labels(self, ref: PullRef, names: Collection[str]) -> None:
        self.api.request("POST", f"{pull_path(ref)}/labels", json=sorted(names))

    def remove_labels(self, ref: PullRef, names: Collection[str]) -> None:
        joined = ",".join(quote(name, safe="") for name in sorted(names))
        try:
            self.api.request("DELETE", f"{pull_path(ref)}/labels/{joined}")
        except NotFound:  # one was gone already, which may have kept the others on
            for name in names if len(names) > 1 else ():
                self.remove_labels(ref, [name])

    def assign(self, ref: PullRef, logins: Collection[str], *, remove: bool) -> None:
        path = f"{pull_path(ref)}/assignees"
        people = {"assignees": self._people.joined(ref.repository.name, logins)}
        if remove:
            self.api.request("DELETE", path, params=people)
        else:
            self.api.request("POST", path, json=people)

    def request_reviews(self, ref: PullRef, logins: Collection[str], *, remove: bool) -> None:
        path = f"{pull_path(ref)}/reviewers"
        people = {"reviewers": self._people.joined(ref.repository.name, logins)}
        if remove:
            self.api.request("DELETE", path, json=people)
        else:  # without `add`, the list is replaced
            self.api.request("POST", path, json={**people, "add": True})

    def merge(self, pull: PullRequest, method: str, title: str, message: str) -> None:
        merging.merge(self.api, pull, {"merge_method": method, "title": title, "description": message})

    def close_issue(self, issue: Issue) -> None:
        owner, name = issue.repository.split("/")
        title = self.api.get(f"/repos/{issue.repository}/issues/{issue.number}")["title"]
        change = {"repo": name, "title": title, "state": "close"}
        self.api.request("PATCH", f"/repos/{owner}/issues/{issue.number}", json=change)

    def set_milestone(self, ref: PullRef, title: str) -> None:
        self.api.request(
            "PATCH", pull_path(ref), json={"milestone_number": self._milestone(ref, title)["number"]}
        )

    def create_pull(self, repository: str, branch: str, target: str, title: str, body: str) -> PullRequest:
        request = {"head": branch, "base": target, "title": title, "body": body}
        # The answer has another shape than a pull request that is read.
        created = self.api.request("POST", f"/repos/{repository}/pulls", json=request).json()
        ref = PullRef(RepositoryRef(self.name, repository), int(created.get("number") or created["iid"]))
        with suppress(NotFound):
            return self.pull(ref)
        raise Unavailable(f"{ref}: GitCode does not show the new pull request yet")

    def find_pull(self, repository: str, branch: str, target: str) -> PullRequest | None:
        # The list has no filter for the source branch, so it is narrowed to those that we opened.
        author = self._people.spelt(self.own_login())
        for item in self.api.paged(f"/repos/{repository}/pulls", state="all", base=target, author=author):
            if (
                item["head"]["ref"] == branch
                and payloads.source_repository(item).lower() == repository.lower()
            ):
                return self._pull(RepositoryRef(self.name, repository), item)
        return None

    def _pull(self, within: RepositoryRef, data: Any) -> PullRequest:
        self._people.notice(data.get("user"))
        return payloads.pull(within, data)

    def _write(self, method: str, address: str, body: str, /, **place: object) -> Any:
        """Quoted code can trip GitCode's filter. The comment is then sent without it, or else withheld."""
        texts = [body, _CODE_BLOCK.sub(r"\1…", body), *(() if place else (_WITHHELD,))]
        *attempts, last = ({"body": text, **place} for text in dict.fromkeys(texts))
        for request in attempts:
            try:
                return json_of(self.api.request(method, address, json=request)) or {}
            except Rejected as error:
                if error.status != REFUSED_AS_UNSAFE:
                    raise
        return json_of(self.api.request(method, address, json=last)) or {}
