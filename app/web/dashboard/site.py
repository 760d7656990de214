"""The dashboard as an application of its own, so that none of its middleware stands in a webhook's way."""

from importlib.metadata import version

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.domain.errors import MenshenError
from app.render.translations import catalogue
from app.service.interventions import Refusal
from app.service.runtime import Runtime
from app.store.database import DatabaseDown
from app.web import callbacks
from app.web.bodies import read_body
from app.web.dashboard import api_guide, html, routes, sign_in
from app.web.dashboard.visit import Site, Visit, current_visit, is_for_api

MAX_BODY_BYTES = 16 * 1024
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
log = structlog.get_logger()


def create_dashboard(runtime: Runtime) -> ASGIApp:
    application = FastAPI(
        title="Menshen", version=version("menshen"), docs_url=None, redoc_url=None, redirect_slashes=False
    )
    application.state.runtime, application.state.site = runtime, Site(runtime)
    # The callbacks are served before a request gets here. They are included for the OpenAPI document.
    for router in (*routes.new_routers(), sign_in.router, api_guide.router, callbacks.router):
        application.include_router(router)
    application.mount("/static", StaticFiles(directory=html.STATIC))
    for kind in (MenshenError, HTTPException, RequestValidationError):
        application.add_exception_handler(kind, _explain)
    application.add_middleware(_Guard)
    return application


class _Guard:
    """Limits what comes in, and sets the headers on all that goes out."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                lasting = scope["path"].startswith("/static/") and message["status"] < 400
                caching = {"Cache-Control": "max-age=31536000, immutable" if lasting else "no-store"}
                MutableHeaders(scope=message).update(HEADERS | caching)
            await send(message)

        async def receive_again() -> Message:
            """After the body, a response may listen for the client to go away."""
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        try:
            unread = [await read_body(Request(scope, receive), MAX_BODY_BYTES)]
            if "\0" in scope["path"] or b"%00" in scope["query_string"]:  # PostgreSQL cannot compare it
                raise HTTPException(400, "the address holds a NUL character")
        except HTTPException as error:
            await JSONResponse({"detail": error.detail}, error.status_code)(scope, receive, send_guarded)
        else:
            await self._app(scope, receive_again, send_guarded)


def _explain(request: Request, error: Exception) -> Response:
    details = []
    match error:
        case Refusal():
            refusal = error
        case RequestValidationError():
            refusal, details = Refusal(422, "bad_request"), html.mistakes(error.errors())
        case HTTPException():
            refusal = Refusal(error.status_code, "not_found" if error.status_code == 404 else "bad_request")
        case _:  # its text may name addresses inside the operator's network
            log.warning("cannot answer", path=request.scope["path"], error=str(error))
            refusal = Refusal(503, "database_down" if isinstance(error, DatabaseDown) else "forge_down")
    if is_for_api(request):
        detail = "; ".join(details) or catalogue("page")[f"error_{refusal.key}"]["en"]
        headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
        return JSONResponse({"error": refusal.key, "detail": detail}, refusal.status, headers)
    return html.error_page(_visit_of(request), refusal, details)


def _visit_of(request: Request) -> Visit:
    try:
        return getattr(request.state, "visit", None) or current_visit(request, None)
    except DatabaseDown:
        return Visit(request)
