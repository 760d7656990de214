"""The soak's short form, and SIGTERM. Work that is set aside is in tests/contract/test_setbacks.py."""

import os
import signal
import threading

import pytest
from celery.worker import WorkController

from app.config.settings import Settings
from app.service.runtime import Runtime
from benchmarks.soak.proxies import Proxy, forward
from benchmarks.soak.run import Plan, soak
from tests.community import PATIENCE_SECONDS
from workers.start import consume


def test_pull_requests_reach_their_right_states_while_everything_breaks(tmp_path):
    plan = Plan(
        embedded=False,
        pulls=6,
        pulls_per_fault=1,
        minutes=2,
        sweep_seconds=5,
        silence_seconds=1,
        patience_seconds=300,
    )
    outcome = soak(plan, tmp_path)
    assert outcome.breaches == []
    assert outcome.counts["merges"] == 5
    assert "Unrecoverable error" not in (tmp_path / "menshen.log").read_text()


class Turnstile(Proxy):
    """Keeps the summary comment from the forge until it is opened."""

    def __init__(self, port):
        super().__init__()
        self.port, self.reached, self.opened = port, threading.Event(), threading.Event()

    def answer(self, call):
        if b"menshen:summary" in call.body:
            self.reached.set()
            self.opened.wait(PATIENCE_SECONDS)
        return forward(call, self.port)


@pytest.mark.parametrize("mode", ["embedded", "scaled_out"])
def test_sigterm_lets_a_review_under_way_finish(unserved, request, mode):
    settings = request.getfixturevalue(mode) if mode == "scaled_out" else {}
    with (
        Turnstile(unserved.gitea.port) as forge,
        unserved.served(forge={"url": forge.url}, **settings) as community,
    ):
        pr = community.open(community.repository())
        assert forge.reached.wait(PATIENCE_SECONDS)
        (process,) = community.service.workers or [community.service.web]
        os.kill(process.pid, signal.SIGTERM)
        assert process.exit_code(2) is None
        assert not pr.comment("review")
        forge.opened.set()
        assert process.exit_code(PATIENCE_SECONDS) == 0
        assert pr.comment("review")


def test_a_consumer_that_gives_up_is_replaced(tmp_path, monkeypatch):
    started, draining = [], threading.Event()

    def give_up(controller):
        started.append(controller)
        if len(started) == 2:
            draining.set()

    monkeypatch.setattr(WorkController, "start", give_up)
    consume(Runtime(Settings(data_dir=tmp_path)), "gate", 1, draining)
    assert len(set(started)) == 2
