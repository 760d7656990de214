"""The FastAPI application."""

import asyncio

from anyio import to_thread
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from app.service.runtime import Runtime
from app.store.database import DatabaseDown
from app.web import callbacks, probes
from app.web.webhooks import Receiver

# Fewer than the database's connections, so that a crowd of readers leaves some for the webhooks.
DASHBOARD_THREADS = 12


class _Dashboard:
    """Takes what no other route does. It is loaded by its first visitor, and until then costs no memory."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._loading = runtime, asyncio.Lock()
        self._application: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._loading:
            if self._application is None:
                self._application = await asyncio.to_thread(self._load)
                to_thread.current_default_thread_limiter().total_tokens = DASHBOARD_THREADS
        await self._application(scope, receive, send)

    def _load(self) -> ASGIApp:
        from app.web.dashboard.site import create_dashboard

        return create_dashboard(self._runtime)


def create_application(runtime: Runtime) -> FastAPI:
    application = FastAPI(title="Menshen", openapi_url=None)
    application.router.default = _Dashboard(runtime)
    application.state.runtime = runtime
    application.add_route("/webhooks/{forge}", Receiver(runtime).receive, methods=["POST"])
    application.include_router(callbacks.router)
    application.include_router(probes.router)

    @application.exception_handler(DatabaseDown)
    async def database_down(_request: Request, _error: DatabaseDown) -> JSONResponse:
        return JSONResponse({"detail": "the database is not available"}, 503, {"Retry-After": "5"})

    return application
