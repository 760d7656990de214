"""GitCode. Where its behaviour is not confirmed, this takes the answer that is harder on us."""

import copy
import json
import math
import re
import time
import uuid
from collections import defaultdict
from datetime import datetime

from tests.standins import gitcode_json as shapes
from tests.standins.bare import Conflict
from tests.standins.server import Reply, StandIn, route, signature


class GitCodeStandIn(StandIn):
    kind = "gitcode"
    api_root = "/api/v5"
    pull_ref = "refs/merge-requests/{}/head"

    def __init__(self, folder):
        super().__init__(folder)
        self.limits = {60: 50, 3600: 4000}  # calls for each token, by seconds
        self.lag_seconds = 0
        self.unsafe = r"<script|/etc/passwd"  # what earns a 418
        self.announces_edits = False
        self.gives_note_id = True
        self.sends_totals = True
        self._past, self._admitted = defaultdict(list), defaultdict(list)

    def page_of(self, pull):
        return f"{self.url}/{pull.repository}/merge_requests/{pull.number}"

    def announce(self, what, actor, repository, **details):
        if pull := details.get("pull"):
            self._past[pull.repository, pull.number].append((time.time(), copy.deepcopy(pull)))
        if what in ("note_edited", "note_deleted") and not self.announces_edits:
            return
        name, payload = shapes.event(what, actor, repository, **details)
        body = json.dumps(payload, ensure_ascii=False).encode()
        subscription = {"Push Hook": "push_events", "Note Hook": "note_events"}.get(
            name, "merge_requests_events"
        )
        for hook in repository.hooks:
            headers = {"X-GitCode-Event": name, "X-GitCode-Delivery": str(uuid.uuid4())}
            if hook.get("encryption_type") == 1:
                headers["X-GitCode-Signature-256"] = signature(hook["password"], body)
            else:
                headers["X-GitCode-Token"] = hook["password"]
            if hook.get(subscription):
                self.deliver(hook["url"], headers, body)

    def error(self, status, message):
        return Reply(status, {"error_code": status, "error_code_name": "UN_KNOW", "error_message": message})

    def admit(self, call):
        call.user = self.user_with(call.headers.get("authorization", "").removeprefix("Bearer "))
        if call.user is None:
            raise self.error(401 if "authorization" in call.headers else 400, "token not found")
        earlier = self._admitted[call.user]
        for seconds, allowed in self.limits.items():
            if len(earlier) >= allowed and (wait := earlier[-allowed] + seconds - call.at) > 0:
                raise Reply(429, {"message": "Too Many Requests"}, {"Retry-After": math.ceil(wait)})
        earlier.append(call.at)
        if re.search(self.unsafe, str(call.body)):
            raise Reply(418)

    def _shown(self, pull):
        """As it was `lag_seconds` ago, or None if it was not there yet."""
        if not self.lag_seconds:
            return pull
        past = self._past[pull.repository, pull.number]
        return next((then for at, then in reversed(past) if at <= time.time() - self.lag_seconds), None)

    def _lagging(self, call):
        return self.found(filter(None, [self._shown(call.pull)]))

    def _page(self, call, items):
        size, page = min(int(call.query.get("per_page", 20)), 100), int(call.query.get("page", 1))
        totals = {"total_count": len(items), "total_page": math.ceil(len(items) / size)}
        return Reply(200, items[(page - 1) * size : page * size], totals if self.sends_totals else {})

    def _spelt(self, login):
        return self.found(user for user in self.users.values() if user.login == login)

    # Repositories and people

    @route("GET", "/user")
    def own_account(self, call):
        return shapes.user(call.user)

    @route("GET", "R/")
    def get_repository(self, call):
        return shapes.repository(call.repository)

    @route("GET", "/user/repos")
    @route("GET", "/orgs/{owner}/repos")
    @route("GET", "/users/{owner}/repos")
    def list_repositories(self, call, owner=None):
        if call.path.startswith("/orgs/") and owner not in self.teams:
            raise self.error(404, "group not found")
        listed = [
            shapes.repository(each)
            for each in self.repositories.values()
            if (each.name.startswith(f"{owner}/") if owner else self.permission(each, call.user.login))
        ]
        return self._page(call, listed)

    @route("GET", "R/collaborators")
    def list_members(self, call):
        members = self.members(call.repository)
        return self._page(
            call, [shapes.member(user, self.permission(call.repository, user.login)) for user in members]
        )

    @route("GET", "R/collaborators/{login}/permission")
    def get_permission(self, call, login):
        return shapes.member(
            self._spelt(login), self.found(filter(None, [self.permission(call.repository, login)]))
        )

    @route("GET", "R/hooks")
    def list_hooks(self, call):
        self.require(call, "admin")
        return self._page(call, call.repository.hooks)

    @route("POST", "R/hooks")
    def add_hook(self, call):
        self.require(call, "admin")
        call.repository.hooks.append({"id": next(self.ids), **call.body})
        return call.repository.hooks[-1]

    @route("PATCH", "R/hooks/{hook}")
    def edit_hook(self, call, hook):
        self.found(each for each in call.repository.hooks if each["id"] == int(hook)).update(call.body)

    @route("GET", "R/labels")
    def list_labels(self, call):
        return self._page(call, [{"name": name} for name in sorted(call.repository.labels)])

    @route("POST", "R/labels")
    def create_label(self, call):
        if "json" in call.headers["content-type"]:
            raise self.error(400, "Required request parameter 'name' is not present")
        call.repository.labels.add(call.body["name"])

    @route("GET", "R/milestones")
    def list_milestones(self, call):
        listed = call.repository.milestones.items()
        return self._page(
            call, [{"number": number, "title": title, "state": "active"} for number, title in listed]
        )

    @route("GET", "R/issues/{issue}")
    def get_issue(self, call, issue):
        return self._issue(call.repository.issues[int(issue)])

    @route("PATCH", "/repos/{owner}/issues/{issue}")
    def edit_issue(self, call, owner, issue):
        found = self.repositories[f"{owner}/{call.body['repo']}"].issues[int(issue)]
        found.title, found.state = (
            call.body["title"],
            {"close": "closed", "reopen": "open"}[call.body["state"]],
        )

    def _issue(self, issue):
        address = f"{self.url}/{issue.repository}/issues/{issue.number}"
        return {"number": str(issue.number), "title": issue.title, "state": issue.state, "html_url": address}

    # Pull requests

    @route("GET", "R/pulls")
    def list_pulls(self, call):
        query, pulls = call.query, filter(None, map(self._shown, call.repository.pulls.values()))
        after = datetime.fromisoformat(query.get("updated_after", "2000-01-01T00:00:00Z"))
        pulls = [
            pull
            for pull in pulls
            if query.get("state", "all") in ("all", pull.state) and pull.updated_at > after
            if query.get("base", pull.target) == pull.target
            if query.get("author", pull.author.login) == pull.author.login
        ]
        pulls.sort(
            key=lambda pull: getattr(pull, f"{query.get('sort', 'created')}_at"),
            reverse=query.get("direction") != "asc",
        )
        return self._page(call, list(map(shapes.listed_pull, pulls)))

    @route("POST", "R/pulls")
    def create_pull(self, call):
        asked = [call.body[name] for name in ("head", "base", "title", "body")]
        pull = self.open_pull(call.user, call.repository, *asked)
        return {"id": next(self.ids), "iid": pull.number, "state": "opened", "description": pull.body}

    @route("GET", "P/")
    def get_pull(self, call):
        return shapes.whole_pull(self._lagging(call))

    @route("PATCH", "P/")
    def edit_pull(self, call):
        call.pull.milestone = call.repository.milestones[call.body["milestone_number"]]
        return {"title": call.pull.title, "state": "opened"}

    @route("GET", "P/operate_logs")
    def list_log(self, call):
        return self._page(call, [shapes.log_entry(entry) for entry in reversed(self._lagging(call).log)])

    @route("GET", "P/issues")
    def list_linked_issues(self, call):
        numbers = map(int, re.findall(r"#(\d+)", self._lagging(call).body))
        return self._page(
            call, [self._issue(call.repository.issues[n]) for n in numbers if n in call.repository.issues]
        )

    @route("GET", "P/comments")
    def list_comments(self, call):
        notes = self._lagging(call).notes
        threads = [shapes.thread(note, notes) for note in notes if not note.reply_to and not note.stance]
        threads = [each for each in threads if call.query.get("comment_type") in (None, each["comment_type"])]
        return self._page(call, threads[::-1] if call.query.get("direction") == "desc" else threads)

    @route("POST", "P/comments")
    def create_comment(self, call):
        place = {"path": call.body["path"], "line": call.body["position"]} if "position" in call.body else {}
        if place and not call.repository.bare.lines_in_diff(call.pull.target, call.pull.head, place["path"]):
            raise self.error(400, "diff failed to be generated due to invalid params under position param")
        note = self.add_note(call.user, call.pull, call.body["body"], **place)
        return {"id": shapes.discussion_id(note), "body": shapes.text(note)} | (
            {"note_id": note.id} if self.gives_note_id else {}
        )

    @route("PATCH", "R/pulls/comments/{note_id}")
    def edit_comment(self, call, note_id):
        everything = ((pull, note) for pull in call.repository.pulls.values() for note in pull.notes)
        pull, note = self.found(each for each in everything if str(each[1].id) == note_id)
        self.edit_note(call.user, pull, note, call.body["body"])

    @route("PUT", "P/comments/{discussion}")
    def resolve_thread(self, call, discussion):
        note = self.found(note for note in call.pull.notes if shapes.discussion_id(note) == discussion)
        self.resolve(call.user, call.pull, note)

    @route("POST", "P/labels")
    def attach_labels(self, call):
        self.require(call, "write", "admin")
        self.add_labels(call.user, call.pull, call.body)
        return [{"name": name} for name in call.pull.labels]

    @route("DELETE", "P/labels/{names}")
    def detach_labels(self, call, names):
        if not set(names.split(",")) <= set(call.pull.labels):
            raise self.error(404, "Label Not Found")
        self.remove_labels(call.user, call.pull, names.split(","))
        return Reply(204)

    @route("POST", "P/assignees")
    def assign(self, call):
        call.pull.assignees |= {self._spelt(login).login for login in call.body["assignees"].split(",")}

    @route("DELETE", "P/assignees")
    def unassign(self, call):
        call.pull.assignees -= set(call.query["assignees"].split(","))

    @route("POST", "P/reviewers")
    def ask_reviewers(self, call):
        kept = call.pull.reviewers if call.body.get("add") else set()
        call.pull.reviewers = kept | {self._spelt(login).login for login in call.body["reviewers"].split(",")}

    @route("DELETE", "P/reviewers")
    def drop_reviewers(self, call):
        call.pull.reviewers -= set(call.body["reviewers"].split(","))

    @route("PUT", "P/merge")
    def merge_pull(self, call):
        """Merges whatever the head is now."""
        pull, asked = call.pull, call.body
        refusals = {
            "Pull Request 已合并或已关闭。": pull.state != "open",
            "no permissions to push into target branch": not self.can_push(call.repository, call.user),
            "this merge request is work in process": shapes.is_wip(pull),
            "discussion not resolved": shapes.has_open_threads(pull),
        }
        for reason, applies in refusals.items():
            if applies:
                return Reply(200, self.error(200, reason).body)
        try:
            self.merge(
                call.user,
                pull,
                asked.get("merge_method", "merge"),
                asked.get("title"),
                asked.get("description"),
            )
        except Conflict:
            raise self.error(500, "Failed to squash") from None
        return {"sha": pull.merge_commit, "merged": True, "message": "Pull Request 已成功合并"}
