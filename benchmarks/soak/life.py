"""One pull request: what people do to it, and what they then expect to see on the forge."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from app.demo.gitea_actors import Person, Pull
from benchmarks.soak.farm import Farm
from benchmarks.soak.project import RELEASE, Project
from benchmarks.soak.proxies import Front
from benchmarks.soak.tally import Tally

BOT = "menshen"
ASKS_AGAIN = "cannot tell which commit"
_KEY = re.compile(r"<!-- menshen:(\S+) -->\Z")


class GaveUp(Exception):
    pass


@dataclass(frozen=True)
class World:
    """Ann writes the pull requests, Bob and Cai can push, and Dee can only read."""

    ann: Person
    bob: Person
    cai: Person
    dee: Person
    farm: Farm
    front: Front
    tally: Tally
    out_of_time: threading.Event = field(default_factory=threading.Event)


class Life:
    def __init__(self, world: World, project: Project, path: str, pull: Pull, head: str) -> None:
        self.world, self.project, self.path, self.pull, self.head = world, project, path, pull, head
        self.target = "main"
        self.state, self.labels = "open", set[str]()
        # From this moment on, nobody stands in the way of merging `head`.
        self.cleared_at: float | None = None
        # How many runs each of its heads is due.
        self.runs: dict[str, int] = {}
        self.whispers: list[int] = []
        self.backport: Life | None = None
        self._vote: int | None = None

    def say(self, person: Person, text: str) -> int:
        return person.comment(self.pull, text)

    def whisper(self) -> None:
        """A command that is deleted at once, unannounced. No sweep can find it, so only its webhook tells."""
        self.whispers.append(comment := self.say(self.world.dee, "/help"))
        self.world.dee.delete_comment(self.pull, comment)

    def approve(self) -> None:
        self._vote = self.say(self.world.bob, "/approve")

    def withdraw(self) -> None:
        self._vote = None
        self.say(self.world.bob, "/approve cancel")

    def push(self) -> None:
        self._vote, self.head = None, self.project.push_fix(self.path)

    def build(self) -> None:
        self.runs[self.head] = 1
        if not self.project.automatic_ci:
            self.say(self.world.ann, "/compile")

    def retry(self) -> None:
        self.runs[self.head] += 1
        self.say(self.world.ann, "/retry")

    def await_build(self) -> None:
        farm = self.world.farm
        while len(farm.reported.intersection(farm.starts(self.head))) < self.runs[self.head]:
            if self.world.out_of_time.wait(0.2):
                raise GaveUp("CI never ran")

    def clear(self) -> None:
        """Comes just before the act that removes the last objection."""
        self.cleared_at = time.monotonic()
        self.expect("merged", "lgtm", "approved", "ci-pipeline-passed")

    def expect(self, state: str, *labels: str) -> None:
        self.state, self.labels = state, set(labels)

    def await_backport(self) -> "Life":
        row = re.compile(rf"^\| `{RELEASE}` \| \[[^\]]*\]\((\S+/(\d+))\)", re.MULTILINE)
        self.watch(
            lambda comments: [] if row.search(dict(comments).get("backports", "")) else ["no backport"]
        )
        url, number = row.findall(dict(self.comments())["backports"])[0]
        pull = Pull(self.project.name, int(number), url)
        self.backport = Life(self.world, self.project, self.path, pull, self.world.ann.state(pull).head)
        self.backport.target = RELEASE
        return self.backport

    def comments(self) -> list[tuple[str, str]]:
        """The bot's, each with what it is for. One that does not say is known by its text."""
        bodies = (item.body for item in self.world.ann.comments(self.pull) if item.author == BOT)
        return [(found[1] if (found := _KEY.search(body)) else body, body) for body in bodies]

    def watch(self, amiss: Callable[[list[tuple[str, str]]], list[str]]) -> None:
        """Until nothing is amiss. Meanwhile Bob repeats his vote whenever he is asked to."""
        news = self.world.front.news[self.pull.repository, self.pull.number]
        while True:
            news.clear()
            comments = self.comments()
            if not (faults := amiss(comments)):
                return
            if ASKS_AGAIN in dict(comments).get(f"reply-{self._vote}", ""):
                self.world.tally.add("votes asked for again")
                self.approve()
            news.wait(15)
            if self.world.out_of_time.wait(2):
                raise GaveUp("; ".join(faults))

    def amiss(self, comments: list[tuple[str, str]]) -> list[str]:
        """How the forge differs from the right state."""
        texts = dict(comments)
        owed = {"status", "summary", "review", *(["thanks"] if self.state == "merged" else [])}
        if self.state != "closed" and (missing := owed - texts.keys()):
            return [f"no {key} comment" for key in sorted(missing)]
        issue = self.world.ann.api("GET", self.pull.issue_path)
        state = "merged" if issue["pull_request"]["merged"] else issue["state"]
        if state != self.state:
            return [f"it is {state}, not {self.state}"]
        if state == "closed":
            return []
        labels = {label["name"] for label in issue["labels"]}
        faults = [f"its labels are {sorted(labels)}"] if labels != self.labels else []
        stale = (key for key in ("status", "review") if self.head[:7] not in texts[key])
        return faults + [f"the {key} comment is for another commit" for key in stale]
