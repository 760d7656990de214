"""The unreliable network: between Menshen and what it calls, and between the forge and Menshen."""

import json
import random
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from benchmarks.soak.tally import Tally

_HOP_BY_HOP = {"connection", "content-length", "transfer-encoding", "keep-alive"}


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""


def forward(call: Call, port: int) -> Answer:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            connection.request(call.method, call.path, call.body, call.headers)
            reply = connection.getresponse()
            return Answer(reply.status, dict(reply.headers), reply.read())
    except (OSError, HTTPException):
        return Answer(502)


class Proxy(ThreadingHTTPServer):
    """Listens on loopback inside a `with` block."""

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def answer(self, call: Call) -> Answer | None:
        """None hangs up."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Proxy

    def _relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(Call(self.command, self.path, _end_to_end(self.headers.items()), body))
        if answer:
            with suppress(OSError):  # the caller may have been killed
                self.send_response_only(answer.status)
                for name, value in _end_to_end(answer.headers.items()).items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(answer.body)))
                self.end_headers()
                self.wfile.write(answer.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _relay


def _end_to_end(headers: Any) -> dict[str, str]:
    return {name: value for name, value in headers if name.lower() not in _HOP_BY_HOP}


class Spoiler(Proxy):
    """Passes every call on, and only then spoils some of the answers."""

    WRITES, READS = 0.05, 0.005

    def __init__(self, name: str, port: int, seed: int, silence: float, tally: Tally) -> None:
        super().__init__()
        self._name, self._port, self._silence, self._tally = name, port, silence, tally
        self._random = random.Random(f"{seed} {name}")
        self.calm = threading.Event()
        # When each merge that succeeded was asked for, by the pull request's path in the API.
        self.merges: dict[str, float] = {}

    def answer(self, call: Call) -> Answer | None:
        asked_at, answer = time.monotonic(), forward(call, self._port)
        if call.path.endswith("/merge") and answer.status == 200:
            self.merges.setdefault(call.path.removeprefix("/api/v1").removesuffix("/merge"), asked_at)
        reads = call.method == "GET" or call.path.endswith("git-upload-pack")
        if self.calm.is_set() or self._random.random() > (self.READS if reads else self.WRITES):
            return answer
        (fault,) = self._random.choices(("429", "500", "time-out"), (2, 2, 1))
        self._tally.add(f"{self._name}: {fault} after a {'read' if reads else 'write'}")
        if fault == "time-out":
            time.sleep(self._silence)
            return None
        return Answer(int(fault), {"Retry-After": "1"})


class Front(Proxy):
    """Menshen's public address. It balances over the web processes, and mishandles some webhooks."""

    MISHANDLED, LONGEST_DELAY = 0.1, 8

    def __init__(self, seed: int, tally: Tally) -> None:
        super().__init__()
        self._random, self._tally = random.Random(f"{seed} front"), tally
        self.ports: Sequence[int] = ()
        self.calm = threading.Event()
        # The ids of the comments whose webhook Menshen answered with 202.
        self.acknowledged: set[int] = set()
        # Set whenever the forge says anything of a pull request, so that people need not poll it.
        self.news: dict[tuple[str, int], threading.Event] = defaultdict(threading.Event)

    def answer(self, call: Call) -> Answer:
        if not call.path.startswith("/webhooks/"):
            return self._balance(call)
        payload = json.loads(call.body)
        if pull := payload.get("pull_request"):
            self.news[payload["repository"]["full_name"], pull["number"]].set()
        if payload.get("action") == "deleted":  # see Life.whisper
            return Answer(202)
        self._tally.add("webhooks")
        delays = [0.0]
        if not self.calm.is_set() and self._random.random() < self.MISHANDLED:
            late = self._random.uniform(1, self.LONGEST_DELAY)
            fate, delays = self._random.choice(
                [("dropped", []), ("repeated", [0.0, 0.0, late]), ("reordered", [late])]
            )
            self._tally.add(f"webhooks {fate}")
        for delay in delays:
            threading.Timer(delay, self._deliver, (call, payload)).start()
        return Answer(202)

    def _deliver(self, call: Call, payload: Any) -> None:
        """Once, since Gitea never tries again."""
        if self._balance(call).status != 202:
            self._tally.add("webhooks that met an outage")
        elif payload.get("action") == "created":
            self.acknowledged.add(payload["comment"]["id"])

    def _balance(self, call: Call) -> Answer:
        answers = (forward(call, port) for port in self._random.sample(self.ports, len(self.ports)))
        return next((answer for answer in answers if answer.status != 502), Answer(502))
