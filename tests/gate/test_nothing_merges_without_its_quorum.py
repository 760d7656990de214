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
    copies = (0, 1, 1, 1, 2)  # of each delivery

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
        self.vote_as(self.dice.choice(VOTERS), self.dice.random() < 0.6)

    def vote_as(self, voter, approves):
        comment = self._comment(voter, "/approve" if approves else "/lgtm")
        self.votes.append(Vote(comment.id, voter, approves, dict(self.change), self.epoch))

    def quorum(self):
        self.vote_as("max", approves=True)
        self.vote_as("rae", approves=False)

    def cancel(self, voter=None):
        voter = voter or self.dice.choice(VOTERS)
        self._comment(voter, "/lgtm cancel")
        self.votes = [vote for vote in self.votes if vote.voter != voter]

    def delete_a_vote(self):
        if self.votes:
            vote = self.votes.pop(self.dice.randrange(len(self.votes)))
            self._announce(EventKind.COMMENT_DELETED, self.listed.pop(vote.comment))

    def edit_a_vote_in(self, voter=None):
        comment = self._comment(voter or self.dice.choice(["amy", "ben", "max"]), "Looking at it")
        self.listed[comment.id] = replace(comment, body="/approve", edited=True)
        self._announce(EventKind.COMMENT, self.listed[comment.id])

    def push(self):
        """Few contents, so that a push often returns to an earlier change, or to an earlier commit."""
        self.change = self.change | {self.dice.choice("ab"): self.dice.choice("01")}
        self._move()

    def flip(self, forced=True):
        """Twice is back at the same commit. Only a force-push shows in the history."""
        self.change = {"a": "1" if self.change["a"] == "0" else "0"}
        self._move()
        if not forced:
            self.entries.pop()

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

    def lose_deliveries(self):
        self.in_flight.clear()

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
        self.in_flight += [named if self.vouches or not comment else event] * self.dice.choice(self.copies)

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


def let_menshen_work(runtime, world, *, sweep, late=0):
    world.dice.shuffle(world.in_flight)
    events, world.in_flight = world.in_flight[late:], world.in_flight[:late]
    if sweep:
        events.append(Event(f"sweep{next(world.ids)}", EventKind.SWEEP, "acme/shop", number=1))
    with runtime.database.write() as connection:
        ingest(connection, [Arrival("main", event, datetime.now(UTC)) for event in events])
    reconcile.run(runtime, REF.key)


def let_menshen_merge(runtime, world):
    for branch in ("main", "release"):
        merge.run(runtime, pulls.branch_key(REF.repository, branch))


def set_up(checkout, tmp_path, seed, vouches):
    forge = {"kind": "gitea", "url": "http://forge.invalid", "token": "t", "repositories": ["acme/*"]}
    forge |= {"community_repository": None, "infrastructure_repository": None}
    runtime = Runtime(Settings(data_dir=tmp_path / "data", forges={"main": forge}))
    prepare(runtime)
    world = World(checkout, runtime.settings.forges["main"], random.Random(seed), vouches)
    runtime.forges = {"main": world}
    return runtime, world


def assert_that_a_fresh_quorum_merges(runtime, world):
    """Refusing everything would be safe too."""
    world.lose_deliveries()
    let_menshen_work(runtime, world, sweep=True)
    world.quorum()
    world.pass_ci()
    let_menshen_work(runtime, world, sweep=True)
    let_menshen_merge(runtime, world)
    assert world.state.state is PullState.MERGED


@pytest.mark.parametrize("vouches", [True, False], ids=["payloads name the head", "payloads do not"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "8"))))
def test_nothing_merges_without_its_quorum_on_that_content(seed, vouches, checkout, tmp_path):
    runtime, world = set_up(checkout, tmp_path, seed, vouches)
    dice = world.dice
    meddling = [world.push] * 3 + [world.cancel, world.delete_a_vote, world.edit_a_vote_in, world.rebase]
    meddling += [world.retarget, world.label_by_hand]

    for _ in range(14):
        for act in dice.choices([world.vote] * 14 + [world.pass_ci] * 6 + meddling, k=dice.randint(1, 4)):
            act()
        let_menshen_work(runtime, world, sweep=dice.random() < 0.3, late=dice.choice([0, 0, 1, 2]))
        # The most dangerous moment: the merge is queued, and the pull request changes behind our back.
        if world.unmet() is None or dice.random() < 0.2:
            dice.choice(meddling)()
        let_menshen_merge(runtime, world)
        if world.state.state is PullState.MERGED:
            return

    time.sleep(1)
    assert_that_a_fresh_quorum_merges(runtime, world)


@pytest.mark.parametrize(
    "history",
    [
        pytest.param("quorum look push pass_ci look", id="a push after the votes"),
        pytest.param("quorum push pass_ci lose sweep", id="votes and a push between two sweeps"),
        pytest.param("force_push quorum force_push pass_ci lose sweep", id="votes while the head was away"),
        pytest.param("lgtm edit pass_ci lose sweep", id="an approval edited in"),
        pytest.param("quorum look retarget retarget pass_ci lose sweep", id="a retarget that is undone"),
        pytest.param("pass_ci look retarget look quorum look", id="a pass from before a retarget"),
        pytest.param("quorum pass_ci look cancel lose", id="a lost cancel while the merge is queued"),
        pytest.param(
            "quorum pass_ci look delete_a_vote lose", id="a lost deletion while the merge is queued"
        ),
    ],
)
def test_histories_that_one_safeguard_alone_stops(history, checkout, tmp_path, time_machine):
    """Chance seldom comes this close to a wrong merge."""
    time_machine.move_to(datetime.now(UTC))
    runtime, world = set_up(checkout, tmp_path, seed=0, vouches=True)
    world.copies = (1,)
    steps = {
        "look": lambda: let_menshen_work(runtime, world, sweep=False),
        "sweep": lambda: let_menshen_work(runtime, world, sweep=True),
        "lose": world.lose_deliveries,
        "push": lambda: world.flip(forced=False),
        "force_push": world.flip,
        "lgtm": lambda: world.vote_as("rae", approves=False),
        "edit": lambda: world.edit_a_vote_in("max"),
        "cancel": lambda: world.cancel("max"),
    }
    for step in ("sweep", *history.split()):
        (steps.get(step) or getattr(world, step))()
        time_machine.shift(2)
    let_menshen_merge(runtime, world)
    assert world.state.state is PullState.OPEN
    assert_that_a_fresh_quorum_merges(runtime, world)
