"""The FastAPI application."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from app.service.runtime import Runtime
from app.store.database import DatabaseDown
from app.web import callbacks
from app.web.webhooks import Receiver


def create_application(runtime: Runtime) -> FastAPI:
    application = FastAPI(title="Menshen", docs_url=None, redoc_url=None)
    application.state.runtime = runtime
    application.add_route("/webhooks/{forge}", Receiver(runtime).receive, methods=["POST"])
    application.include_router(callbacks.router)

    @application.get("/healthz", tags=["probes"])
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @application.exception_handler(DatabaseDown)
    async def database_down(_request: Request, _error: DatabaseDown) -> JSONResponse:
        return JSONResponse({"detail": "the database is not available"}, 503, {"Retry-After": "5"})

    return application
