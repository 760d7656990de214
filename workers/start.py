"""Celery's start-up. Each queue has an app and a thread pool of its own, so a slow one delays no other."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from celery.worker import WorkController, state
from kombu.asynchronous import set_event_loop

from app.domain.jobs import JobKind
from app.service.dispatch import INTAKE, TASK, new_celery
from app.service.runtime import Runtime
from workers import leases, model, review
from workers.execute import execute

THREADS = {"gate": 8, INTAKE: 4, "review": 4, "chores": 4}
DRAIN_SECONDS = 25
_one_at_a_time = threading.Lock()


@contextmanager
def working(runtime: Runtime) -> Iterator[None]:
    """On the way out, jobs under way get time to finish. Any other is still due in the database."""
    stopping = threading.Event()
    threading.Thread(
        target=leases.keep_renewing, args=(runtime, stopping), name="leases", daemon=True
    ).start()
    draining = threading.Event()
    sizes = THREADS | {"review": THREADS["review"] + model.seats(runtime)}
    for queue, threads in sizes.items():
        arguments = (runtime, queue, threads, draining)
        threading.Thread(target=consume, args=arguments, name=f"celery-{queue}", daemon=True).start()
    try:
        yield
    finally:
        draining.set()
        state.should_stop = 0
        leases.wait_until_idle(DRAIN_SECONDS)
        review.reviewer(runtime).close()
        stopping.set()


def consume(runtime: Runtime, queue: str, threads: int, draining: threading.Event) -> None:
    """Celery gives up at an error that it does not expect, and the process would live on, deaf."""
    while not draining.is_set():
        with _one_at_a_time:
            controller = _controller(runtime, queue, threads, draining)
        controller.start()
        draining.wait(1)


def _controller(runtime: Runtime, queue: str, threads: int, draining: threading.Event) -> WorkController:
    celery = new_celery(runtime.settings)

    # Given to the app here and now: Celery's own discovery would import from the working directory.
    @celery.task(name=TASK, shared=False)  # type: ignore[untyped-decorator]
    def job(kind: str, key: str) -> None:
        if not draining.is_set():
            execute(runtime, JobKind(kind), key)

    celery.set_default()  # the pool's threads look the task up there, and every app has the same one
    set_event_loop(None)  # or all would share one, and the first to reconnect would close it on the rest
    return WorkController(
        app=celery,
        hostname=f"{queue}@menshen",
        queues=[queue],
        pool_cls="threads",
        concurrency=threads,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
