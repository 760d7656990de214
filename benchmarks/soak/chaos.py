"""Breaking the service's processes, servers and disk, one thing after another."""

import random
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import redis

from app.demo.process import Server
from app.demo.servers import Postgres, Redis
from app.demo.service import Process
from benchmarks.soak.tally import Tally

LONGEST_OUTAGE_SECONDS = 3


@dataclass(frozen=True)
class Installation:
    """An embedded one has one web process, and nothing else but its mirrors."""

    webs: Sequence[Process]
    workers: Sequence[Process]
    mirrors: Path
    postgres: Postgres | None
    redis: Redis | None


class Chaos:
    def __init__(self, installation: Installation, seed: int, tally: Tally) -> None:
        self._it, self._random, self._tally = installation, random.Random(f"{seed} chaos"), tally

    def run(self, lull: Callable[[], None], enough: threading.Event) -> None:
        """Every kind of fault comes once a round, and a round is always finished."""
        while True:
            faults = list(self._faults().items())
            self._random.shuffle(faults)
            for name, fault in faults:
                lull()
                time.sleep(self._random.uniform(0, LONGEST_OUTAGE_SECONDS))
                fault()
                self._tally.add(name)
                self._supervise()
            if enough.is_set():
                return

    def _supervise(self) -> None:
        """As Compose would. A process that starts while the database is down exits."""
        for process in self._it.workers:
            if process.exit_code() is not None:
                self._tally.add("workers that exited and were started again")
                self._kill([process])

    def _faults(self) -> dict[str, Callable[[], None]]:
        it = self._it
        faults = {"web killed": lambda: self._kill(it.webs), "mirror deleted": self._delete_mirror}
        if (postgres := it.postgres) and (broker := it.redis):
            faults |= {
                "worker killed": lambda: self._kill(it.workers),
                "Redis emptied": lambda: self._empty(broker),
                "Redis emptied and restarted": lambda: self._restart(broker),
                "PostgreSQL restarted": lambda: self._restart(postgres),
            }
        return faults

    def _kill(self, processes: Sequence[Process]) -> None:
        process = self._random.choice(processes)
        process.kill()
        process.start()
        process.wait_until_ready()

    def _delete_mirror(self) -> None:
        """The one that was written to last, which is the likeliest to be in use."""
        if locks := list(self._it.mirrors.glob("*/*.git.lock")):
            latest = max(locks, key=lambda path: path.stat().st_mtime)
            shutil.rmtree(latest.with_suffix(""), ignore_errors=True)

    def _empty(self, broker: Redis) -> None:
        with redis.Redis.from_url(broker.url) as client:
            client.flushall()

    def _restart(self, server: Server) -> None:
        if isinstance(server, Redis):
            self._empty(server)
        server.stop()
        time.sleep(self._random.uniform(0, LONGEST_OUTAGE_SECONDS))
        server.start()
