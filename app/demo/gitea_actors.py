"""People on the local Gitea, doing through its API what they would do in a browser."""

import base64
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote

import httpx

from app.demo.servers import Gitea
from app.domain.errors import MenshenError

Permission = Literal["read", "write", "admin"]
Files = Mapping[str, str | bytes | None]  # None deletes the file


@dataclass(frozen=True)
class Pull:
    repository: str
    number: int
    url: str

    @property
    def path(self) -> str:
        return f"/repos/{self.repository}/pulls/{self.number}"

    @property
    def issue_path(self) -> str:
        return f"/repos/{self.repository}/issues/{self.number}"


@dataclass(frozen=True)
class PullState:
    state: Literal["open", "closed", "merged"]
    head: str
    target: str
    merge_commit: str | None


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    body: str


@dataclass(frozen=True)
class InlineComment:
    author: str
    path: str
    line: int
    body: str


class Person:
    """A repository is always named `owner/name`."""

    def __init__(self, http: httpx.Client, login: str, password: str) -> None:
        self._http = http
        self.login = login
        self.password = password
        request = {"name": secrets.token_hex(4), "scopes": ["all"]}
        reply = http.post(f"/api/v1/users/{login}/tokens", json=request, auth=(login, password))
        self.token: str = reply.raise_for_status().json()["sha1"]

    def api(self, method: str, path: str, /, **body: object) -> Any:
        headers = {"Authorization": f"token {self.token}"}
        reply = self._http.request(method, f"/api/v1{path}", json=body or None, headers=headers)
        if reply.is_error:
            raise MenshenError(f"Gitea answered {reply.status_code} to {method} {path}: {reply.text.strip()}")
        return reply.json() if reply.content else None

    def git_url(self, repository: str) -> str:
        return str(
            self._http.base_url.join(f"/{repository}.git").copy_with(username=self.login, password=self.token)
        )

    def commit(
        self,
        repository: str,
        branch: str,
        files: Files,
        message: str = "Update files",
        *,
        start: str = "main",
    ) -> str:
        """Returns the commit's id. A branch that does not exist yet begins at `start`."""
        headers = {"Authorization": f"token {self.token}"}
        exists = self._http.get(
            f"/api/v1/repos/{repository}/branches/{quote(branch)}", headers=headers
        ).is_success
        parent = branch if exists else start
        reply = self.api(
            "POST",
            f"/repos/{repository}/contents",
            branch=parent,
            new_branch=branch,
            message=message,
            files=[_file_operation(path, content) for path, content in files.items()],
        )
        return str(reply["commit"]["sha"])

    def fork(self, repository: str) -> str:
        return str(self.api("POST", f"/repos/{repository}/forks", organization=None)["full_name"])

    def open_pull(
        self, repository: str, head: str, title: str, body: str = "", *, target: str = "main"
    ) -> Pull:
        """`head` is a branch, or `login:branch` in a fork."""
        reply = self.api("POST", f"/repos/{repository}/pulls", head=head, base=target, title=title, body=body)
        return Pull(repository, reply["number"], reply["html_url"])

    def edit(self, pull: Pull, *, title: str | None = None, body: str | None = None) -> None:
        self.api("PATCH", pull.path, title=title, body=body)

    def retarget(self, pull: Pull, target: str) -> None:
        self.api("PATCH", pull.path, base=target)

    def close(self, pull: Pull) -> None:
        self.api("PATCH", pull.path, state="closed")

    def reopen(self, pull: Pull) -> None:
        self.api("PATCH", pull.path, state="open")

    def comment(self, pull: Pull, body: str) -> int:
        return int(self.api("POST", f"{pull.issue_path}/comments", body=body)["id"])

    def comment_on_line(self, pull: Pull, path: str, line: int, body: str) -> None:
        comment = {"path": path, "new_position": line, "body": body}
        self.api("POST", f"{pull.path}/reviews", event="COMMENT", comments=[comment])

    def edit_comment(self, pull: Pull, comment: int, body: str) -> None:
        self.api("PATCH", f"/repos/{pull.repository}/issues/comments/{comment}", body=body)

    def delete_comment(self, pull: Pull, comment: int) -> None:
        self.api("DELETE", f"/repos/{pull.repository}/issues/comments/{comment}")

    def approve(self, pull: Pull, body: str = "") -> None:
        self.api("POST", f"{pull.path}/reviews", event="APPROVED", body=body)

    def request_changes(self, pull: Pull, body: str) -> None:
        self.api("POST", f"{pull.path}/reviews", event="REQUEST_CHANGES", body=body)

    def set_status(self, repository: str, commit: str, state: str, context: str = "ci/tests") -> None:
        self.api("POST", f"/repos/{repository}/statuses/{commit}", state=state, context=context)

    def add_label(self, pull: Pull, name: str) -> None:
        # Gitea ignores a label that the repository lacks, and would create a second of the same name.
        labels = f"/repos/{pull.repository}/labels"
        if all(label["name"] != name for label in self.api("GET", labels)):
            self.api("POST", labels, name=name, color="#cccccc")
        self.api("POST", f"{pull.issue_path}/labels", labels=[name])

    def labels(self, pull: Pull) -> set[str]:
        return {label["name"] for label in self.api("GET", f"{pull.issue_path}/labels")}

    def comments(self, pull: Pull) -> list[Comment]:
        replies = self.api("GET", f"{pull.issue_path}/comments")
        return [Comment(each["id"], each["user"]["login"], each["body"]) for each in replies]

    def inline_comments(self, pull: Pull) -> list[InlineComment]:
        return [
            InlineComment(each["user"]["login"], each["path"], each["position"], each["body"])
            for review in self.api("GET", f"{pull.path}/reviews")
            for each in self.api("GET", f"{pull.path}/reviews/{review['id']}/comments")
        ]

    def is_merged(self, pull: Pull) -> bool:
        """For polling: unlike `state`, this runs no git on the server."""
        return bool(self.api("GET", pull.issue_path)["pull_request"]["merged"])

    def state(self, pull: Pull) -> PullState:
        reply = self.api("GET", pull.path)
        return PullState(
            "merged" if reply["merged"] else reply["state"],
            reply["head"]["sha"],
            reply["base"]["ref"],
            reply["merge_commit_sha"],
        )


class Admin(Person):
    def __init__(self, server: Gitea) -> None:
        # Proxy variables are not meant for loopback, and an idle connection would not survive a restart.
        limits = httpx.Limits(max_keepalive_connections=0)
        http = httpx.Client(base_url=server.url, timeout=60, trust_env=False, limits=limits)
        super().__init__(http, server.admin_login, server.admin_password)

    def create_user(self, login: str) -> Person:
        password = secrets.token_hex(6)
        email = f"{login}@example.test"
        self.api(
            "POST", "/admin/users", username=login, email=email, password=password, must_change_password=False
        )
        return Person(self._http, login, password)

    def create_organisation(self, name: str, owners: Sequence[Person] = ()) -> None:
        self.api("POST", "/orgs", username=name)
        (owners_team,) = self.api("GET", f"/orgs/{name}/teams")
        self._add_members(owners_team["id"], owners)

    def create_team(
        self, organisation: str, name: str, members: Sequence[Person], permission: Permission = "write"
    ) -> None:
        """The team has `permission` in all the organisation's repositories."""
        team = self.api(
            "POST",
            f"/orgs/{organisation}/teams",
            name=name,
            permission=permission,
            includes_all_repositories=True,
            units=["repo.code", "repo.issues", "repo.pulls"],
        )
        self._add_members(team["id"], members)

    def create_repository(
        self, repository: str, files: Files | None = None, *, private: bool = False
    ) -> None:
        """Its `main` starts with a README.md, and then `files`."""
        owner, name = repository.split("/")
        self.api(
            "POST",
            f"/admin/users/{owner}/repos",
            name=name,
            private=private,
            auto_init=True,
            default_branch="main",
        )
        if files:
            self.commit(repository, "main", files, "Add the first files")

    def add_collaborator(self, repository: str, person: Person, permission: Permission = "write") -> None:
        self.api("PUT", f"/repos/{repository}/collaborators/{person.login}", permission=permission)

    def register_application(self, redirect_uri: str) -> dict[str, str]:
        """An OAuth application, as the dashboard's settings take it."""
        details = {
            "name": f"Menshen {secrets.token_hex(2)}",
            "redirect_uris": [redirect_uri],
            "confidential_client": True,
        }
        reply = self.api("POST", "/user/applications/oauth2", **details)
        return {key: reply[key] for key in ("client_id", "client_secret")}

    def _add_members(self, team: int, members: Sequence[Person]) -> None:
        for member in members:
            self.api("PUT", f"/teams/{team}/members/{member.login}")


def _file_operation(path: str, content: str | bytes | None) -> dict[str, str]:
    if content is None:
        return {"operation": "delete", "path": path}
    encoded = base64.b64encode(content.encode() if isinstance(content, str) else content)
    return {"operation": "upload", "path": path, "content": encoded.decode()}
