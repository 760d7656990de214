"""Random histories, played through the real store, git and workers, against a second statement of the rules.

The forge here is a model in memory, so that deliveries can be lost, repeated and reordered at will.
"""

import itertools
import os
import random
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pytest

from app.config.settings import Settings
from app.domain.ci import Job, JobState
from app.domain.event import Event, EventKind
from app.domain.pull import (
    Access,
    Comment,
    HistoryEntry,
    HistoryKind,
    PullRef,
    PullRequest,
    PullState,
    RepositoryInfo,
    RepositoryRef,
)
from app.domain.remote import Remote
from app.forges.errors import MergeRefused
from app.forges.gitea.forge import Gitea
from app.service.ingest import ingest
from app.service.runtime import Runtime
from app.service.start import prepare
from app.store import pulls
from app.store.deliveries import Arrival
from workers import merge, reconcile

REF = PullRef(RepositoryRef("main", "acme/shop"), 1)
COMMITTERS = {"a": {"ann", "amy", "max"}, "b": {"ben", "max"}}
REVIEWERS = {"a": {"rae"}, "b": {"rae"}}
VOTERS = ["ann", "eve", *["amy", "ben", "max", "rae"] * 3]
RULES = {
    ".menshen.yaml": "votes: {lgtm: 2}\nci: {settle: 0s}\n",
    **{f"{name}/OWNERS": f"approvers: {sorted(COMMITTERS[name])}\nreviewers: [rae]\n" for name in "ab"},
}


def clock():
    return datetime.now(UTC).replace(microsecond=0)


@dataclass
class Vote:
    comment: str
    voter: str
    approves: bool
    # The change to each module when the vote was written, and how many retargets there had been.
    saw: dict
    epoch: int


class World:
    """What really happened, and the forge that shows it to Menshen."""

    capabilities = Gitea.capabilities
    clock_offset = timedelta()

    def __init__(self, checkout, settings, dice, vouches):
        self.checkout, self.settings, self.dice, self.vouches = checkout, settings, dice, vouches
        self.ids = itertools.count(1)
        self.base = checkout.commit(RULES)
        checkout.git("branch", "release")
        checkout.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.change, self.epoch, self.passed = {"a": "0"}, 0, set()
        self.votes, self.listed, self.entries, self.statuses, self.in_flight = [], {}, [], {}, []
        self.heads = {}
        self.state = PullRequest(
            REF, "Change", "", "ann", PullState.OPEN, self._commit(), "main", clock(), clock()
        )
        self._announce(EventKind.PULL)

    # What people do

    def vote(self):
        voter, approves = self.dice.choice(VOTERS), self.dice.random() < 0.6
        comment = self._comment(voter, "/approve" if approves else "/lgtm")
        self.votes.append(Vote(comment.id, voter, approves, dict(self.change), self.epoch))

    def cancel(self):
        voter = self.dice.choice(VOTERS)
        self._comment(voter, "/lgtm cancel")
        self.votes = [vote for vote in self.votes if vote.voter != voter]

    def delete_a_vote(self):
        if self.votes:
            vote = self.votes.pop(self.dice.randrange(len(self.votes)))
            self._announce(EventKind.COMMENT_DELETED, self.listed.pop(vote.comment))

    def edit_a_vote_in(self):
        comment = self._comment(self.dice.choice(["amy", "ben", "max"]), "Looking at it")
        self.listed[comment.id] = replace(comment, body="/approve", edited=True)
        self._announce(EventKind.COMMENT, self.listed[comment.id])

    def push(self):
        """Few contents, so that a push often returns to an earlier change, or to an earlier commit."""
        self.change = self.change | {self.dice.choice("ab"): self.dice.choice("01")}
        self._move()

    def rebase(self):
        self.checkout.git("checkout", "--quiet", "main")
        self.base = self.checkout.commit({"elsewhere.txt": str(next(self.ids))})
        self.checkout.git("branch", "--force", "release", "main")
        self._move()

    def retarget(self):
        self.epoch += 1
        self.state = replace(self.state, target="release" if self.state.target == "main" else "main")
        self.entries.append(HistoryEntry(HistoryKind.RETARGETED, clock(), "ann"))
        self._announce(EventKind.PULL)

    def label_by_hand(self):
        self.state = replace(self.state, labels=frozenset({"lgtm", "approved", "ci-pipeline-passed"}))
        self._announce(EventKind.LABELS)

    def pass_ci(self):
        self.passed.add((self.state.head, self.epoch))
        self.statuses[self.state.head] = [Job("ci", JobState.PASSED, None, clock(), id=str(next(self.ids)))]
        self._announce(EventKind.CHECK)

    def _commit(self):
        key = (self.base, *sorted(self.change.items()))
        if key not in self.heads:
            self.checkout.git("checkout", "--quiet", "--detach", self.base)
            self.heads[key] = self.checkout.commit({f"{name}/x": text for name, text in self.change.items()})
        return self.heads[key]

    def _move(self):
        if (head := self._commit()) != self.state.head:
            self.state = replace(self.state, head=head)
            self.entries.append(HistoryEntry(HistoryKind.FORCE_PUSHED, clock(), "ann", head))
            self._announce(EventKind.PULL)

    def _comment(self, author, body):
        comment = Comment(str(next(self.ids)), author, body, clock())
        self.listed[comment.id] = comment
        vouched = replace(comment, head=self.state.head, target=self.state.target)
        self._announce(EventKind.COMMENT, vouched if self.vouches else comment)
        return comment

    def _announce(self, kind, comment=None):
        event = Event(str(next(self.ids)), kind, "acme/shop", "ann", number=1, comment=comment)
        named = replace(event, head=self.state.head, target=self.state.target)
        self.in_flight += [named if self.vouches or not comment else event] * self.dice.choice(
            [0, 1, 1, 1, 2]
        )

    # The rules, stated a second time

    def unmet(self):
        for name, content in self.change.items():
            valid = [v for v in self.votes if v.saw.get(name) == content and v.epoch == self.epoch]
            people = {v.voter for v in valid} & (COMMITTERS[name] | REVIEWERS[name]) - {"ann"}
            if len(people) < 2 or not any(v.approves and v.voter in people & COMMITTERS[name] for v in valid):
                return f"module {name} lacks its quorum"
        return None if (self.state.head, self.epoch) in self.passed else "CI has not passed"

    # What Menshen asks of a forge

    def merge(self, pull, *_):
        if pull.head != self.state.head:
            raise MergeRefused("the head has moved", passing=True)
        assert self.unmet() is None
        self.state = replace(self.state, state=PullState.MERGED, merged_by="menshen")

    def pull(self, _):
        return replace(self.state, target_head=self.base)

    def comments(self, _):
        return list(self.listed.values())

    def history(self, _):
        return list(self.entries)

    def checks(self, _, head):
        return self.statuses.get(head, [])

    def access(self, _, login):
        return Access.STRANGER if login == "eve" else Access.PUSH

    def add_labels(self, _, names):
        self.state = replace(self.state, labels=self.state.labels | names)

    def remove_labels(self, _, names):
        self.state = replace(self.state, labels=self.state.labels - names)

    def create_comment(self, *_):
        return str(next(self.ids))

    def remote(self, _):
        return Remote(str(self.checkout.path), "", "")

    def repository(self, name):
        return RepositoryInfo(name, False, "main")

    def own_login(self):
        return "menshen"

    def pull_url(self, *_):
        return ""

    def reviews(self, *_):
        return []

    file_url = pull_url
    required_checks = linked_issues = edit_comment = set_status = reviews


def let_menshen_work(runtime, world, *, sweep):
    world.dice.shuffle(world.in_flight)
    late = world.dice.choice([0, 0, 1, 2])
    events, world.in_flight = world.in_flight[late:], world.in_flight[:late]
    if sweep:
        events.append(Event(f"sweep{next(world.ids)}", EventKind.SWEEP, "acme/shop", number=1))
    with runtime.database.write() as connection:
        ingest(connection, [Arrival("main", event, datetime.now(UTC)) for event in events])
    reconcile.run(runtime, REF.key)


def let_menshen_merge(runtime, world):
    for branch in ("main", "release"):
        merge.run(runtime, pulls.branch_key(REF.repository, branch))


@pytest.mark.parametrize("vouches", [True, False], ids=["payloads name the head", "payloads do not"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "8"))))
def test_nothing_merges_without_its_quorum_on_that_content(seed, vouches, checkout, tmp_path):
    forge = {"kind": "gitea", "url": "http://forge.invalid", "token": "t", "repositories": ["acme/*"]}
    forge |= {"community_repository": None, "infrastructure_repository": None}
    runtime = Runtime(Settings(data_dir=tmp_path / "data", forges={"main": forge}))
    prepare(runtime)
    dice = random.Random(seed)
    world = World(checkout, runtime.settings.forges["main"], dice, vouches)
    runtime.forges = {"main": world}
    meddling = [world.push] * 3 + [world.cancel, world.delete_a_vote, world.edit_a_vote_in, world.rebase]
    meddling += [world.retarget, world.label_by_hand]

    for _ in range(14):
        for act in dice.choices([world.vote] * 14 + [world.pass_ci] * 6 + meddling, k=dice.randint(1, 4)):
            act()
        let_menshen_work(runtime, world, sweep=dice.random() < 0.3)
        # The most dangerous moment: the merge is queued, and the pull request changes behind our back.
        if world.unmet() is None or dice.random() < 0.2:
            dice.choice(meddling)()
        let_menshen_merge(runtime, world)
        if world.state.state is PullState.MERGED:
            return

    # Refusing everything would be safe too, so with a fresh quorum it must merge.
    time.sleep(1)
    world.in_flight.clear()
    let_menshen_work(runtime, world, sweep=True)
    for voter in ("max", "rae"):
        comment = world._comment(voter, "/approve")
        world.votes.append(Vote(comment.id, voter, True, dict(world.change), world.epoch))
    world.pass_ci()
    let_menshen_work(runtime, world, sweep=True)
    let_menshen_merge(runtime, world)
    assert world.state.state is PullState.MERGED
