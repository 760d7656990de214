"""Each command, and the service on inputs far above the usual size.

    python -m benchmarks.sizes [--large-repository DIR]

DIR is a clone of a large repository, whose first fetch is then timed.
"""

import argparse
import os
import resource
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from app.demo import servers
from app.demo.gitea_actors import Admin, Person, Pull
from app.demo.service import MENSHEN, Service
from app.git.repository import Repository

MEMORY_CAP = 512 * 1024**2
_IDENTITY = ("-c", "user.name=Bench", "-c", "user.email=bench@example.test")
_ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
OVERSIZED = {
    "a 50 MB policy": {".menshen.yaml": "# filler\n" * 5_500_000},
    "a policy of 2^60 aliases": {".menshen.yaml": _ALIAS_BOMB},
    "a policy 100,000 levels deep": {".menshen.yaml": "a: " + "[" * 100_000},
    "a pattern that expands to 10^9": {"OWNERS": "filters: {'((a{1000}){1000}){1000}': {approvers: [a]}}\n"},
}


def show(what: str, seconds: float, note: str = "") -> None:
    print(f"| {what} | {seconds:.2f} s | {note} |", flush=True)


def commit(folder: Path, files: dict[str, str], *start: str) -> None:
    git = Repository(folder)
    if start:
        git.run("checkout", "--quiet", "-B", *start)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git.run("add", "--all")
    git.run(*_IDENTITY, "commit", "--quiet", "--allow-empty", "--message=A change")


def new_repository(folder: Path) -> Path:
    folder.mkdir()
    Repository(folder).run("init", "--quiet", "--initial-branch=main")
    commit(folder, {"OWNERS": "approvers: [bob]\n"})
    return folder


def time_command(folder: Path, *arguments: str, runs: int = 5, capped: bool = False) -> tuple[float, str]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    times = []
    for _ in range(runs):
        began = time.monotonic()
        done = subprocess.run(
            [*MENSHEN, *arguments],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=cap if capped else None,
        )
        times.append(time.monotonic() - began)
    assert "Traceback" not in done.stderr, done.stderr
    return median(times), done.stdout + done.stderr


def commands(scratch: Path) -> None:
    folder = new_repository(scratch / "small")
    commit(folder, {"main.py": "def main():\n    return 0\n"})
    for arguments in ("--help", "schema", "check", "simulate HEAD^..HEAD --author ann", "review HEAD^..HEAD"):
        show(f"`menshen {arguments}`", time_command(folder, *arguments.split())[0])
    for number, (what, files) in enumerate(OVERSIZED.items()):
        commit(folder := new_repository(scratch / f"oversized{number}"), files)
        seconds, said = time_command(folder, "check", runs=1, capped=True)
        assert said.startswith("fault"), said
        show(f"`menshen check` refuses {what}", seconds, f"in {MEMORY_CAP >> 20} MiB")
    commit(folder := new_repository(scratch / "blob"), {"huge.py": "x = 1\n" * 20_000_000})
    seconds, said = time_command(folder, "review", "HEAD^..HEAD", "--format=json", runs=1, capped=True)
    assert '"skipped"' in said, said
    show("`menshen review` skips a 120 MB file", seconds, f"in {MEMORY_CAP >> 20} MiB")


class Forge:
    def __init__(self, admin: Admin, service: Service, author: Person, voter: Person) -> None:
        self.admin, self.service, self.author, self.voter = admin, service, author, voter

    def publish(self, name: str, folder: Path, *refspecs: str) -> None:
        self.admin.api("POST", "/orgs/bench/repos", name=name, default_branch="main")
        Repository(folder).run("push", "--quiet", self.author.git_url(f"bench/{name}"), *refspecs)

    def wait(self, pull: Pull, key: str, since: float) -> float:
        """Until that comment is complete, by the service's own record: polling would load Gitea."""
        query = "SELECT 1 FROM posts WHERE pull = ? AND key = ? AND comment_id IS NOT NULL"
        query += " AND NOT EXISTS (SELECT 1 FROM jobs WHERE key = posts.pull AND kind = posts.key)"
        with sqlite3.connect(self.service.data_dir / "menshen.db") as database:
            while not database.execute(query, (f"main:{pull.repository}#{pull.number}", key)).fetchone():
                time.sleep(0.02)
        return time.monotonic() - since

    def open(self, what: str, name: str, branch: str) -> Pull:
        pull = self.author.open_pull(f"bench/{name}", branch, what)
        opened = time.monotonic()
        show(f"{what}: status comment", self.wait(pull, "status", opened))
        show(f"{what}: complete review", self.wait(pull, "review", opened), self.peak_memory())
        return pull

    def ask(self, what: str, pull: Pull, text: str) -> None:
        number = self.voter.comment(pull, text)
        show(what, self.wait(pull, f"reply-{number}", time.monotonic()))

    def peak_memory(self) -> str:
        status = Path(f"/proc/{self.service.web.pid}/status").read_text()
        return f"the service has peaked at {int(status.split('VmHWM:')[1].split()[0]) >> 10} MiB"


def large_pull_requests(forge: Forge, scratch: Path, large: Path | None) -> None:
    folder = new_repository(scratch / "wide")
    for count in (1, 1000, 10_000):
        files = {
            f"part{n % 100}/m{n}.py": f"def step{n}(value):\n    return value + {count}\n"
            for n in range(count)
        }
        commit(folder, files, f"files{count}", "main")
    forge.publish("wide", folder, "--all")
    talked_over = forge.open("1 file, cold", "wide", "files1")
    for count in (1000, 10_000):
        forge.open(f"{count:,} files", "wide", f"files{count}")
    for before, count in ((0, 100), (100, 1000)):
        for number in range(before, count):
            forge.voter.comment(
                talked_over, f"Remark {number}.\n\n" + ("/lgtm" if number % 10 == 0 else "Fine.")
            )
        time.sleep(3)
        forge.ask(f"`/check-pr` after {count:,} comments", talked_over, "/check-pr")
    forge.ask("A reply to a 1 MB comment", talked_over, "x " * 500_000 + "\n/lgtm")
    if large:
        forge.publish("large", large, "HEAD^:refs/heads/main", "HEAD:refs/heads/last")
        forge.open(f"First clone, {len(Repository(large).tree('HEAD')):,} files", "large", "last")


def service(scratch: Path, large: Path | None) -> None:
    with servers.gitea(scratch) as gitea:
        admin = Admin(gitea)
        bot, author, voter = map(admin.create_user, ("menshen", "ann", "bob"))
        admin.create_organisation("bench", owners=[bot, author, voter])
        main = {"kind": "gitea", "url": gitea.url, "token": bot.token, "webhook_secret": "secret"}
        running = Service(
            scratch / "service",
            {"forges": {"main": main | {"repositories": ["bench/*"]}}, "sweep_interval": "1h"},
        )
        config = {"url": f"{running.url}/webhooks/main", "content_type": "json", "secret": "secret"}
        admin.api(
            "POST",
            "/orgs/bench/hooks",
            type="gitea",
            active=True,
            events=["pull_request", "issue_comment"],
            config=config,
        )
        began = time.monotonic()
        with running:
            show("`menshen serve`, first start to first answer", time.monotonic() - began)
            began = time.monotonic()
            refused = httpx.post(config["url"], content=bytes(100 * 1024**2), trust_env=False)
            show("A 100 MB webhook is refused", time.monotonic() - began, f"{refused.status_code}")
            large_pull_requests(Forge(admin, running, author, voter), scratch, large)
            for arguments in ("pause --all", "resume --all", "sign-in-link", f"backup {scratch}/copy.db"):
                seconds, _ = time_command(
                    scratch, *arguments.split(), "--config", str(running.config), runs=1
                )
                show(f"`menshen {arguments.split()[0]}`", seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--large-repository", type=Path, metavar="DIR")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        commands(Path(scratch))
        del os.environ["XDG_CACHE_HOME"]
        service(Path(scratch), options.large_repository)


if __name__ == "__main__":
    main()
