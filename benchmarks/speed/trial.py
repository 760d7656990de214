"""One bot on a repository of its own, and the things that are timed on it."""

import asyncio
import hmac
import itertools
import json
import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from app.demo.gitea_actors import Admin, Person, Pull
from app.demo.model_server import ModelServer
from benchmarks.django_workload import TITLE, Workload
from benchmarks.speed.bots import SECRET, Bot
from benchmarks.speed.wire import Call, Delivery, Relay, Tap

EVENTS = ["pull_request", "pull_request_comment", "issue_comment"]
PATIENCE_SECONDS = 300
CONNECTIONS = 16


@dataclass
class Reviewed:
    first: float
    complete: float
    # The time in which some call to Gitea was under way, until the first review.
    in_forge: float
    calls: int
    files_read: int


@dataclass
class Trial:
    name: str
    admin: Admin
    author: Person
    voter: Person
    workload: Workload
    model: ModelServer
    tap: Tap
    bot: Bot = field(init=False)

    def __post_init__(self) -> None:
        self.account, self.repository = self.admin.create_user(f"{self.name}-bot"), f"{self.name}/django"
        self.admin.create_organisation(self.name, owners=[self.account, self.author, self.voter])
        self.admin.api("POST", f"/orgs/{self.name}/repos", name="django", default_branch="main")
        self.workload.repository.run("push", "--quiet", self.author.git_url(self.repository), "main")
        self.relay, self._branches = Relay(self.account.login), itertools.count()
        config = {"url": self.relay.url, "content_type": "json", "secret": SECRET}
        self.admin.api(
            "POST", f"/repos/{self.repository}/hooks", type="gitea", active=True, events=EVENTS, config=config
        )

    def connect(self, bot: Bot) -> None:
        self.bot, self.relay.port, self.relay.path = bot, bot.port, bot.path

    def open(self, changes: list[dict[str, bytes]]) -> list[tuple[Pull, Delivery]]:
        """Every file gets a line of its own, so that no earlier result can be reused."""
        heads = {}
        for files in changes:
            branch = f"change-{next(self._branches)}"
            salted = {path: text + f"# {self.name} {branch}\n".encode() for path, text in files.items()}
            heads[branch] = self.workload.commit(self.workload.base, salted)
        refs = (f"{head}:refs/heads/{branch}" for branch, head in heads.items())
        self.workload.repository.run("push", "--quiet", self.author.git_url(self.repository), *refs)
        pulls = [self.author.open_pull(self.repository, branch, TITLE) for branch in heads]
        opened = [(pull, self.relay.take("opened", pull.number)) for pull in pulls]
        self.rest()
        return opened

    def rest(self) -> None:
        """Until the bot has been silent for a second, in which Gitea finishes its own work too."""
        seen = -1
        while seen != (seen := len(self.tap.calls) + len(self.model.requests)):
            time.sleep(1)

    def review(self, files: dict[str, bytes]) -> Reviewed:
        ((_, delivery),) = self.open([files])
        self.model.take()
        began = self._begin()
        self.relay.send(delivery)
        (complete,) = self._wait(lambda call: self.bot.is_review(call, complete=True))
        first = next(call for call in self.tap.calls if self.bot.is_review(call, complete=False))
        self.rest()
        prompts = "\n".join(
            r.user for r in self.model.take() if r.purpose == "find" or "PRReview" in r.system
        )
        read = sum(
            bool(re.search(rf"^## (File: ')?{re.escape(path)}\b", prompts, re.MULTILINE)) for path in files
        )
        calls = [call for call in self.tap.calls if call.path.startswith("/api/")]
        in_forge = _covered(
            [call for call in self.tap.calls if call.answered and call.answered <= first.answered]
        )
        return Reviewed(first.answered - began, complete.answered - began, in_forge, len(calls), read)

    def burst(self, count: int, meanwhile=None) -> tuple[float, list[float]]:
        """The time to the last review, and the acknowledgements of what was sent during it."""
        opened = self.open([self.workload.files(3, skip=300 + 3 * number) for number in range(count)])
        echo = self.echo(opened[0][1])
        with ThreadPoolExecutor(count + 2) as pool:
            began = self._begin()
            sent = [pool.submit(self.relay.send, delivery) for _, delivery in opened]
            reviews = pool.submit(self._wait, lambda call: self.bot.is_review(call, complete=True), count)
            other = pool.submit(meanwhile, reviews.done) if meanwhile else None
            while not reviews.done():
                sent.append(pool.submit(self.relay.send, next(echo)))
                time.sleep(0.05)
            other and other.result()
        self.rest()
        return max(call.answered for call in reviews.result()) - began, [item.result() for item in sent]

    def acknowledgements_a_second(self, seconds: float) -> float:
        ((_, delivery),) = self.open([self.workload.files(1)])
        echo = self.echo(delivery)

        async def client(until: float) -> int:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.bot.port)
            for count in itertools.count():
                if time.monotonic() > until:
                    writer.close()
                    return count
                item = next(echo)
                head = "".join(f"{name}: {value}\r\n" for name, value in item.headers.items())
                writer.write(f"POST {self.bot.path} HTTP/1.1\r\n{head}\r\n".encode() + item.body)
                answer = await reader.readuntil(b"\r\n\r\n")
                assert answer[9:10] == b"2", answer
                await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer, re.IGNORECASE)[1]))
            return 0

        async def crowd() -> int:
            return sum(
                await asyncio.gather(*(client(time.monotonic() + seconds) for _ in range(CONNECTIONS)))
            )

        return asyncio.run(crowd()) / seconds

    def echo(self, opened: Delivery):
        """Signed label events from the bot's own account. PR-Agent ignores each, and Menshen commits it."""
        payload = opened.payload | {"action": "label_updated"}
        payload["sender"]["login"] = self.account.login
        body = json.dumps(payload, indent=2).encode()
        headers = {
            "Host": "127.0.0.1",
            "Content-Type": "application/json",
            "Content-Length": str(len(body)),
            "X-Gitea-Event": "pull_request",
            "X-Gitea-Signature": hmac.new(SECRET.encode(), body, "sha256").hexdigest(),
        }
        while True:
            yield Delivery(headers | {"X-Gitea-Delivery": uuid.uuid4().hex}, body)

    def ready_for_votes(self, count: int) -> list[Pull]:
        opened = self.open([{f"note-{uuid.uuid4().hex}.txt": b"A note\n"} for _ in range(count)])
        for pull, delivery in opened:
            self.voter.set_status(self.repository, self.author.state(pull).head, "success")
            self.relay.send(delivery)
        self.rest()
        return [pull for pull, _ in opened]

    def command(self, pull: Pull, text: str) -> Delivery:
        self.voter.comment(pull, text)
        return self.relay.take("created", pull.number)

    def time_until(self, delivery: Delivery, path: str) -> tuple[float, float]:
        """To the start of the call that succeeds, and to its answer."""
        began = time.monotonic()
        self.relay.send(delivery)

        def is_it(call: Call) -> bool:
            return (
                call.started > began
                and call.method == "POST"
                and call.path.endswith(path)
                and call.status == 200
            )

        (call,) = self._wait(is_it)
        return call.started - began, call.answered - began

    def _begin(self) -> float:
        self.tap.calls.clear()
        return time.monotonic()

    def _wait(self, wanted, count: int = 1) -> list[Call]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while len(found := [call for call in self.tap.calls[:] if wanted(call)]) < count:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.name} made {len(found)} of the {count} calls")
            time.sleep(0.05)
        return found[:count]


def _covered(calls: list[Call]) -> float:
    total = reached = 0.0
    for call in sorted(calls, key=lambda call: call.started):
        total += max(0, call.answered - max(call.started, reached))
        reached = max(reached, call.answered)
    return total
