"""What any forge keeps, and what happens to it. A stand-in adds its own API and webhooks."""

import secrets
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

from tests.standins.bare import Bare

PERMISSIONS = [None, "read", "write", "admin"]


def now():
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True)
class User:
    id: int
    login: str
    token: str = field(default_factory=lambda: secrets.token_hex(20))
    is_bot: bool = False


@dataclass
class Note:
    """A comment; an inline one if it has a path; a review if it has a stance."""

    id: int
    author: User
    body: str
    head: str
    created_at: datetime = field(default_factory=now)
    edited_at: datetime | None = None
    path: str = ""
    line: int = 0
    reply_to: int | None = None
    resolved: bool = False
    stance: str = ""
    reactions: list = field(default_factory=list)


@dataclass(frozen=True)
class Entry:
    id: int
    kind: str
    actor: User
    subject: str
    at: datetime = field(default_factory=now)


@dataclass
class Issue:
    repository: str
    number: int
    title: str
    state: str = "open"


@dataclass
class Pull:
    repository: str
    number: int
    author: User
    title: str
    body: str
    source: str
    branch: str
    target: str
    head: str
    target_head: str
    state: str = "open"
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)
    merge_commit: str | None = None
    merged_by: User | None = None
    milestone: str | None = None
    labels: list = field(default_factory=list)
    assignees: set = field(default_factory=set)
    reviewers: set = field(default_factory=set)
    notes: list = field(default_factory=list)
    log: list = field(default_factory=list)


@dataclass
class Repository:
    name: str
    bare: Bare
    private: bool
    branches: dict = field(default_factory=dict)
    collaborators: dict = field(default_factory=dict)
    pulls: dict = field(default_factory=dict)
    issues: dict = field(default_factory=dict)
    labels: set = field(default_factory=set)
    milestones: dict = field(default_factory=dict)
    hooks: list = field(default_factory=list)
    numbers: count = field(default_factory=lambda: count(1))


class World:
    """Callers hold `lock`."""

    pull_ref = "refs/pull/{}/head"

    def __init__(self, folder):
        self.folder = folder
        self.lock = threading.RLock()
        self.ids = count(1000)
        self.users, self.repositories = {}, {}
        self.teams = {}  # organisation -> team -> (permission, logins)

    def announce(self, what, actor, repository, **details):
        raise NotImplementedError

    def set_status(self, actor, repository, commit, state, context):
        raise NotImplementedError

    def add_user(self, login, **details):
        user = self.users[login.lower()] = User(next(self.ids), login, **details)
        return user

    def add_repository(self, name, private):
        repository = self.repositories[name] = Repository(name, Bare(self.folder / f"{name}.git"), private)
        return repository

    def permission(self, repository, login):
        owner = repository.name.partition("/")[0]
        grants = [granted for granted, members in self.teams.get(owner, {}).values() if login in members]
        grants += [repository.collaborators.get(login), "admin" if login in (owner, "site-admin") else None]
        return max(grants, key=PERMISSIONS.index)

    def can_push(self, repository, user):
        return self.permission(repository, user.login) in ("write", "admin")

    def members(self, repository):
        return [user for user in self.users.values() if self.permission(repository, user.login)]

    def branches_moved(self, actor, repository):
        before, repository.branches = repository.branches, repository.bare.branches()
        moved = {name: tip for name, tip in repository.branches.items() if before.get(name) != tip}
        for branch, tip in moved.items():
            self.announce("pushed", actor, repository, branch=branch, tip=tip)
        for pull in [pull for each in self.repositories.values() for pull in each.pulls.values()]:
            if pull.state == "open" and pull.source == repository.name and pull.branch in moved:
                older = self._follow_branch(pull)
                forced = not repository.bare.is_ancestor(older, pull.head)
                self.changed(actor, pull, "force_pushed" if forced else "synchronized", pull.head)

    def open_pull(self, actor, repository, head, target, title, body):
        owner, _, branch = head.rpartition(":")
        source = f"{owner}/{repository.name.partition('/')[2]}" if owner else repository.name
        number = next(repository.numbers)
        pull = Pull(repository.name, number, actor, title, body, source, branch, target, "", "")
        repository.pulls[number] = pull
        self._follow_branch(pull)
        self.changed(actor, pull, "opened")
        return pull

    def changed(self, actor, pull, what, *subjects, **details):
        pull.updated_at = now()
        pull.log += [Entry(next(self.ids), what, actor, subject) for subject in subjects]
        self.announce(what, actor, self.repositories[pull.repository], pull=pull, **details)

    def set_state(self, actor, pull, state):
        pull.state = state
        if state == "open":
            self._follow_branch(pull)
        self.changed(actor, pull, "reopened" if state == "open" else "closed", "")

    def add_note(self, actor, pull, body, **details):
        note = Note(next(self.ids), actor, body, pull.head, **details)
        pull.notes.append(note)
        self.changed(actor, pull, "note_created", note=note)
        return note

    def edit_note(self, actor, pull, note, body):
        note.body, note.edited_at = body, now()
        self.announce("note_edited", actor, self.repositories[pull.repository], pull=pull, note=note)

    def delete_note(self, actor, pull, note):
        pull.notes.remove(note)
        self.announce("note_deleted", actor, self.repositories[pull.repository], pull=pull, note=note)

    def resolve(self, actor, pull, note):
        note.resolved = True
        self.changed(actor, pull, "resolved", "")

    def add_labels(self, actor, pull, names):
        self.repositories[pull.repository].labels.update(names)
        if new := [name for name in names if name not in pull.labels]:
            pull.labels += new
            self.changed(actor, pull, "labeled", *new)

    def remove_labels(self, actor, pull, names):
        pull.labels = [name for name in pull.labels if name not in names]
        self.changed(actor, pull, "unlabeled", *names)

    def merge(self, actor, pull, method, title, message):
        repository = self.repositories[pull.repository]
        text = f"{title or pull.title}\n\n{message or ''}"
        pull.merge_commit = repository.bare.merge(pull.target, pull.head, method, text)
        pull.state, pull.merged_by = "merged", actor
        self.changed(actor, pull, "merged", pull.merge_commit)
        self.branches_moved(actor, repository)

    def _follow_branch(self, pull):
        source, repository = self.repositories[pull.source], self.repositories[pull.repository]
        older, pull.head = pull.head, source.branches[pull.branch]
        pull.target_head = repository.branches[pull.target]
        name = self.pull_ref.format(pull.number)
        if source is repository:
            repository.bare.git("update-ref", name, pull.head)
        else:
            repository.bare.git("fetch", "--quiet", str(source.bare.path), f"+{pull.branch}:{name}")
        return older
