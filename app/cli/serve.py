"""`menshen serve` and `menshen worker`."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import ConfigFile
from app.domain.errors import FaultyFile, MenshenError

if TYPE_CHECKING:
    from app.config.settings import Settings
    from app.service.runtime import Runtime


def serve(
    config: ConfigFile = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Run the service. With no broker in the settings, it does the workers' jobs too."""
    from app.config.settings import load_settings

    settings = load_settings(config)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise MenshenError(f"cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}") from None
    with listener, _running(settings, work=settings.broker_url is None) as (runtime, _):
        import structlog
        import uvicorn

        from app.service.access_sessions import first_link
        from app.web.application import create_application

        application = create_application(runtime)
        options = uvicorn.Config(
            application,
            log_config=None,
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=10,
            # Gitea reuses idle connections and never retries, so one that we close just then loses a webhook.
            timeout_keep_alive=600,
        )
        address = f"http://{host}:{listener.getsockname()[1]}"
        structlog.get_logger().info("serving", address=address)
        if link := first_link(runtime, address):
            structlog.get_logger().info("sign in to the dashboard as admin, once, within a day", link=link)
        uvicorn.Server(options).run([listener])


def worker(config: ConfigFile = None) -> None:
    """Run a Celery worker, for a service on PostgreSQL and Redis."""
    from app.config.settings import load_settings

    settings = load_settings(config)
    if settings.broker_url is None:
        raise MenshenError(
            "broker_url: a separate worker needs Redis; without it, `menshen serve` does the work"
        )
    with _running(settings, work=True) as (_, told_to_stop):
        told_to_stop.wait()


@contextmanager
def _running(settings: "Settings", *, work: bool) -> Iterator[tuple["Runtime", threading.Event]]:
    from app.render.templates import override_faults
    from app.service.dispatch import Dispatcher, new_celery
    from app.service.logs import set_up_logging
    from app.service.runtime import Runtime
    from app.service.start import prepare

    if settings.templates_dir and (fault := next(override_faults(settings.templates_dir), None)):
        raise FaultyFile(fault)
    set_up_logging(settings)
    runtime = Runtime(settings)
    prepare(runtime)
    with ExitStack() as stack:
        if work:
            from workers.start import working

            stack.enter_context(working(runtime))
        dispatcher = Dispatcher(runtime.database, new_celery(settings))
        dispatcher.start()
        stack.callback(dispatcher.stop)
        # uvicorn raises the signal again once it has stopped, and the jobs under way must still drain.
        told_to_stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: told_to_stop.set())
        yield runtime, told_to_stop
