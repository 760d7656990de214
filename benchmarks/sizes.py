"""Each command, the service on inputs far above the usual size, and the refusal of inputs past a limit.

    python -m benchmarks.sizes [--large-repository DIR] [--only commands|refusals|service]

DIR is a clone of a large repository, whose first fetch is then timed. Each large input is also tried at a
tenth of its size. Needs Linux.
"""

import argparse
import os
import re
import resource
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median

import httpx

from app.demo import servers
from app.demo.gitea_actors import Admin, Person, Pull
from app.demo.service import MENSHEN, Service
from app.git.repository import Repository

MIB = 1024**2
COMMAND_CAP, SERVICE_HEADROOM = 256 * MIB, 64 * MIB
PATIENCE_SECONDS = 600
_IDENTITY = ("-c", "user.name=Bench", "-c", "user.email=bench@example.test")
_ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
_SIMULATE = ("simulate", "HEAD^..HEAD", "--author=ann")
_REVIEW = ("review", "HEAD^..HEAD", "--format=json")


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
    git.run(*_IDENTITY, "-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message=A change")


def new_repository(scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    Repository(folder).run("init", "--quiet", "--initial-branch=main")
    commit(folder, {"OWNERS": "approvers: [bob]\n", ".menshen.yaml": "language: en\n"})
    return folder


def modules(count: int) -> dict[str, str]:
    return {
        f"part{n % 100}/m{n}.py": f"def step{n}(value):\n    return value + {count}\n" for n in range(count)
    }


def command(
    what: str, folder: Path, *arguments: str, says: str, runs: int = 1, cap: int = resource.RLIM_INFINITY
) -> None:
    """Each run has an empty cache. The memory is that of the largest process."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as cache:
            began = time.monotonic()
            with subprocess.Popen(
                [*MENSHEN, *arguments],
                cwd=folder,
                env=os.environ | {"XDG_CACHE_HOME": cache},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),  # noqa: PLW1509
            ) as process:
                said = process.stdout.read()
                usage = os.wait4(process.pid, 0)[2]
            times.append(time.monotonic() - began)
        assert says in said and "Traceback" not in said, f"{what}: {said[-2000:]}"
    memory = (
        f"{usage.ru_maxrss >> 10} MiB" if cap == resource.RLIM_INFINITY else f"capped at {cap // MIB} MiB"
    )
    show(what, median(times), f"{usage.ru_utime + usage.ru_stime:.2f} s of CPU, {memory}")


def commands(scratch: Path) -> None:
    commit(folder := new_repository(scratch), modules(1))
    for arguments, says in (
        (("--help",), "Usage"),
        (("schema",), "votes"),
        (("check",), "ok"),
        (_SIMULATE, "labels"),
        (_REVIEW, '"clean"'),
    ):
        command(f"`menshen {arguments[0]}`", folder, *arguments, says=says, runs=3)
    for count in (1000, 10_000):
        commit(folder, modules(count), f"files{count}", "main^")
        command(f"`menshen simulate`, {count:,} files", folder, *_SIMULATE, says="labels")


def refusals(scratch: Path) -> None:
    def refuse(what: str, files: dict[str, str], *arguments: str, says: str) -> None:
        commit(folder := new_repository(scratch), files)
        command(f"Refusing {what}", folder, *arguments, says=says, cap=COMMAND_CAP)

    policy, filler = ".menshen.yaml", "# filler\n" * 5_500_000
    pattern = "filters: {'((a{1000}){1000}){1000}': {approvers: [a]}}\n"
    for what, files, says in (
        ("a 50 MB policy", {policy: filler}, "larger than"),
        ("a 50 MB OWNERS", {"OWNERS": filler}, "larger than"),
        ("2^60 YAML aliases", {policy: _ALIASES}, "aliases expanded"),
        ("YAML 100,000 levels deep", {policy: "a: " + "[" * 100_000}, "nesting"),
        (
            "a path pattern of 500 kB",
            {policy: f"review: {{ignore_paths: [{'a*' * 250_000}]}}"},
            "at most 500",
        ),
        ("an expression that expands to 10^9", {"OWNERS": pattern}, "not a regular expression"),
    ):
        refuse(what, files, "check", says=says)
    refuse("a comment of 100 kB", {}, *_SIMULATE, f"--comment=bob:{'> ' * 50_000}\n/lgtm", says="65536")
    refuse("to review a 120 MB file", {"huge.py": "x = 1\n" * 20_000_000}, *_REVIEW, says='"skipped"')


class Bench:
    def __init__(self, gitea: servers.Gitea, scratch: Path) -> None:
        self.admin, self.scratch = Admin(gitea), scratch
        bot, self.author, self.voter = map(self.admin.create_user, ("menshen", "ann", "bob"))
        self.admin.create_organisation("bench", owners=[bot, self.author, self.voter])
        main = {"kind": "gitea", "url": gitea.url, "token": bot.token, "webhook_secret": "secret"}
        forges = {"main": main | {"repositories": ["bench/*"]}}
        self.service = Service(scratch / "service", {"forges": forges, "sweep_interval": "1h"})
        self.hook = f"{self.service.url}/webhooks/main"

    def publish(self, name: str, folder: Path, *refspecs: str) -> None:
        self.admin.api("POST", "/orgs/bench/repos", name=name, default_branch="main")
        Repository(folder).run("push", "--quiet", self.author.git_url(f"bench/{name}"), *refspecs)

    def wait(self, query: str, *values: str) -> None:
        """By the service's own record: polling would load Gitea."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        with closing(sqlite3.connect(self.service.data_dir / "menshen.db")) as database:
            while not database.execute(query, values).fetchone():
                assert time.monotonic() < deadline, self.service.log.read_text()[-2000:]
                time.sleep(0.02)

    def wait_for_comment(self, pull: Pull, key: str, since: float) -> float:
        """A review is complete once its job, which has the comment's name, has gone."""
        query = "SELECT 1 FROM posts WHERE pull = ? AND key = ? AND comment_id IS NOT NULL"
        query += " AND NOT EXISTS (SELECT 1 FROM jobs WHERE key = posts.pull AND kind = posts.key)"
        self.wait(query, f"main:{pull.repository}#{pull.number}", key)
        return time.monotonic() - since

    def open(self, what: str, name: str, branch: str) -> None:
        pull = self.author.open_pull(f"bench/{name}", branch, what)
        opened = time.monotonic()
        show(f"{what}: status comment", self.wait_for_comment(pull, "status", opened))
        show(f"{what}: complete review", self.wait_for_comment(pull, "review", opened), self.peaks())

    def ask(self, what: str, pull: Pull, text: str) -> None:
        number = self.author.comment(pull, text)
        show(what, self.wait_for_comment(pull, f"reply-{number}", time.monotonic()))

    def peaks(self) -> str:
        own, *children = (_memory(pid, "VmHWM") // MIB for pid in _family(self.service.web.pid))
        return f"peaks so far: the service {own} MiB, its living children {sum(children)} MiB"

    @contextmanager
    def capped(self) -> Iterator[None]:
        pid = self.service.web.pid
        cap = _memory(pid, "VmData") + SERVICE_HEADROOM
        before = resource.prlimit(pid, resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
        yield
        resource.prlimit(pid, resource.RLIMIT_DATA, before)


def _memory(pid: int, field: str) -> int:
    with suppress(OSError):
        if found := re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0


def _family(pid: int) -> Iterator[int]:
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in children.read_text().split():
                yield from _family(int(child))


def long_conversation(author: Person, voter: Person, count: int) -> Pull:
    author.commit("bench/wide", f"talk{count}", {"talk.txt": f"{count}\n"})
    pull = author.open_pull("bench/wide", f"talk{count}", "Much to say")
    for number in range(count):
        voter.comment(pull, f"Remark {number}.\n\n" + ("/lgtm" if number % 10 == 0 else "Fine."))
    return pull


def publish_with_a_tenth(bench: Bench, large: Path) -> dict[str, str]:
    """Returns a description for each repository's name. The smaller has a tenth of the history."""
    git, names = Repository(large), {}
    history = git.run("rev-list", "--first-parent", "--reverse", "HEAD").decode().split()
    for name, head in (("tenth", history[len(history) // 10]), ("whole", history[-1])):
        bench.publish(name, large, f"{head}^:refs/heads/main", f"{head}:refs/heads/last")
        size = int(git.run("rev-list", "--objects", "--disk-usage", head)) // MIB
        names[name] = f"First clone of {len(git.tree(head)):,} files and {size} MiB"
    return names


def oversized_webhooks(bench: Bench) -> None:
    for what, headers in (("", {"Content-Length": str(100 * MIB)}), (" of no stated length", {})):
        content = (bytes(MIB) for _ in range(100))
        with bench.capped(), httpx.Client(trust_env=False, timeout=60) as client:
            began = time.monotonic()
            assert client.post(bench.hook, content=content, headers=headers).status_code == 413
            show(f"Refusing a 100 MB webhook{what}", time.monotonic() - began)


def operators_commands(bench: Bench) -> None:
    for arguments, says in (
        ("pause --all", "Paused"),
        ("resume --all", "Lifted"),
        ("sign-in-link", "http"),
        ("token create bench", ""),
        ("backup copy.db", "Backed up"),
    ):
        words = (*arguments.split(), f"--config={bench.service.config}")
        command(f"`menshen {words[0]}`", bench.scratch, *words, says=says)
    command("`menshen restore`", bench.scratch, "restore", "copy.db", says="Restored")


def service(scratch: Path, large: Path | None) -> None:
    with servers.gitea(scratch) as gitea:
        bench, folder = Bench(gitea, scratch), new_repository(scratch)
        for count in (1, 1000, 10_000):
            commit(folder, modules(count), f"files{count}", "main")
        bench.publish("wide", folder, "--all")
        with ThreadPoolExecutor() as meanwhile:
            publishing = meanwhile.submit(publish_with_a_tenth, bench, large) if large else None
            talks = {count: long_conversation(bench.author, bench.voter, count) for count in (100, 1000)}
        clones = publishing.result() if publishing else {}
        began = time.monotonic()
        with bench.service:
            show("`menshen serve`, first start to first answer", time.monotonic() - began)
            for name in ("wide", *clones):
                bench.wait(
                    "SELECT 1 FROM repositories WHERE key = ? AND installed != ''", f"main:bench/{name}"
                )
            bench.open("1 file, cold", "wide", "files1")
            oversized_webhooks(bench)
            for count, pull in talks.items():
                bench.ask(f"{count:,} comments: the first reply", pull, "/help")
                bench.wait_for_comment(pull, "review", began)
                bench.ask(f"{count:,} comments: the next", pull, "/help")
                bench.ask(f"{count:,} comments: `/check-pr`, which reads all afresh", pull, "/check-pr")
            with bench.capped():
                bench.ask("Refusing a comment of 1 MB", talks[100], "x " * 500_000 + "\n/lgtm")
            for count in (1000, 10_000):
                bench.open(f"{count:,} files", "wide", f"files{count}")
            for name, what in clones.items():
                bench.open(what, name, "last")
            operators_commands(bench)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--large-repository", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=("commands", "refusals", "service"))
    options = parser.parse_args()
    print("| What | Time | Note |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        if options.only in (None, "commands"):
            commands(Path(scratch))
        if options.only in (None, "refusals"):
            refusals(Path(scratch))
        if options.only in (None, "service"):
            service(Path(scratch), options.large_repository)


if __name__ == "__main__":
    main()
