"""Menshen itself as child processes, for the demo, the tests and the benchmarks."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import httpx
import yaml

from app.demo.process import START_SECONDS, TETHER, end, free_port
from app.domain.errors import MenshenError

# -P keeps the working directory, which may have an app/ of its own, off the module path.
MENSHEN = (sys.executable, "-P", "-c", "from app.cli.main import main; main()")


class Process:
    """One `menshen serve` or `menshen worker`. Its output is appended to `log`."""

    def __init__(self, log: Path, *arguments: str, port: int | None = None) -> None:
        self.log, self.port = log, port
        self._arguments = (*arguments, "--port", str(port)) if port else arguments
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    def start(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("MENSHEN_")}
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", TETHER, "menshen", *MENSHEN, *self._arguments],
                env=environment | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        with httpx.Client(trust_env=False) as client:
            while self.port and self._process:
                try:
                    client.get(f"http://127.0.0.1:{self.port}/healthz").raise_for_status()
                    return
                except httpx.HTTPError:
                    if self._process.poll() is not None or time.monotonic() > deadline:
                        raise MenshenError(f"Menshen did not start: {self.log.read_text()[-2000:]}") from None
                    time.sleep(0.05)

    def exit_code(self, patience: float = 0) -> int | None:
        """None if it still runs after so many seconds."""
        assert self._process is not None
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        return self._process.returncode

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            end(process)

    def kill(self) -> None:
        """With its children, as when the machine loses power."""
        process, self._process = self._process, None
        if process:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


class Service:
    """Runs inside a `with` block. `settings` are those of menshen.yaml, less the address and the folder."""

    def __init__(self, folder: Path, settings: Mapping[str, Any], *, workers: int = 0) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.config, self.log, self.data_dir = (
            folder / "menshen.yaml",
            folder / "menshen.log",
            folder / "data",
        )
        self.settings = {"public_url": self.url, "data_dir": str(self.data_dir), **settings}
        self.web = Process(self.log, "serve", "--config", str(self.config), port=port)
        self.workers = [Process(self.log, "worker", "--config", str(self.config)) for _ in range(workers)]

    def write_settings(self) -> None:
        self.config.touch(mode=0o600)
        self.config.write_text(yaml.safe_dump(self.settings))

    def start(self) -> None:
        self.write_settings()
        for process in (self.web, *self.workers):
            process.start()
        self.web.wait_until_ready()

    def stop(self) -> None:
        for process in (self.web, *self.workers):
            process.stop()

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Runs another `menshen` command with the same settings."""
        command = [*MENSHEN, *arguments, "--config", str(self.config)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
