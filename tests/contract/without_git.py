"""A GitCode of any size in which every pull request is the same change, so that git runs only a few times.

Git and the review's analysis cost none of the forge's calls, and nearly all of a simulation's time.
"""

from contextlib import contextmanager
from functools import cache
from unittest import mock

from app.git.mirror import Mirror
from app.git.repository import Repository as Git
from app.review.engine import Reviewer
from app.service.runtime import Runtime
from tests.standins import GitCodeStandIn
from tests.standins.bare import Bare
from tests.standins.world import Repository


class UniformGitCode(GitCodeStandIn):
    def __init__(self, folder):
        super().__init__(folder)
        self.bare, parent = Bare(folder / "all.git"), None
        for branch in ("main", "first", "second"):
            self.bare.commit(branch, parent, {"greeting.txt": f"Hello from {branch}\n"}, "Greet", "ann")
            parent = self.bare.branches()[branch]
        self.tips = self.bare.branches()

    def add_repository(self, name, private):
        self.repositories[name] = Repository(name, self.bare, private, self.tips)

    def push(self, pull):
        pull.head = self.tips["second"]
        self.changed(pull.author, pull, "synchronized", pull.head)

    def merge(self, actor, pull, method, title, message):
        pull.state, pull.merged_by, pull.merge_commit = "merged", actor, pull.head
        self.changed(actor, pull, "merged", pull.merge_commit)

    def _follow_branch(self, pull):
        pull.head, pull.target_head = self.tips[pull.branch], self.tips[pull.target]

    @contextmanager
    def mirrored(self):
        """Gives the service the repository itself as its mirror, and lets it work out each answer once."""
        reviews, review = {}, Reviewer.review

        def review_once(reviewer, git, change, *more, **options):
            if change.head not in reviews:
                reviews[change.head] = review(reviewer, git, change, *more, **options)
            return reviews[change.head]

        with (
            mock.patch.object(Runtime, "mirror_of", lambda _, ref: _SameMirror(self, ref.name)),
            mock.patch.object(Git, "run", cache(Git.run)),
            mock.patch.object(Reviewer, "review", review_once),
        ):
            yield


class _SameMirror(Mirror):
    def __init__(self, server, name):
        super().__init__(server.bare.path, None)
        self._server, self._name = server, name

    def remote_head(self, number):
        return self._server.repositories[self._name].pulls[number].head

    def remote_tips(self):
        return self._server.tips

    def ensure_pull(self, number, head, target, target_head):
        return self._server.tips[target]

    def _fetch(self, *refspecs):
        pass
