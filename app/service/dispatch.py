"""Handing due jobs to Celery. Nothing is lost if a message is: the row stays due and is sent again."""

import threading
from datetime import UTC, datetime

import structlog
from celery import Celery
from kombu.exceptions import OperationalError

from app.config.settings import Settings
from app.domain.jobs import JobKind
from app.store import deliveries, jobs
from app.store.database import Database, DatabaseDown

TASK = "menshen.job"
# The part of the gate's work that no comment asked for. A burst of pushes must not keep a command waiting.
INTAKE = "intake"
POLL_SECONDS = 0.5
log = structlog.get_logger()


def new_celery(settings: Settings) -> Celery:
    broker = settings.broker_url.get_secret_value() if settings.broker_url else "memory://localhost"
    timeouts = {"socket_timeout": 5, "socket_connect_timeout": 2}
    # With no fix-ups and no modules to include, Celery imports nothing from the working directory.
    celery = Celery("menshen", broker=broker, fixups=[], set_as_current=False)
    celery.conf.update(
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options=timeouts if settings.broker_url else {"polling_interval": 0.01},
        task_ignore_result=True,
        task_publish_retry=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        # A message costs nothing to lose, and a limit here makes the in-memory consumer nap for seconds.
        worker_prefetch_multiplier=1 if settings.broker_url else 0,
    )
    return celery


class Dispatcher(threading.Thread):
    """Every process has one, so that work starts at once wherever it was made due."""

    def __init__(self, database: Database, celery: Celery) -> None:
        super().__init__(name="dispatcher", daemon=True)
        self._database, self._celery = database, celery
        self._nudged = threading.Event()
        self._stopping = False
        database.on_due = self._nudged.set

    def run(self) -> None:
        while not self._stopping:
            self._nudged.clear()
            try:
                pause = self._send_due()
            except (DatabaseDown, OperationalError, OSError) as error:
                log.warning("cannot send jobs", error=str(error))
                pause = POLL_SECONDS * 4
            except Exception:
                log.exception("cannot send jobs")
                pause = POLL_SECONDS * 4
            self._nudged.wait(pause)

    def stop(self) -> None:
        self._stopping = True
        self._nudged.set()

    def _send_due(self) -> float:
        """Returns how long nothing more will be due."""
        now = datetime.now(UTC)
        with self._database.read() as connection:
            due_at = jobs.next_due(connection, now)
        if due_at != now:
            return min(POLL_SECONDS, (due_at - now).total_seconds()) if due_at else POLL_SECONDS
        with self._database.write() as connection:
            taken = jobs.take_due(connection, now)
            looks = {key for kind, key in taken if kind is JobKind.RECONCILE}
            unhurried = looks - deliveries.with_comments(connection, looks)
        for kind, key in taken:
            queue = INTAKE if kind is JobKind.RECONCILE and key in unhurried else kind.queue
            self._celery.send_task(TASK, args=(kind, key), queue=queue)
        return 0.005
