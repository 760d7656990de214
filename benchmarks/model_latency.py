"""From the webhook's arrival to the complete review, on a real Gitea, with a model that has no delay.

    python -m benchmarks.model_latency [--runs 5] [--sizes 3 30 300] [--no-model]

Each run opens a new pull request whose files all differ from those of the last, so no result is cached.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from sqlalchemy import func, select

from app.demo import servers
from app.demo.gitea_actors import Admin, Person
from app.demo.model_server import ModelServer
from app.demo.service import Service
from app.domain.pull import PullRef, RepositoryRef
from app.store.database import Database
from app.store.tables import deliveries, jobs, posts, reviews
from benchmarks.django_workload import SIZES, TITLE, Workload, load_workload
from benchmarks.model_script import talkative

REPOSITORY = "bench/django"
PATIENCE_SECONDS = 600


def time_one(workload: Workload, author: Person, database: Database, size: int, branch: str) -> float:
    files = {path: text + f"# {branch}\n".encode() for path, text in workload.files(size).items()}
    head = workload.commit(workload.base, files)
    workload.repository.run("push", "--quiet", author.git_url(REPOSITORY), f"{head}:refs/heads/{branch}")
    time.sleep(2)  # Gitea is busy with the push for a moment
    key = PullRef(RepositoryRef("main", REPOSITORY), author.open_pull(REPOSITORY, branch, TITLE).number).key
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.5)
        with database.read() as connection:
            review = connection.scalar(select(reviews.c.review).where(reviews.c.pull == key))
            busy = connection.scalar(select(func.count()).where(jobs.c.kind == "review"))
            if review and review.head == head and review.complete and not busy:
                arrived = select(func.min(deliveries.c.received_at)).where(deliveries.c.pull == key)
                posted = select(posts.c.sent_at).where(posts.c.pull == key, posts.c.key == "review")
                return (connection.execute(posted).scalar_one() - connection.scalar(arrived)).total_seconds()
    raise TimeoutError(f"no complete review of {branch}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--no-model", action="store_true", help="the checks alone, for comparison")
    options, workload = parser.parse_args(), load_workload()
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.gitea(Path(scratch)) as gitea,
        ModelServer(talkative) as model,
    ):
        admin = Admin(gitea)
        bot, author = admin.create_user("menshen"), admin.create_user("ann")
        admin.create_organisation("bench", owners=[bot, author])
        admin.api("POST", "/orgs/bench/repos", name="django", default_branch="main")
        workload.repository.run("push", "--quiet", author.git_url(REPOSITORY), "main")
        forge = {"kind": "gitea", "url": gitea.url, "token": bot.token, "repositories": [REPOSITORY]}
        settings = {"sweep_interval": "1h", "forges": {"main": forge | {"webhook_secret": "bench"}}}
        settings |= {} if options.no_model else {"model": {"base_url": model.url, "name": "scripted"}}
        with Service(Path(scratch) / "service", settings) as service:
            while not admin.api("GET", f"/repos/{REPOSITORY}/hooks"):
                time.sleep(0.2)
            database = Database(None, service.data_dir)
            time_one(workload, author, database, 3, "warm-up")
            for size in options.sizes:
                times = [
                    time_one(workload, author, database, size, f"run-{size}-{n}") for n in range(options.runs)
                ]
                spread, load = f"{min(times):.2f}-{max(times):.2f}", os.getloadavg()[0]
                print(f"{size} files: median {statistics.median(times):.2f} s ({spread}), load {load:.1f}")


if __name__ == "__main__":
    main()
