"""Menshen and PR-Agent on the same Gitea, pull requests and zero-delay model, one after the other.

    python -m benchmarks.speed [--runs 3] [--workers N] [--alone]

PR-Agent is installed from PyPI on first use. With --workers, Menshen runs on PostgreSQL and Redis.
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from app.demo import servers
from app.demo.gitea_actors import Admin
from app.demo.model_server import ModelServer
from benchmarks.django_workload import SIZES, load_workload
from benchmarks.speed import bots
from benchmarks.speed.trial import Trial
from benchmarks.speed.wire import Tap

BURST = 20
ACKNOWLEDGED = "Webhooks acknowledged a second"


def measure(trial: Trial, options: argparse.Namespace, *, gates: bool) -> dict[str, float]:
    time.sleep(3)
    figures = {"Idle memory after the start, MiB PSS": trial.bot.memory_mib()}
    figures[ACKNOWLEDGED] = median(trial.acknowledgements_a_second(3) for _ in range(options.runs))
    trial.review(trial.workload.files(3))  # the first one clones, imports and warms up
    if gates:
        asked, merged = zip(*(time_a_merge(trial) for _ in range(options.runs)), strict=True)
        figures |= {"Last vote to asking Gitea to merge, s": median(asked), "To merged, s": median(merged)}
    for size in options.sizes:
        runs = [trial.review(trial.workload.files(size)) for _ in range(options.runs)]
        for name, field in (
            ("first review, s", "first"),
            ("of which in Gitea, s", "in_forge"),
            ("complete review, s", "complete"),
            ("files read by the model", "files_read"),
            ("API calls", "calls"),
        ):
            figures[f"{size} files: {name}"] = median(getattr(run, field) for run in runs)
    cpu_before = trial.bot.cpu_seconds()
    seconds, acknowledgements = trial.burst(BURST)
    figures[f"{BURST} pull requests at once, s"] = seconds
    figures["The bot's own CPU time in that, s"] = trial.bot.cpu_seconds() - cpu_before
    figures["Acknowledgement meanwhile, median ms"] = median(acknowledgements) * 1000
    figures["Acknowledgement meanwhile, p99 ms"] = (
        quantiles(acknowledgements, n=100, method="inclusive")[98] * 1000
    )
    figures["Memory after the reviews, MiB PSS"] = trial.bot.memory_mib()
    return figures | (measure_commands(trial) if gates else {})


def measure_commands(trial: Trial) -> dict[str, float]:
    pulls = trial.ready_for_votes(15)
    votes, to_label = [(pull, trial.command(pull, "/lgtm")) for pull in pulls], []

    def vote_meanwhile(reviews_are_done) -> None:
        for pull, delivery in votes:
            time.sleep(0.6)  # so that they span the burst
            if not reviews_are_done():
                to_label.append(trial.time_until(delivery, f"/{pull.number}/labels")[1])

    trial.burst(BURST, vote_meanwhile)
    return {f"Command to label during {BURST} reviews, median ms": median(to_label) * 1000}


def time_a_merge(trial: Trial) -> tuple[float, float]:
    """With few others open. After a merge Gitea checks them all again, and refuses the next meanwhile."""
    (pull,) = trial.ready_for_votes(1)
    delivery = trial.command(pull, "/approve")
    trial.rest()
    return trial.time_until(delivery, f"/{pull.number}/merge")


def report(ours: dict[str, float], theirs: dict[str, float]) -> None:
    print("\n| | Menshen | PR-Agent | Times better |\n|---|---|---|---|")
    for name, value in ours.items():
        peer, ratio = theirs.get(name), ""
        if peer and value:
            ratio = f"{value / peer if name == ACKNOWLEDGED or 'read' in name else peer / value:.1f}"
        print(f"| {name} | {_number(value)} | {_number(peer) if peer else ''} | {ratio} |")
    print(f"\n{os.cpu_count()} cores; load average {os.getloadavg()[1]:.1f} over the last five minutes")


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 or value == int(value) else f"{value:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--sizes", type=int, nargs="*", default=SIZES)
    parser.add_argument("--workers", type=int, default=0)
    parser.add_argument("--alone", action="store_true", help="leave PR-Agent out")
    parser.add_argument(
        "--pr-agent", type=Path, default=Path.home() / ".cache/menshen/pr-agent", metavar="VENV"
    )
    options, workload = parser.parse_args(), load_workload()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        gitea, model = (
            stack.enter_context(servers.gitea(folder)),
            stack.enter_context(ModelServer(bots.answer)),
        )
        admin, scale = Admin(gitea), {}
        people = admin.create_user("ann"), admin.create_user("bob")
        if options.workers:
            database, broker = (
                stack.enter_context(start(folder)) for start in (servers.postgres, servers.redis)
            )
            scale = {"database_url": database.url, "broker_url": broker.url, "workers": options.workers}

        def run(name: str, start, **more) -> dict[str, float]:
            trial = Trial(name, admin, *people, workload, model, Tap(gitea.port))
            with start(folder / name, trial.tap.url, trial.account.token, model.url, **more) as bot:
                trial.connect(bot)
                return measure(trial, options, gates=start is bots.menshen)

        theirs = {} if options.alone else run("peer", bots.pr_agent, environment=options.pr_agent)
        report(run("menshen", bots.menshen, **scale), theirs)


main()
