"""Real Gitea, PostgreSQL and Redis on loopback, for the demo, the tests and the benchmarks."""

import secrets
import shlex
from pathlib import Path

from app.demo.process import Server

GITEA_SETTINGS = """\
RUN_MODE = prod
RUN_USER = {user}
WORK_PATH = {data}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
GRACEFUL_HAMMER_TIME = 0s
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[service]
DISABLE_REGISTRATION = true
[webhook]
ALLOWED_HOST_LIST = loopback
; The default queue holds a webhook back for up to two seconds.
[queue]
TYPE = channel
; The rest saves CPU on a server whose accounts and data are thrown away.
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$100$32
SUCCESSFUL_TOKENS_CACHE_SIZE = 1000
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
[repository.signing]
SIGNING_KEY = none
[indexer]
ISSUE_INDEXER_TYPE = db
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea(Server):
    package = "gitea"
    admin_login = "site-admin"
    admin_password: str

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def _prepare(self) -> None:
        self.admin_password = secrets.token_hex(8)
        settings = GITEA_SETTINGS.format(user=self._account.pw_name, data=self.data, port=self.port)
        self._write("app.ini", settings)
        self._run(*self._gitea("migrate"))
        self._run(
            *self._gitea("admin", "user", "create", "--admin", "--must-change-password=false"),
            f"--username={self.admin_login}",
            f"--email={self.admin_login}@example.test",
            f"--password={self.admin_password}",
        )

    def _command(self) -> list[str]:
        return self._gitea("web")

    def _gitea(self, *arguments: str) -> list[str]:
        return ["gitea", "--config", str(self.data / "app.ini"), *arguments]


class ThriftyGitea(Gitea):
    """For tests, not timings. Each git hook starts the whole of Gitea, so idle ones are left out."""

    def _prepare(self) -> None:
        (self.data / "hooks").mkdir()
        # The `update` hook only guards refs/pull, and the others return at once for Gitea's own pushes.
        for hook in ("pre-receive", "post-receive", "proc-receive"):
            run = shlex.join(self._gitea("hook", hook))
            self._write(
                f"hooks/{hook}", f'#!/bin/sh\n[ "$GITEA_INTERNAL_PUSH" = true ] || GOGC=off exec {run}\n'
            )
            (self.data / "hooks" / hook).chmod(0o755)
        self._hand_over(self.data / "hooks")
        super()._prepare()
        with (self.data / "app.ini").open("a") as settings:
            settings.write(f"[git.config]\ncore.hooksPath = {self.data}/hooks\n")

    def _command(self) -> list[str]:
        return ["env", "GOGC=400", *super()._command()]


class Postgres(Server):
    package = "postgresql"
    password: str

    @property
    def url(self) -> str:
        return self.database_url("postgres")

    def database_url(self, name: str) -> str:
        return f"postgresql+psycopg://menshen:{self.password}@127.0.0.1:{self.port}/{name}"

    def create_database(self) -> str:
        """Returns the URL of a new, empty database."""
        import psycopg

        name = f"menshen_{secrets.token_hex(6)}"
        with psycopg.connect(self.url.replace("+psycopg", ""), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.database_url(name)

    def _prepare(self) -> None:
        self.password = secrets.token_hex(16)
        self._write("password", self.password)
        options = ["--username=menshen", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8"]
        self._run("initdb", "--no-sync", *options, "cluster")

    def _command(self) -> list[str]:
        return ["postgres", "-D", "cluster", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def _is_ready(self) -> bool:
        # The port opens before logins are accepted. This is the line that pg_ctl waits for.
        try:
            return "\nready" in (self.data / "cluster" / "postmaster.pid").read_text()
        except FileNotFoundError:
            return False


class Redis(Server):
    package = "redis-server"
    password: str

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def _prepare(self) -> None:
        self.password = secrets.token_hex(16)
        self._write("redis.conf", f"bind 127.0.0.1\nport {self.port}\nrequirepass {self.password}\n")

    def _command(self) -> list[str]:
        return ["redis-server", "redis.conf"]


def gitea(folder: Path) -> Gitea:
    return Gitea(folder)


def postgres(folder: Path) -> Postgres:
    return Postgres(folder)


def redis(folder: Path) -> Redis:
    return Redis(folder)
