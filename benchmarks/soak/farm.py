"""The CI system, and its own record of what it was asked and what it said."""

import time

import httpx

from app.demo.ci_server import CiServer, Request

BUILD_SECONDS = 0.5


class Farm(CiServer):
    def __init__(self) -> None:
        super().__init__("the farm's secret", self._passes)
        # A broken commit always fails, and a flaky one passes only on /retry.
        self.broken: set[str] = set()
        self.flaky: set[str] = set()
        self.passed_at: dict[str, float] = {}
        # The runs whose result Menshen has acknowledged.
        self.reported: set[str] = set()

    def starts(self, head: str) -> list[str]:
        """The run id of each request to build this commit."""
        return [item["run_id"] for item in self.requests if item["head"] == head and item["action"] != "stop"]

    def report(self, request: Request, job: str, state: str) -> httpx.Response:
        reply = super().report(request, job, state)
        if reply.is_success and state != "running":
            self.reported.add(request["run_id"])
        return reply

    def _passes(self, request: Request, _job: str) -> bool:
        time.sleep(BUILD_SECONDS)
        head = request["head"]
        if head in self.broken or (head in self.flaky and request["action"] != "retry"):
            return False
        self.passed_at.setdefault(head, time.monotonic())
        return True
