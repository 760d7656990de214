"""The dashboard as an application of its own, so that none of its middleware stands in a webhook's way."""

import threading
from importlib.metadata import version

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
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

MAX_BODY_BYTES = MAX_ADDRESS_BYTES = 16 * 1024
WARM_UP_AFTER_SECONDS = 0.5
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_HTTP_KEYS = {404: "not_found", 405: "wrong_method", 413: "large_body"}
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
    # FastAPI would answer these two itself. Every other error reaches the guard.
    for kind in (HTTPException, RequestValidationError):
        application.add_exception_handler(kind, _explain)
    application.add_middleware(_Guard)
    # Later, so as not to slow the request that is loading us.
    warming = threading.Timer(WARM_UP_AFTER_SECONDS, html.warm_up, [application.state.site])
    warming.daemon = True
    warming.start()
    return application


class _Guard:
    """Limits what comes in, sets the headers on all that goes out, and explains even what nobody foresaw."""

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

        request = Request(scope, receive)
        try:
            _check_address(scope)
            unread = [await read_body(request, MAX_BODY_BYTES)]
            await self._app(scope, receive_again, send_guarded)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = await run_in_threadpool(_explain, request, error)
            await response(scope, receive, send_guarded)


def _check_address(scope: Scope) -> None:
    if len(scope["raw_path"]) + len(scope["query_string"]) > MAX_ADDRESS_BYTES:
        # The error page's own links would repeat it.
        scope.update(path="/api/v1/" if is_for_api(Request(scope)) else "/", query_string=b"")
        raise Refusal(414, "long_address")
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:  # PostgreSQL cannot compare it
        raise Refusal(400, "nul_in_address")


def _explain(request: Request, error: Exception) -> Response:
    refusal = _as_refusal(request, error)
    details = html.mistakes(error.errors()) if isinstance(error, RequestValidationError) else []
    if is_for_api(request):
        detail = "; ".join(details) or catalogue("page")[f"error_{refusal.key}"]["en"]
        headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
        return JSONResponse({"error": refusal.key, "detail": detail}, refusal.status, headers)
    return html.page(_visit_of(request), "error", refusal.status, refusal=refusal, details=details)


def _as_refusal(request: Request, error: Exception) -> Refusal:
    """An error's own text is only logged, since it may name addresses inside the operator's network."""
    match error:
        case Refusal():
            return error
        case RequestValidationError():
            return Refusal(422, "bad_request")
        case HTTPException():
            return Refusal(error.status_code, _HTTP_KEYS.get(error.status_code, "bad_request"))
        case MenshenError():
            log.warning("cannot answer", path=request.scope["path"], error=str(error))
            return Refusal(503, "database_down" if isinstance(error, DatabaseDown) else "forge_down")
    log.error("cannot answer", path=request.scope["path"], exc_info=error)
    return Refusal(500, "our_fault")


def _visit_of(request: Request) -> Visit:
    try:
        return getattr(request.state, "visit", None) or current_visit(request, None)
    except Exception:  # finding out who is asking may be the very thing that failed
        return Visit(request)
