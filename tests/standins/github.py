"""GitHub, at the addresses of GitHub Enterprise Server."""

import hashlib
import json
import secrets
import time
import uuid
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import jwt

from tests.standins import github_json as shapes
from tests.standins.bare import Conflict
from tests.standins.github_ci import GitHubCi
from tests.standins.server import Reply, StandIn, route, signature
from tests.standins.world import User, now


class GitHubStandIn(GitHubCi, StandIn):
    kind = "github"
    api_root = "/api/v3"

    def __init__(self, folder):
        super().__init__(folder)
        self.statuses, self.runs, self.required_checks, self.ruleset_checks = [], [], {}, {}
        self.actions = User(1, "github-actions[bot]", is_bot=True)
        self.hourly_limit, self.used, self.reset_at = 5000, Counter(), int(time.time()) + 3600
        self.app, self.app_hook, self.token_life = None, None, timedelta(hours=1)
        self._app_key, self._installed, self._issued = None, [], {}

    def install_app(self, slug, public_key, organisations):
        self.app = self.add_user(f"{slug}[bot]", is_bot=True)
        self._app_key, self._installed = public_key, list(organisations)
        for organisation in organisations:
            self.teams[organisation][slug] = ("write", {self.app.login})
        return self.app.id

    def page_of(self, pull):
        return f"{self.url}/{pull.repository}/pull/{pull.number}"

    def announce(self, what, actor, repository, pull=None, note=None, branch=None, tip=None):
        if what == "pushed":
            self.send("push", actor, repository, {"ref": f"refs/heads/{branch}", "after": tip})
        elif what != "resolved":
            name, payload = shapes.pull_event(what, pull, note)
            self.send(name, actor, repository, payload)

    def send(self, name, actor, repository, payload):
        whole = {**payload, "repository": shapes.repository(repository), "sender": shapes.user(actor)}
        body = json.dumps(whole).encode()
        configs = [hook["config"] for hook in repository.hooks if name in hook["events"]]
        for config in configs + ([self.app_hook] if self.app_hook else []):
            headers = {"X-GitHub-Event": name, "X-GitHub-Delivery": str(uuid.uuid4())}
            self.deliver(
                config["url"], {**headers, "X-Hub-Signature-256": signature(config["secret"], body)}, body
            )

    def error(self, status, message):
        return Reply(status, {"message": message})

    def user_with(self, token):
        live = token in self._issued and self._issued[token][1] > now()
        return self.app if live else super().user_with(token)

    def admit(self, call):
        token = call.headers.get("authorization", "").removeprefix("Bearer ")
        if not call.path.startswith("/app"):
            call.user = self.user_with(token)
        else:
            with suppress(jwt.PyJWTError):
                claims = jwt.decode(token, self._app_key, ["RS256"], issuer=str(self.app.id))
                call.user = self.app if claims["exp"] - claims["iat"] <= 600 else None
        if call.user is None:
            raise self.error(401, "Bad credentials")
        if token in self._issued and not self._installation_reaches(self._issued[token][0], call.path):
            raise self.error(403, "Resource not accessible by integration")
        if self.used[call.user] >= self.hourly_limit:
            raise self.error(403, "API rate limit exceeded")

    def finish(self, call, reply):
        if call.method == "GET" and reply.status == 200:
            etag = f'W/"{hashlib.sha1(json.dumps(reply.body).encode()).hexdigest()}"'
            reply = Reply(304) if call.headers.get("if-none-match") == etag else reply
            reply.headers["ETag"] = etag
        self.used[call.user] += reply.status != 304
        remaining = max(0, self.hourly_limit - self.used[call.user])
        reply.headers |= {"X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": self.reset_at}
        return reply

    def page(self, call, items, field=None):
        size, page = min(int(call.query.get("per_page", 30)), 100), int(call.query.get("page", 1))
        part = items[(page - 1) * size : page * size]
        link = f'<{self.url}{self.api_root}{call.path}?page={page + 1}>; rel="next"'
        body = {"total_count": len(items), field: part} if field else part
        return Reply(200, body, {"Link": link} if page * size < len(items) else {})

    @staticmethod
    def _installation_reaches(account, path):
        return path.startswith((f"/repos/{account}/", f"/orgs/{account}/", "/installation/"))

    # The App

    @route("GET", "/app")
    def get_app(self, call):
        return {"slug": self.app.login.removesuffix("[bot]")}

    @route("GET", "/app/installations")
    def list_installations(self, call):
        return self.page(
            call, [{"id": n, "account": {"login": name}} for n, name in enumerate(self._installed)]
        )

    @route("POST", "/app/installations/{installation}/access_tokens")
    def issue_token(self, call, installation):
        token, expires_at = f"ghs_{secrets.token_hex(8)}", now() + self.token_life
        self._issued[token] = (self._installed[int(installation)], expires_at)
        return {"token": token, "expires_at": shapes.time(expires_at)}

    @route("PATCH", "/app/hook/config")
    def point_app_hook(self, call):
        self.app_hook = call.body
        return {"url": call.body["url"]}

    @route("GET", "/installation/repositories")
    def list_installed(self, call):
        account, _ = self._issued[call.headers["authorization"].removeprefix("Bearer ")]
        return self.page(call, self._repositories_of(account), "repositories")

    # Repositories and people

    @route("GET", "/user")
    def own_account(self, call):
        return shapes.user(call.user)

    @route("GET", "R/")
    def get_repository(self, call):
        return shapes.repository(call.repository)

    @route("GET", "/orgs/{owner}/repos")
    @route("GET", "/users/{owner}/repos")
    def list_repositories(self, call, owner):
        if call.path.startswith("/orgs/") and owner not in self.teams:
            raise self.error(404, "Not Found")
        return self.page(call, self._repositories_of(owner))

    @route("GET", "/user/repos")
    def list_own_repositories(self, call):
        own = (each for each in self.repositories.values() if self.permission(each, call.user.login))
        return self.page(call, list(map(shapes.repository, own)))

    def _repositories_of(self, owner):
        return [
            shapes.repository(each)
            for each in self.repositories.values()
            if each.name.startswith(f"{owner}/")
        ]

    def _granted(self, call, login):
        self.require(call, "write", "admin")
        return self.permission(
            call.repository, self.found(filter(None, [self.users.get(login.lower())])).login
        )

    @route("GET", "R/collaborators")
    def list_pushers(self, call):
        self.require(call, "write", "admin")
        return self.page(
            call, [shapes.user(user) for user in self.users.values() if self.can_push(call.repository, user)]
        )

    @route("GET", "R/collaborators/{login}/permission")
    def get_permission(self, call, login):
        return {"permission": self._granted(call, login) or ("none" if call.repository.private else "read")}

    @route("GET", "R/collaborators/{login}")
    def is_collaborator(self, call, login):
        return Reply(204) if self._granted(call, login) else self.error(404, "Not Found")

    @route("GET", "/orgs/{owner}/teams/{team}/members")
    def list_team(self, call, owner, team):
        _, logins = self.found(filter(None, [self.teams.get(owner, {}).get(team)]))
        return self.page(call, [shapes.user(self.users[login.lower()]) for login in sorted(logins)])

    @route("GET", "R/hooks")
    def list_hooks(self, call):
        self.require(call, "admin")
        return self.page(call, call.repository.hooks)

    @route("POST", "R/hooks")
    @route("PATCH", "R/hooks/{hook}")
    def save_hook(self, call, hook=None):
        self.require(call, "admin")
        saved = {"id": int(hook or next(self.ids)), **call.body}
        call.repository.hooks = [each for each in call.repository.hooks if each["id"] != saved["id"]] + [
            saved
        ]
        return saved

    @route("GET", "R/labels")
    def list_labels(self, call):
        return self.page(call, [{"name": name} for name in sorted(call.repository.labels)])

    @route("POST", "R/labels")
    def create_label(self, call):
        if call.body["name"] in call.repository.labels or call.body["color"].startswith("#"):
            raise self.error(422, "Validation Failed")
        call.repository.labels.add(call.body["name"])
        return call.body

    @route("GET", "R/milestones")
    def list_milestones(self, call):
        return self.page(
            call, [{"number": n, "title": title} for n, title in call.repository.milestones.items()]
        )

    @route("GET", "R/issues/{issue}")
    @route("PATCH", "R/issues/{issue}")
    def issue(self, call, issue):
        if pull := call.repository.pulls.get(int(issue)):
            pull.milestone = call.repository.milestones.get(call.body.get("milestone"), pull.milestone)
            return {"state": shapes.listed_pull(pull)["state"], "pull_request": {"merged_at": None}}
        found = self.found(filter(None, [call.repository.issues.get(int(issue))]))
        found.state = call.body.get("state", found.state)
        return {"number": found.number, "state": found.state}

    # Pull requests

    @route("GET", "R/pulls")
    def list_pulls(self, call):
        query = call.query
        pulls = [
            shapes.listed_pull(pull)
            for pull in call.repository.pulls.values()
            if query.get("state") == "all" or pull.state == "open"
            if query.get("base", pull.target) == pull.target
            if query.get("head") in (None, f"{pull.source.partition('/')[0]}:{pull.branch}")
        ]
        order = query.get("sort", "created")
        newest_first = query.get("direction", "desc" if order == "created" else "asc") == "desc"
        return self.page(call, sorted(pulls, key=lambda pull: pull[f"{order}_at"], reverse=newest_first))

    @route("POST", "R/pulls")
    def create_pull(self, call):
        asked = [call.body[name] for name in ("head", "base", "title", "body")]
        return shapes.whole_pull(self.open_pull(call.user, call.repository, *asked))

    @route("GET", "P/")
    def get_pull(self, call):
        return shapes.whole_pull(call.pull)

    @route("GET", "R/issues/{number}/events")
    def list_events(self, call):
        return self.page(
            call, [shapes.issue_event(entry) for entry in call.pull.log if entry.kind in shapes.EVENTS]
        )

    @route("GET", "R/issues/{number}/comments")
    @route("GET", "P/comments")
    @route("GET", "P/reviews")
    def list_notes(self, call):
        wanted = ("/pulls/" in call.path and call.path.endswith("comments"), call.path.endswith("reviews"))
        notes = (note for note in call.pull.notes if (bool(note.path), bool(note.stance)) == wanted)
        return self.page(call, list(map(shapes.note, notes)))

    @route("POST", "R/issues/{number}/comments")
    def create_comment(self, call):
        if len(call.body["body"]) > 65_536:
            raise self.error(422, "Body is too long (maximum is 65536 characters)")
        return shapes.note(self.add_note(call.user, call.pull, call.body["body"]))

    def _note(self, call, comment):
        everything = ((pull, note) for pull in call.repository.pulls.values() for note in pull.notes)
        inline = "/pulls/" in call.path
        return self.found(
            (pull, note) for pull, note in everything if (str(note.id), bool(note.path)) == (comment, inline)
        )

    @route("PATCH", "R/issues/comments/{comment}")
    def edit_comment(self, call, comment):
        pull, note = self._note(call, comment)
        self.edit_note(call.user, pull, note, call.body["body"])
        return shapes.note(note)

    @route("POST", "R/issues/comments/{comment}/reactions")
    @route("POST", "R/pulls/comments/{comment}/reactions")
    def react(self, call, comment):
        self._note(call, comment)[1].reactions.append(call.body["content"])
        return call.body

    @route("POST", "P/reviews")
    def create_review(self, call):
        pull, asked = call.pull, call.body
        for item in asked["comments"]:
            lines = call.repository.bare.lines_in_diff(pull.target, asked["commit_id"], item["path"])
            if not {item["line"], item.get("start_line", item["line"])} <= lines or not asked.get("body"):
                return Reply(
                    422, {"message": "Unprocessable Entity", "errors": ["Line could not be resolved"]}
                )
        for item in asked["comments"]:
            self.add_note(call.user, pull, item["body"], path=item["path"], line=item["line"])
        return Reply(200, shapes.note(self.add_note(call.user, pull, asked["body"], stance="COMMENTED")))

    @route("POST", "R/issues/{number}/labels")
    def attach_labels(self, call):
        self.require(call, "write", "admin")
        self.add_labels(call.user, call.pull, call.body["labels"])
        return Reply(200, [{"name": name} for name in call.pull.labels])

    @route("DELETE", "R/issues/{number}/labels/{name}")
    def detach_label(self, call, name):
        self.remove_labels(
            call.user, call.pull, [self.found(each for each in call.pull.labels if each == name)]
        )
        return [{"name": each} for each in call.pull.labels]

    @route("POST", "R/issues/{number}/assignees")
    @route("DELETE", "R/issues/{number}/assignees")
    def assign(self, call):
        members = {
            user.login
            for user in self.members(call.repository)
            if user.login.lower() in call.body["assignees"]
        }
        pull = call.pull  # anybody else is ignored, with no error
        pull.assignees = pull.assignees | members if call.method == "POST" else pull.assignees - members
        return {"assignees": [shapes.user(self.users[login.lower()]) for login in pull.assignees]}

    @route("POST", "P/requested_reviewers")
    @route("DELETE", "P/requested_reviewers")
    def request_reviews(self, call):
        members = {
            user.login
            for user in self.members(call.repository)
            if user.login.lower() in call.body["reviewers"]
        }
        if len(members) < len(call.body["reviewers"]):
            raise self.error(422, "Reviews may only be requested from collaborators.")
        pull = call.pull
        pull.reviewers = pull.reviewers | members if call.method == "POST" else pull.reviewers - members
        return shapes.listed_pull(pull)

    @route("PUT", "P/merge")
    def merge_pull(self, call):
        self.require(call, "write", "admin")
        pull, asked = call.pull, call.body
        if asked.get("sha", pull.head) != pull.head:
            raise self.error(409, "Head branch was modified. Review and try the merge again.")
        required = self.required_checks.get((pull.repository, pull.target), ())
        for name in set(required) - self.passing_checks(call.repository, pull.head):
            raise self.error(405, f'Required status check "{name}" is expected.')
        if pull.state == "open":
            with suppress(Conflict):
                self.merge(
                    call.user, pull, *map(asked.get, ("merge_method", "commit_title", "commit_message"))
                )
                return {
                    "sha": pull.merge_commit,
                    "merged": True,
                    "message": "Pull Request successfully merged",
                }
        raise self.error(405, "Pull Request is not mergeable")
