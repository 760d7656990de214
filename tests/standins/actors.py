"""People on a stand-in, with the methods of those in app/demo/gitea_actors.py. They cost no API call."""

import functools

from app.demo.gitea_actors import Comment, InlineComment, Pull, PullState
from tests.standins.world import Issue


def acts(method):
    @functools.wraps(method)
    def locked(self, *arguments, **options):
        with self.server.lock:
            return method(self, *arguments, **options)

    return locked


class Person:
    def __init__(self, server, user):
        self.server, self.user = server, user
        self.login, self.token = user.login, user.token

    def git_url(self, repository):
        return f"{self.server.url}/{repository}.git".replace("//", f"//{self.login}:{self.token}@")

    @acts
    def commit(self, repository, branch, files, message="Update files", *, start="main"):
        found = self.server.repositories[repository]
        return self._commit(
            found, branch, found.branches.get(branch) or found.branches.get(start), files, message
        )

    @acts
    def force_push(self, repository, branch, commit):
        found = self.server.repositories[repository]
        found.bare.git("update-ref", f"refs/heads/{branch}", commit)
        self.server.branches_moved(self.user, found)

    @acts
    def fork(self, repository):
        original = self.server.repositories[repository]
        fork = self.server.add_repository(f"{self.login}/{repository.partition('/')[2]}", original.private)
        fork.bare.git("fetch", "--quiet", str(original.bare.path), "refs/heads/*:refs/heads/*")
        self.server.branches_moved(self.user, fork)
        return fork.name

    @acts
    def open_pull(self, repository, head, title, body="", *, target="main"):
        pull = self.server.open_pull(
            self.user, self.server.repositories[repository], head, target, title, body
        )
        return Pull(repository, pull.number, self.server.page_of(pull))

    @acts
    def open_issue(self, repository, title):
        found = self.server.repositories[repository]
        number = next(found.numbers)
        found.issues[number] = Issue(repository, number, title)
        return number

    @acts
    def create_milestone(self, repository, title):
        self.server.repositories[repository].milestones[next(self.server.ids)] = title

    @acts
    def edit(self, pull, *, title=None, body=None):
        found = self.stored(pull)
        found.title, found.body = title or found.title, found.body if body is None else body
        self.server.changed(self.user, found, "edited", found.title)

    @acts
    def retarget(self, pull, target):
        found = self.stored(pull)
        found.target, found.target_head = target, self.server.repositories[pull.repository].branches[target]
        self.server.changed(self.user, found, "retargeted", target)

    @acts
    def close(self, pull):
        self.server.set_state(self.user, self.stored(pull), "closed")

    @acts
    def reopen(self, pull):
        self.server.set_state(self.user, self.stored(pull), "open")

    @acts
    def merge(self, pull, method="merge"):
        self.server.merge(self.user, self.stored(pull), method, None, None)

    @acts
    def comment(self, pull, body):
        return self.server.add_note(self.user, self.stored(pull), body).id

    @acts
    def comment_on_line(self, pull, path, line, body):
        return self.server.add_note(self.user, self.stored(pull), body, path=path, line=line).id

    @acts
    def reply(self, pull, comment, body):
        first = self._note(pull, comment)
        place = {"path": first.path, "line": first.line, "reply_to": first.id}
        return self.server.add_note(self.user, self.stored(pull), body, **place).id

    @acts
    def resolve(self, pull, comment):
        self.server.resolve(self.user, self.stored(pull), self._note(pull, comment))

    @acts
    def edit_comment(self, pull, comment, body):
        self.server.edit_note(self.user, self.stored(pull), self._note(pull, comment), body)

    @acts
    def delete_comment(self, pull, comment):
        self.server.delete_note(self.user, self.stored(pull), self._note(pull, comment))

    @acts
    def approve(self, pull, body=""):
        return self.server.add_note(self.user, self.stored(pull), body, stance="APPROVED").id

    @acts
    def request_changes(self, pull, body):
        return self.server.add_note(self.user, self.stored(pull), body, stance="CHANGES_REQUESTED").id

    @acts
    def set_status(self, repository, commit, state, context="ci/tests"):
        self.server.set_status(self.user, self.server.repositories[repository], commit, state, context)

    @acts
    def add_label(self, pull, name):
        self.server.add_labels(self.user, self.stored(pull), [name])

    @acts
    def remove_label(self, pull, name):
        self.server.remove_labels(self.user, self.stored(pull), [name])

    @acts
    def labels(self, pull):
        return set(self.stored(pull).labels)

    @acts
    def comments(self, pull):
        plain = (note for note in self.stored(pull).notes if not note.path and not note.stance)
        return [Comment(note.id, note.author.login, note.body) for note in plain]

    @acts
    def inline_comments(self, pull):
        inline = (note for note in self.stored(pull).notes if note.path)
        return [InlineComment(note.author.login, note.path, note.line, note.body) for note in inline]

    @acts
    def state(self, pull):
        found = self.stored(pull)
        return PullState(found.state, found.head, found.target, found.merge_commit)

    def is_merged(self, pull):
        return self.state(pull).state == "merged"

    def stored(self, pull):
        return self.server.repositories[pull.repository].pulls[pull.number]

    def _note(self, pull, comment):
        return next(note for note in self.stored(pull).notes if note.id == comment)

    def _commit(self, repository, branch, parent, files, message):
        assert self.server.can_push(repository, self.user), f"{self.login} cannot push to {repository.name}"
        repository.bare.commit(branch, parent, files, message, self.login)
        self.server.branches_moved(self.user, repository)
        return repository.branches[branch]


class Admin(Person):
    def __init__(self, server):
        super().__init__(server, server.users.get("site-admin") or server.add_user("site-admin"))

    @acts
    def create_user(self, login):
        return Person(self.server, self.server.add_user(login))

    @acts
    def create_organisation(self, name, owners=()):
        self.server.teams[name] = {}
        self.create_team(name, "owners", owners, "admin")

    @acts
    def create_team(self, organisation, name, members, permission="write"):
        self.server.teams[organisation][name] = (permission, {member.login for member in members})

    @acts
    def create_repository(self, repository, files=None, *, private=False):
        created = self.server.add_repository(repository, private)
        self._commit(created, "main", None, {"README.md": f"# {repository}\n", **(files or {})}, "Begin")

    @acts
    def add_collaborator(self, repository, person, permission="write"):
        self.server.repositories[repository].collaborators[person.login] = permission
