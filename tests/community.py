"""An organisation on the real Gitea, and the words that stories about it are told in."""

import itertools
import os
import secrets
import time
from contextlib import contextmanager

import yaml

from app.demo.service import Service

PATIENCE_SECONDS = float(os.environ.get("STORY_PATIENCE", "60"))
SECRET = "a-webhook-secret"
EVENTS = ["push", "status", "pull_request", "pull_request_review", "pull_request_comment", "issue_comment"]
NO_CI = {"ci": {"required": False}}


def eventually(probe, what="it", seconds=PATIENCE_SECONDS):
    """Returns the probe's first true answer."""
    deadline = time.monotonic() + seconds
    for pause in itertools.chain([0.05] * 10, itertools.repeat(0.2)):
        if answer := probe():
            return answer
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(pause)
    return None


class People:
    """Ann writes the pull requests. Bob and Cai push through a team, Dee only reads, Eve is a stranger."""

    def __init__(self, admin):
        self.admin = admin
        for login in ("menshen", "ann", "bob", "cai", "dee", "eve"):
            setattr(self, login, admin.create_user(login))


class Community:
    def __init__(self, gitea, people, folder):
        self.gitea, self.people, self.folder = gitea, people, folder
        self.name = f"org{secrets.token_hex(3)}"
        self.service = None
        self._numbers = itertools.count(1)
        people.admin.create_organisation(self.name, owners=[people.menshen])
        people.admin.create_team(self.name, "developers", [people.ann, people.bob, people.cai])
        people.admin.create_team(self.name, "readers", [people.dee], "read")

    def new_service(self, *, forge=None, workers=0, **settings):
        """The sweep is all but off, so that a story passes only if its webhooks do the work."""
        main = {
            "kind": "gitea",
            "url": self.gitea.url,
            "token": self.people.menshen.token,
            "webhook_secret": SECRET,
            "repositories": [f"{self.name}/*"],
        }
        defaults = {"sweep_interval": "1h", "policy": {"language": "en", "ci": {"settle": "0s"}}}
        everything = defaults | {"forges": {"main": main | (forge or {})}} | settings
        self.service = Service(self.folder / f"service{next(self._numbers)}", everything, workers=workers)
        return self.service

    @contextmanager
    def served(self, *, webhooks=True, **settings):
        with self.new_service(**settings) as service:
            if webhooks:
                config = {"url": f"{service.url}/webhooks/main", "content_type": "json", "secret": SECRET}
                hook = {"type": "gitea", "active": True, "events": EVENTS, "config": config}
                self.people.admin.api("POST", f"/orgs/{self.name}/hooks", **hook)
            yield self

    def repository(self, files=None, *, policy=None, name=None, private=False):
        full_name = f"{self.name}/{name or f'repo{next(self._numbers)}'}"
        files = (files or {}) | ({".menshen.yaml": yaml.safe_dump(policy)} if policy else {})
        self.people.admin.create_repository(full_name, files, private=private)
        return full_name

    def open(self, repository, files=None, *, title="Add a greeting", body="", author=None, target="main"):
        author, branch = author or self.people.ann, f"change{next(self._numbers)}"
        author.commit(repository, branch, files or {f"{branch}.txt": "Hello\n"}, start=target)
        return Story(self, author, branch, author.open_pull(repository, branch, title, body, target=target))


class Story:
    """One pull request."""

    def __init__(self, community, author, branch, pull):
        self.community, self.author, self.branch, self.pull = community, author, branch, pull
        self._reader = community.people.admin

    @property
    def head(self):
        return self._reader.state(self.pull).head

    @property
    def merged(self):
        return self._reader.is_merged(self.pull)

    @property
    def labels(self):
        return self._reader.labels(self.pull)

    @property
    def comments(self):
        """The bot's."""
        return [comment for comment in self._reader.comments(self.pull) if comment.author == "menshen"]

    def comment(self, key):
        """The text of the bot's "status", "summary" or "review" comment, or of a reply by its key."""
        return next((c.body for c in self.comments if c.body.endswith(f"<!-- menshen:{key} -->")), "")

    def say(self, person, text):
        return person.comment(self.pull, text)

    def ask(self, person, text):
        """Says it, and returns the bot's reply."""
        return self.expect_comment(f"reply-{self.say(person, text)}", "")

    def push(self, files):
        head = self.author.commit(self.pull.repository, self.branch, files)
        self.expect_status(head[:8])
        return head

    def report(self, state, context="ci/tests"):
        self.community.people.cai.set_status(self.pull.repository, self.head, state, context)

    def expect(self, probe, what):
        return eventually(probe, lambda: f"{what}\n{self._scene()}")

    def expect_comment(self, key, *texts):
        def found():
            body = self.comment(key)
            return all(text in body for text in texts) and body

        return self.expect(found, f"{texts} in the {key} comment")

    def expect_status(self, *texts):
        return self.expect_comment("status", *texts)

    def expect_labels(self, *names):
        """Exactly these."""
        self.expect(lambda: self.labels == set(names), f"the labels {names}")

    def expect_merged(self):
        self.expect(lambda: self.merged, "the merge")

    def expect_blocked(self, *texts):
        """/check-pr looks afresh, so its answer comes after whatever was said before it."""
        reply = self.ask(self.author, "/check-pr")
        assert "cannot merge yet" in reply, reply
        assert all(text in reply for text in texts), reply
        assert not self.merged

    def _scene(self):
        log = self.community.service.log.read_text().splitlines()
        trouble = [line[:300] + line[300:][-600:] for line in log if '"level": "info"' not in line][-2:]
        return "\n\n".join([f"labels: {self.labels}", *(comment.body for comment in self.comments), *trouble])
