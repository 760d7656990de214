"""Every page's time with 50,000 pull requests and 1,000,000 audit rows in PostgreSQL.

    python -m benchmarks.dashboard

The service is the real one, asked over HTTP by one client, and a real Gitea says who may read what.
"""

import argparse
import signal
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
from sqlalchemy import text, update

from app.config.settings import load_settings
from app.demo import servers
from app.demo.gitea_actors import Admin
from app.demo.service import Service
from app.service.runtime import Runtime
from app.store import repositories, tables
from benchmarks.dashboard_data import DAYS, Filler

TARGET_MS = 100


def pages(large):
    public = [
        "/",
        "/?days=90",
        "/pulls",
        "/pulls?state=all",
        "/pulls?state=merged&page=200",
        "/pulls?state=all&q=allocator",
        "/pulls?state=all&q=no+such+title",
        "/pulls?voter=dev7",
        f"/pulls/main/{large.repository.name}/{large.number}",
        "/repositories",
        "/repositories/main/acme/repo0?path=ops/math/add.py",
        "/repositories/main/acme/repo1/shadow",
        "/quality",
        "/quality?days=90",
        "/ci",
        "/ci?days=90",
        "/commands",
        "/api/docs",
        "/api/v1/pulls",
    ]
    return public, ["/operations", "/operations/deliveries", "/operations/deliveries?repository=acme/repo1"]


def set_up(stack, options):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="menshen-benchmark-")))
    gitea, postgres = (
        stack.enter_context(servers.gitea(folder)),
        stack.enter_context(servers.postgres(folder)),
    )
    admin, names = Admin(gitea), [f"acme/repo{number}" for number in range(options.repositories)]
    admin.create_organisation("acme")
    for index, name in enumerate(names):
        owners = {"OWNERS": "approvers: [dev1]\nreviewers: [dev2]\n"} if index == 0 else None
        admin.create_repository(name, owners, private=index % 5 == 4)
    served = ["acme/*", {"name": names[1], "mode": "shadow"}]
    forge = {"kind": "gitea", "url": gitea.url, "token": admin.token, "repositories": served}
    settings = {
        "database_url": postgres.create_database(),
        "forges": {"main": forge},
        "sweep_interval": "24h",
    }
    service = stack.enter_context(Service(folder, settings))
    database = Runtime(load_settings(service.config)).database
    while True:
        with database.read() as connection:
            if sum(bool(item.swept_at) for item in repositories.load_all(connection)) == len(names):
                break
        time.sleep(0.5)
    large = Filler(names, options.pulls, options.audit_rows).fill(database)
    with database.write() as connection:
        connection.execute(update(tables.repositories).values(since=datetime.now(UTC) - timedelta(days=DAYS)))
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.execute(text("VACUUM ANALYZE"))
        connection.execute(text("CHECKPOINT"))  # or the first page is timed while the filling is written out
    return service, large


def measure(client, path, requests):
    times = []
    for _ in range(requests):
        began = time.perf_counter()
        client.get(path).raise_for_status()
        times.append((time.perf_counter() - began) * 1000)
    return times[0], statistics.median(times), statistics.quantiles(times, n=20)[-1]


def report(url, link, large, requests):
    public, private = pages(large)
    print(f"{'viewer':9}{'page':56}{'first':>7}{'p50':>7}{'p95':>7}  (ms)")
    for viewer, paths in (("admin", public + private), ("stranger", public)):
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            if viewer == "admin":
                loading = client.get(link).elapsed.total_seconds() * 1000
                print(f"{viewer:9}{'(the sign-in link, which loads the dashboard)':56}{loading:7.0f}")
            for path in paths:
                first, median, p95 = measure(client, path, requests)
                verdict = "  over the target" if p95 >= TARGET_MS else ""
                print(f"{viewer:9}{path:56}{first:7.0f}{median:7.0f}{p95:7.0f}{verdict}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pulls", type=int, default=50_000)
    parser.add_argument("--audit-rows", type=int, default=1_000_000)
    parser.add_argument("--repositories", type=int, default=30)
    parser.add_argument("--requests", type=int, default=100, help="for each page and viewer")
    parser.add_argument("--stay", action="store_true", help="keep the service up afterwards, to look at")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        service, large = set_up(stack, options)
        report(service.url, service.command("sign-in-link").stdout.strip(), large, options.requests)
        if options.stay:
            print(f"Serving {service.url} with {service.config}. Ctrl-C stops it.", flush=True)
            signal.pause()


if __name__ == "__main__":
    main()
