"""Does a large community fit within GitCode's 50 calls a minute and 4,000 an hour?

    python -m benchmarks.rate_limits [--hours 12]

The service's own jobs, budget and sweep run against the GitCode stand-in, on a clock that jumps. So every
call is one that the service makes. A wait is for the budget or the API's lag, never for CPU or the network.
"""

import argparse
import heapq
import logging
import random
import sys
import tempfile
import time
from bisect import bisect_left
from collections import defaultdict
from itertools import count, pairwise
from pathlib import Path

import structlog

from app.domain.jobs import JobKind, Urgency
from app.domain.pull import PullRef
from app.store import pulls
from tests.community import Community, People, Story
from tests.contract.clockwork import Clockwork
from tests.contract.without_git import UniformGitCode
from tests.standins import Admin

MINUTE, HOUR = 60, 3600
API_LAG_SECONDS, LOST_WEBHOOKS = 3, 0.01
# So many of the open ones have an unresolved thread, which makes the service poll them.
POLLED = 0.05
CI_ROBOT = "ascend-robot"
POLICY = {
    "language": "en",
    "votes": {"lgtm": 2},
    "ci": {"pipelines": {"compile": {"runner": "labels", "accounts": [CI_ROBOT]}}},
}


class Simulation(Clockwork):
    def __init__(self, folder, server, options):
        self.random, self.options = random.Random(options.seed), options
        self.people = People(Admin(server))
        self.robot = self.people.admin.create_user(CI_ROBOT)
        self.community = Community(server, self.people, folder)
        super().__init__(folder / "data", server, self.people.menshen.token, policy=POLICY)
        self.agenda, self.order = [], count()
        self.unanswered = defaultdict(list)
        self.waits = defaultdict(list)

    def populate(self):
        numbered = (f"project{number}" for number in range(self.options.repositories - 2))
        self.names = [f"{self.community.name}/{name}" for name in (*numbered, "community", "infrastructure")]
        for name in self.names:
            self.server.add_repository(name, private=False)
        # Uneven: of a hundred, the busiest has a fifth of the work.
        self.weights = [1 / rank for rank in range(1, len(self.names) + 1)]
        self.old = [self.open() for _ in range(self.options.open)]

    def open(self):
        (repository,), author = self.random.choices(self.names, self.weights), self.people.ann
        return Story(self.community, author, "first", author.open_pull(repository, "first", "Greet"))

    def new_pull_request(self):
        """Two rounds of CI by another system, a short discussion, two votes and the merge."""
        pr, people = self.open(), self.people
        for last_round in (False, True):
            yield 2
            self.command(pr, people.ann, "compile")
            yield 0.3
            if "ci-pipeline-failed" in pr.labels:
                self.robot.remove_label(pr.pull, "ci-pipeline-failed")
            self.robot.add_label(pr.pull, "ci-pipeline-running")
            yield 10
            self.robot.remove_label(pr.pull, "ci-pipeline-running")
            self.robot.add_label(pr.pull, "ci-pipeline-passed" if last_round else "ci-pipeline-failed")
            pr.say(self.robot, "The pipeline has finished.")
            yield 5
            pr.say(people.ann if last_round else people.cai, "A remark.")
            if not last_round:
                yield 5
                self.server.push(people.ann.stored(pr.pull))
        yield 5
        self.command(pr, people.cai, "/lgtm")
        yield 5
        self.command(pr, people.bob, "/lgtm\n/approve")
        self.voted.append((time.time(), pr))

    def old_pull_request(self):
        self.command(self.random.choice(self.old), self.people.cai, "/lgtm")
        yield 0

    def open_thread(self, pr):
        self.people.cai.comment_on_line(pr.pull, "greeting.txt", 1, "Why?")
        yield 0

    def command(self, pr, person, text):
        comment = pr.say(person, text)
        kind = "a command whose webhook was lost" if self.loses_webhooks else "a command"
        self.unanswered[f"main:{pr.pull.repository}#{pr.pull.number}"].append(
            (str(comment), time.time(), kind)
        )

    def plan(self, at, steps):
        heapq.heappush(self.agenda, (at, next(self.order), steps))

    def play(self, seconds):
        """Each step of a story yields the minutes, give or take half, until its next."""
        end = time.time() + seconds
        while self.agenda and self.agenda[0][0] < end:
            at, _, steps = heapq.heappop(self.agenda)
            self.run_for(at - time.time())
            self.loses_webhooks = self.random.random() < LOST_WEBHOOKS
            minutes = next(steps, None)
            self.loses_webhooks = False
            if minutes is not None:
                self.plan(time.time() + minutes * MINUTE * self.random.uniform(0.5, 1.5), steps)
        self.run_for(end - time.time())

    def run_job(self, kind, key):
        super().run_job(kind, key)
        if kind is JobKind.RECONCILE and self.unanswered.get(key):
            with self.runtime.database.read() as connection:
                remarks = pulls.load_remarks(connection, PullRef.from_key(key))
            for item in list(self.unanswered[key]):
                comment, written_at, label = item
                if comment in remarks and remarks[comment].handled:
                    self.unanswered[key].remove(item)
                    self.waits[label].append(time.time() - written_at)

    def first_contact(self):
        began = time.time()
        while not all(repository.labels for repository in self.server.repositories.values()):
            self.run_for(10 * MINUTE)
        hooked = max(call.at for call in self.server.calls if call.path.endswith("/hooks"))
        writes = sum(call.method != "GET" and call.pull is not None for call in self.server.calls)
        print(
            f"First contact: webhooks after {(hooked - began) / MINUTE:.0f} min, {writes} writes to old ones"
        )
        for pr in self.random.sample(self.old, int(len(self.old) * POLLED)):
            self.plan(
                time.time() + self.random.uniform(0, self.options.settle_hours * HOUR), self.open_thread(pr)
            )
        self.play(self.options.settle_hours * HOUR)

    def busy_hours(self):
        """After an hour to get going, measures the rest."""
        self.voted, options = [], self.options
        for story in (self.new_pull_request, self.old_pull_request):
            for _ in range(round(options.per_day / options.day_hours * (options.hours + 1))):
                self.plan(time.time() + self.random.uniform(0, (options.hours + 1) * HOUR), story())
        self.play(HOUR)
        self.waits.clear()
        self.seconds_waited.clear()
        began, shares = time.time(), []
        for _ in range(options.hours):
            self.play(HOUR)
            print(f"An hour has passed: {len(self.server.calls)} calls so far", file=sys.stderr)
            shares.append(self.runtime.budget_of("main").usage().windows[-1].used)
        calls = [call for call in self.server.calls if call.at >= began]
        self.run_for(HOUR / 2)  # for what is still owed
        return calls, shares

    def report(self, calls, shares):
        times = [call.at for call in calls]
        for name, seconds, limit in (("minute", MINUTE, 50), ("hour", HOUR, 4000)):
            most = max(bisect_left(times, at + seconds) - place for place, at in enumerate(times))
            print(f"Calls in the busiest {name}: {most} of {limit}")
        print(f"Answers of 429: {sum(call.reply.status == 429 for call in self.server.calls)}")
        for urgency in reversed(Urgency):
            print(f"Calls in each hour, {urgency.name.lower()}: {[used[urgency] for used in shares]}")
        merged = [(at, pr.author.stored(pr.pull)) for at, pr in self.voted if pr.merged]
        self.waits["the merge, after the last vote"] = [
            pull.log[-1].at.timestamp() - at for at, pull in merged
        ]
        lists = defaultdict(list)
        for call in calls:
            if call.path.endswith("/pulls"):
                lists[call.path].append(call.at)
        self.waits["the next sweep"] = [b - a for each in lists.values() for a, b in pairwise(each)]
        for name, waits in self.waits.items():
            ordered = sorted(waits)
            marks = (
                f"{mark} {ordered[int(part * (len(ordered) - 1))]:.1f} s" for mark, part in MARKS if ordered
            )
            print(f"Wait for {name} ({len(ordered)}): {', '.join(marks)}")
        print(f"Merged: {len(merged)} of {len(self.voted)}. Repositories swept: {len(lists)}")
        print(f"Commands never answered: {sum(map(len, self.unanswered.values()))}")
        print(f"Jobs that waited half-way: {len(self.seconds_waited)}")


MARKS = (("median", 0.5), ("p95", 0.95), ("p99", 0.99), ("longest", 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repositories", type=int, default=100)
    parser.add_argument("--open", type=int, default=2000, help="pull requests that are open at the start")
    parser.add_argument(
        "--per-day", type=int, default=300, help="new pull requests, and as many votes on old ones"
    )
    parser.add_argument("--day-hours", type=int, default=12, help="the hours within which a day's work comes")
    parser.add_argument(
        "--settle-hours", type=int, default=6, help="between first contact and the busy hours"
    )
    parser.add_argument("--hours", type=int, default=12, help="busy hours to measure")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    with tempfile.TemporaryDirectory() as folder, UniformGitCode(Path(folder) / "forge") as server:
        simulation = Simulation(Path(folder), server, options)
        simulation.populate()
        server.lag_seconds = API_LAG_SECONDS
        time.sleep(1)  # what is there must be older than the service, by the forge's whole seconds
        with server.mirrored(), simulation:
            simulation.first_contact()
            simulation.report(*simulation.busy_hours())


if __name__ == "__main__":
    main()
