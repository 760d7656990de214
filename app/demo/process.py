"""One server process on loopback: unprivileged, restartable, and never outliving its owner."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, Self

from app.demo.programs import install
from app.domain.errors import MenshenError

START_SECONDS = 120
STOP_SECONDS = 20

# Interrupts the server when our end of its input closes, which happens even if we are killed.
TETHER = 'exec 3<&0; (read -r _ <&3; kill -s INT $$) & exec "$@" </dev/null 3<&-'


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Server(ABC):
    """Runs inside a `with` block. Its data ends with the block; its log stays in `folder`."""

    package: ClassVar[str]
    data: Path

    def __init__(self, folder: Path) -> None:
        self._programs = install(self.package)
        self.port = free_port()
        self.log = folder.resolve() / f"{self.package}.log"
        # Gitea and PostgreSQL refuse to run as root.
        self._as_root = os.geteuid() == 0
        self._account = pwd.getpwnam("nobody") if self._as_root else pwd.getpwuid(os.geteuid())
        self._process: subprocess.Popen[bytes] | None = None

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _command(self) -> list[str]: ...

    def _is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self) -> Self:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        # Root's folders, and its TMPDIR, are usually closed to the account that we drop to.
        parent = "/tmp" if self._as_root else self.log.parent
        self.data = Path(tempfile.mkdtemp(prefix=f"menshen-{self.package}-", dir=parent))
        try:
            self._hand_over(self.data)
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.stop()
        finally:
            shutil.rmtree(self.data, ignore_errors=True)

    def start(self) -> None:
        """Returns once the server answers. After `stop`, it has the same port and data."""
        if self._process:
            return
        self._process = self._spawn(self._command())
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise self._failure()
            time.sleep(0.02)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            end(process)

    def _run(self, *command: str) -> None:
        process = self._spawn(list(command))
        try:
            if process.wait(START_SECONDS) != 0:
                raise self._failure()
        finally:
            end(process)

    def _write(self, name: str, text: str) -> None:
        (self.data / name).write_text(text)
        self._hand_over(self.data / name)

    def _hand_over(self, path: Path) -> None:
        if self._as_root:
            os.lchown(path, self._account.pw_uid, self._account.pw_gid)

    def _spawn(self, command: list[str]) -> subprocess.Popen[bytes]:
        environment = {
            "HOME": str(self.data),
            "USER": self._account.pw_name,
            "PATH": f"{self._programs}{os.pathsep}{os.defpath}",
            "LC_ALL": "C",
        }
        with self.log.open("ab") as log:
            return subprocess.Popen(
                ["/bin/sh", "-c", TETHER, self.package, *command],
                cwd=self.data,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=self._account.pw_uid if self._as_root else None,
                group=self._account.pw_gid if self._as_root else None,
                extra_groups=[] if self._as_root else None,
            )

    def _failure(self) -> MenshenError:
        last_lines = " | ".join(self.log.read_text(errors="replace").splitlines()[-3:])
        return MenshenError(f"{self.package} did not start: {last_lines} (see {self.log})")


def end(process: subprocess.Popen[bytes]) -> None:
    """All three servers take an interrupt as "stop now, keeping the data"."""
    try:
        process.send_signal(signal.SIGINT)
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        # The tether keeps the group alive, so its number cannot have passed to a stranger.
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
