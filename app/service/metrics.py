"""Figures for Prometheus. They come from the database, so any web process speaks for every worker."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from app.domain.verdict import Awaited
from app.service.runtime import Runtime
from app.store import audit, operations

_MERGES = {"merged": "gate", "merged_outside": "outside", "wrong_head": "wrong_head"}


class Metrics:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def collect(self) -> Iterator[Metric]:
        now, forges = datetime.now(UTC), self._runtime.settings.forges
        with self._runtime.database.read() as connection:
            queues, workers = (
                operations.queues(connection, now),
                operations.workers(connection, now, limit=1000),
            )
            set_aside, rejected = (
                operations.count_set_aside(connection),
                operations.rejected_tokens(connection),
            )
            waiting, pauses = operations.count_by_awaited(connection), operations.pauses(connection)
            merges = audit.count_by_action(connection, _MERGES)
        yield _gauge(
            "queue_age_seconds",
            "How long the oldest due job has waited.",
            "queue",
            ((q.name, q.age_seconds) for q in queues),
        )
        yield _gauge("jobs_due", "Jobs that wait for a worker.", "queue", ((q.name, q.due) for q in queues))
        yield _gauge("jobs_running", "Jobs under way.", "queue", ((q.name, q.running) for q in queues))
        yield _gauge(
            "token_rejected",
            "1 if the forge answers 401.",
            "forge",
            ((name, name in rejected) for name in forges),
        )
        yield _gauge(
            "open_pulls", "By what they wait for.", "awaited", ((p.value, waiting.get(p, 0)) for p in Awaited)
        )
        yield GaugeMetricFamily("menshen_jobs_set_aside", "Jobs that kept failing.", set_aside)
        yield GaugeMetricFamily(
            "menshen_workers", "Workers that are alive.", sum(item.alive for item in workers)
        )
        yield GaugeMetricFamily("menshen_pauses", "Pauses of merging that are in force.", len(pauses))
        counter = CounterMetricFamily("menshen_merges", "Merges, by how they came about.", labels=["by"])
        for action, label in _MERGES.items():
            counter.add_metric([label], merges.get(action, 0))
        yield counter


def _gauge(name: str, meaning: str, label: str, values: Iterable[tuple[str, float]]) -> Metric:
    gauge = GaugeMetricFamily(f"menshen_{name}", meaning, labels=[label])
    for key, value in values:
        gauge.add_metric([key], value)
    return gauge
