"""The service's own jobs on a stand-in, one at a time, on a clock that jumps to whatever is due next.

Hours pass in seconds, and each call can be put down to its cause. Celery and the web server are left out.
"""

import json
import random
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest import mock

import time_machine
from sqlalchemy import event

from app.config.settings import Settings
from app.forges.kinds import webhooks_of
from app.service.ingest import ingest
from app.service.runtime import Runtime
from app.service.start import prepare
from app.store import jobs
from app.store.deliveries import Arrival
from tests.community import SECRET
from workers import review
from workers.execute import execute

JOB_SECONDS = 0.05


class Clockwork(ExitStack):
    def __init__(self, folder, server, token, *, forge=None, **settings):
        super().__init__()
        main = {"kind": server.kind, "url": server.url, "token": token, "webhook_secret": SECRET}
        self._forge = {**main, "repositories": ["org*/*"], **(forge or {})}
        self._settings = {
            "public_url": server.url,  # never called: deliveries are handed over below
            "data_dir": folder,
            "policy": {"language": "en", "ci": {"settle": "0s"}},
            "runners": {"farm": {"url": f"{server.url}/farm", "secret": SECRET}},
            **settings,
        }
        self.server, self.loses_webhooks = server, False
        self.seconds_waited = []  # by jobs that had begun, for the budget

    def __enter__(self):
        self._clock = self.enter_context(time_machine.travel(datetime.now(UTC), tick=False))
        self.enter_context(mock.patch("app.forges.budget.time", SimpleNamespace(sleep=self._wait)))
        self.enter_context(mock.patch("app.forges.budget.random", random.Random(0)))
        self.enter_context(mock.patch.object(self.server, "deliver", self._receive))
        self.restart()
        return self

    def restart(self, **forge):
        """With these changes to the forge's settings."""
        self._forge |= forge
        self.runtime = runtime = Runtime(Settings(forges={"main": self._forge}, **self._settings))
        engine = runtime.database.engine
        event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF"))
        self.callback(engine.dispose)
        self.callback(lambda: review.reviewer(runtime).close())
        prepare(runtime)

    def run_for(self, seconds):
        """Returns the calls that were made meanwhile."""
        end, before = time.time() + seconds, len(self.server.calls)
        while time.time() < end:
            now = datetime.now(UTC)
            with self.runtime.database.write() as connection:
                due = jobs.take_due(connection, now)
                later = None if due else jobs.next_due(connection, now)
            for kind, key in sorted(due, key=lambda job: job[0].queue != "gate"):
                self.run_job(kind, key)
            if not due:
                self._clock.move_to(min(later.timestamp() + 0.001, end + 0.001) if later else end + 0.001)
        return self.server.calls[before:]

    def run_job(self, kind, key):
        before = len(self.server.calls)
        execute(self.runtime, kind, key)
        if len(self.server.calls) > before:
            self._clock.shift(JOB_SECONDS)

    def _wait(self, seconds):
        self.seconds_waited.append(seconds)
        self._clock.shift(timedelta(seconds=seconds + 0.001))

    def _receive(self, url, headers, body):
        headers, webhooks = (
            {name.lower(): value for name, value in headers.items()},
            webhooks_of(self.runtime.settings.forges["main"]),
        )
        assert webhooks.verify(headers, body, SECRET)
        if not self.loses_webhooks and (parsed := webhooks.parse(headers, json.loads(body))):
            with self.runtime.database.write() as connection:
                ingest(connection, [Arrival("main", parsed, datetime.now(UTC), body)])
