"""One soak, from starting the servers to the audit."""

import itertools
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from math import inf
from pathlib import Path

import httpx

from app.demo import servers
from app.demo.gitea_actors import Admin
from app.demo.process import free_port
from app.demo.service import Process, Service
from app.domain.errors import MenshenError
from app.forges.api import TIMEOUT
from benchmarks.soak import stories
from benchmarks.soak.audit import WRONG_STATE, Breach, audit
from benchmarks.soak.chaos import Chaos, Installation
from benchmarks.soak.farm import Farm
from benchmarks.soak.life import BOT, GaveUp, Life, World
from benchmarks.soak.project import Project
from benchmarks.soak.proxies import Front, Spoiler
from benchmarks.soak.tally import Tally

ORGANISATION, PULLS_PER_PROJECT, WITH_A_FINDING = "soak", 10, 10
BUGGY = "def total(prices):\n    return sum(price)\n"
# Doubles come from retries, so the audit waits for those still under way.
AFTERMATH_SECONDS = Front.LONGEST_DELAY


@dataclass(frozen=True)
class Plan:
    embedded: bool
    pulls: int = 200
    seed: int = 1
    at_once: int = 16
    # Faults keep pace with the pull requests, so that a slow machine is not left doing nothing but restarts.
    pulls_per_fault: int = 5
    sweep_seconds: int = 15
    # How long a call that times out is left unanswered, before the proxy hangs up.
    silence_seconds: float = (TIMEOUT.read or 0) + 1
    # The bounds: no pull request is opened after the first, and none is waited for past the second.
    minutes: float = 60
    patience_seconds: float = 180


@dataclass(frozen=True)
class Outcome:
    breaches: list[Breach]
    counts: Counter[str]
    seconds_of_faults: float
    seconds_to_settle: float


@dataclass(frozen=True)
class _Part:
    project: Project
    path: str
    story: stories.Story


def soak(plan: Plan, folder: Path) -> Outcome:
    """The logs stay in `folder`."""
    with ExitStack() as stack:
        return _Soak(plan, folder, stack).run()


class _Soak:
    def __init__(self, plan: Plan, folder: Path, stack: ExitStack) -> None:
        self.plan, self.folder, self.stack, self.tally = plan, folder, stack, Tally()
        gitea, farm = stack.enter_context(servers.ThriftyGitea(folder)), stack.enter_context(Farm())
        self.front = stack.enter_context(Front(plan.seed, self.tally))
        self.forge, self.runner = (
            stack.enter_context(Spoiler(name, port, plan.seed, plan.silence_seconds, self.tally))
            for name, port in (("forge", gitea.port), ("runner", httpx.URL(farm.url).port or 0))
        )
        self.admin = Admin(gitea)
        self.bot, ann, bob, cai, dee = map(self.admin.create_user, (BOT, "ann", "bob", "cai", "dee"))
        self.admin.create_organisation(ORGANISATION, owners=[self.bot])
        self.admin.create_team(ORGANISATION, "developers", [ann, bob, cai])
        self.admin.create_team(ORGANISATION, "readers", [dee], "read")
        self.world = World(ann, bob, cai, dee, farm, self.front, self.tally)
        self.lives: list[Life] = []
        self.breaches: list[Breach] = []
        self._faults, self._closes_at = itertools.count(1), inf
        self._played, self._all_played = itertools.count(1), threading.Event()

    def run(self) -> Outcome:
        plan, parts = self.plan, list(self._parts())
        self._set_calm(True)
        chaos = Chaos(self._install(), plan.seed, self.tally)
        self._await_webhooks(parts[-1].project)
        self._set_calm(False)
        began = time.monotonic()
        self._closes_at = began + plan.minutes * 60
        with ThreadPoolExecutor(plan.at_once) as pool:
            try:
                living = [pool.submit(self._live, part) for part in parts]
                chaos.run(self._lull, self._all_played)
                self._set_calm(True)
                calm_at = time.monotonic()
                wait(living, plan.patience_seconds)
                seconds_to_settle = time.monotonic() - calm_at
            finally:
                self.world.out_of_time.set()
        for future in living:
            future.result()
        time.sleep(AFTERMATH_SECONDS)
        for project in dict.fromkeys(life.project for life in self.lives):
            own = [life for life in self.lives if life.project is project]
            self.breaches += audit(project, own, self.forge.merges)
        return Outcome(self.breaches, self.tally.counts, calm_at - began, seconds_to_settle)

    def _lull(self) -> None:
        due = next(self._faults) * self.plan.pulls_per_fault
        while len(self.lives) < due and not self._all_played.wait(0.2):
            if time.monotonic() > self._closes_at + self.plan.patience_seconds:
                self._all_played.set()

    def _parts(self) -> Iterator[_Part]:
        dealt = list(itertools.islice(itertools.cycle(stories.STORIES), self.plan.pulls))
        random.Random(self.plan.seed).shuffle(dealt)
        for index, first in enumerate(range(0, len(dealt), PULLS_PER_PROJECT)):
            name = f"project{index:02}"
            self.admin.api("POST", f"/orgs/{ORGANISATION}/repos", name=name, default_branch="main")
            project = Project(
                f"{ORGANISATION}/{name}", self.folder, self.world.ann, automatic_ci=index % 2 > 0
            )
            parts = [
                _Part(project, f"{story.__name__}_{n}.{'txt' if n % WITH_A_FINDING else 'py'}", story)
                for n, story in enumerate(dealt[first : first + PULLS_PER_PROJECT], first)
            ]
            project.fill({part.path: BUGGY for part in parts})
            yield from parts

    def _install(self) -> Installation:
        forge = {
            "kind": "gitea",
            "url": self.forge.url,
            "token": self.bot.token,
            "webhook_secret": "a secret",
        }
        settings = {
            "public_url": self.front.url,
            "sweep_interval": f"{self.plan.sweep_seconds}s",
            "forges": {"main": forge | {"repositories": [f"{ORGANISATION}/*"]}},
            "runners": {"farm": {"url": self.runner.url, "secret": self.world.farm.secret}},
            "policy": {"language": "en"},
        }
        postgres = redis = None
        if not self.plan.embedded:
            postgres = self.stack.enter_context(servers.postgres(self.folder))
            redis = self.stack.enter_context(servers.redis(self.folder))
            settings |= {"database_url": postgres.create_database(), "broker_url": redis.url}
        service = self.stack.enter_context(Service(self.folder, settings, workers=2 if redis else 0))
        webs = [service.web]
        if redis:
            webs.append(
                second := Process(service.log, "serve", "--config", str(service.config), port=free_port())
            )
            self.stack.callback(second.stop)
            second.start()
            second.wait_until_ready()
        self.front.ports = [web.port for web in webs if web.port]
        return Installation(webs, service.workers, service.data_dir / "mirrors", postgres, redis)

    def _await_webhooks(self, last: Project) -> None:
        """Menshen installs them all, and then the labels."""
        deadline = time.monotonic() + self.plan.patience_seconds
        while not self.admin.api("GET", f"/repos/{last.name}/labels"):
            if time.monotonic() > deadline:
                raise GaveUp("Menshen did not take up the repositories")
            time.sleep(0.5)

    def _set_calm(self, calm: bool) -> None:
        for proxy in (self.front, self.forge, self.runner):
            (proxy.calm.set if calm else proxy.calm.clear)()

    def _live(self, part: _Part) -> None:
        try:
            try:
                if time.monotonic() > self._closes_at:
                    self.tally.add("pull requests that there was no time for")
                    return
                life = self._open(part)
                life.whisper()
                part.story(life)
            finally:
                if next(self._played) == self.plan.pulls:
                    self._all_played.set()
            for each in filter(None, (life, life.backport)):
                each.watch(each.amiss)
        except (GaveUp, MenshenError, httpx.HTTPError) as error:  # Gitea can fail its users too
            self.breaches.append((WRONG_STATE, f"{part.project.name} {part.path}: gave up: {error}"))

    def _open(self, part: _Part) -> Life:
        head, farm = part.project.head(part.path), self.world.farm
        if part.story in stories.BROKEN_AT_FIRST:
            farm.broken.add(head)
        elif part.story is stories.flaky:
            farm.flaky.add(head)
        pull = self.world.ann.open_pull(part.project.name, part.path, f"Add {part.path}")
        self.lives.append(life := Life(self.world, part.project, part.path, pull, head))
        self.tally.add("pull requests")
        return life
