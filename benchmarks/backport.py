"""Times the backport of one real commit to ten release branches, on a local Gitea.

    python benchmarks/backport.py PATH/TO/A/CLONE/OF/Ascend/pytorch

It takes the ten most recently changed release branches, and the default branch's newest commit that
applies to them all. The clock runs from the /cherry-pick comment until the table links all ten.
They are then closed and asked for again, to time the usual case: a mirror that has those branches.
"""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from app.demo import servers
from app.demo.gitea_actors import Admin, Person, Pull
from app.demo.service import Service
from app.git.diff import changed_paths
from app.git.merging import replay
from app.git.repository import Repository, decode

REPOSITORY, BRANCHES, PATIENCE_SECONDS = "bench/project", 10, 600


def release_branches(git: Repository, pattern: str) -> list[str]:
    listing = git.run("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads")
    named = (name for name in decode(listing).split() if re.fullmatch(pattern, name))
    return list(islice((name for name in named if is_whole(git, name)), BRANCHES))


def is_whole(git: Repository, branch: str) -> bool:
    """A copy may lack some large files, and a branch with one of those cannot be pushed."""
    return b"\n?" not in git.run("rev-list", "--objects", "--missing=print", branch, "^HEAD")


def applies(git: Repository, commit: str, branch: str) -> bool:
    trial = replay(git, f"{commit}^", commit, branch)
    return not trial.conflicts and bool(changed_paths(git, branch, trial.tree))


def choose_commit(git: Repository, branches: list[str]) -> str:
    for commit in decode(git.run("rev-list", "--first-parent", "--no-merges", "HEAD")).split():
        if all(applies(git, commit, branch) for branch in branches):
            return commit
    raise SystemExit("no commit applies to all of those branches")


def wait_for(done: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not done():
        if time.monotonic() > deadline:
            raise SystemExit("gave up waiting")
        time.sleep(0.25)


def comment_with(reader: Person, pull: Pull, text: str) -> str:
    return next((comment.body for comment in reader.comments(pull) if text in comment.body), "")


def open_backports(reader: Person, pull: Pull) -> list[Pull]:
    links = re.findall(r"\((\S+/(\d+))\) \| \S+ Open", comment_with(reader, pull, "## Backports"))
    return [Pull(REPOSITORY, int(number), url) for url, number in links]


def time_request(author: Person, pull: Pull, branches: list[str], case: str) -> list[Pull]:
    started = time.monotonic()
    author.comment(pull, f"/cherry-pick {' '.join(branches)}")
    wait_for(lambda: len(open_backports(author, pull)) == len(branches))
    print(f"{len(branches)} backports, {case}: {time.monotonic() - started:.1f} s", flush=True)
    return open_backports(author, pull)


def measure(admin: Admin, author: Person, branches: list[str]) -> None:
    wait_for(lambda: admin.api("GET", f"/repos/{REPOSITORY}/hooks"))
    pull = author.open_pull(REPOSITORY, "fix", "The fix")
    wait_for(lambda: comment_with(admin, pull, "## Code review"))
    # By hand, since the repository's own ownership files name nobody who has an account here.
    admin.api("POST", f"{pull.path}/merge", Do="squash")
    wait_for(lambda: comment_with(admin, pull, "Merged into"))

    backports = time_request(author, pull, branches, "release branches never fetched")
    for backport in backports:
        wait_for(partial(comment_with, admin, backport, "same change as its original"))
        admin.close(backport)
    wait_for(lambda: len(admin.api("GET", f"/repos/{REPOSITORY}/branches")) == len(branches) + 2)
    wait_for(lambda: not open_backports(author, pull))
    time_request(author, pull, branches, "release branches in the mirror")
    print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path, help="a bare or mirror clone, which is only read")
    parser.add_argument(
        "--branches", default=r"v2\.[\d.-]+", help="a regular expression for release branches"
    )
    parser.add_argument("--commit", help="the commit to backport")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, servers.gitea(Path(scratch) / "gitea") as gitea:
        Repository(Path(scratch)).run("clone", "--bare", "--shared", str(options.clone.absolute()), "copy")
        git = Repository(Path(scratch) / "copy")
        branches = release_branches(git, options.branches)
        commit = options.commit or choose_commit(git, branches)
        print(decode(git.run("show", "--shortstat", "--format=%h %s", commit)), *branches, flush=True)

        admin = Admin(gitea)
        bot, author = admin.create_user("menshen"), admin.create_user("ann")
        admin.create_organisation("bench", owners=[bot, author])
        admin.create_repository(REPOSITORY)
        refspecs = (f"{commit}^:refs/heads/main", f"{commit}:refs/heads/fix", *branches)
        git.run("push", "--force", author.git_url(REPOSITORY), *refspecs)
        forge = {"kind": "gitea", "url": gitea.url, "token": bot.token, "webhook_secret": "benchmark"}
        settings = {
            "forges": {"main": forge | {"repositories": [REPOSITORY]}},
            "policy": {"language": "en", "ci": {"required": False, "settle": "0s"}},
        }
        with Service(Path(scratch) / "service", settings):
            measure(admin, author, branches)


if __name__ == "__main__":
    main()
