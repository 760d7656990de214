"""Signing in and out."""

import hmac
from urllib.parse import parse_qsl, urlencode

import structlog
from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from app.domain.errors import MenshenError
from app.domain.pull import RepositoryRef
from app.service.access_sessions import SESSION_LIFE
from app.service.interventions import Refusal
from app.store.credentials import new_secret
from app.web.dashboard import html
from app.web.dashboard.routes import Form
from app.web.dashboard.visit import SESSION, Visit, Visiting

# The cookie that ties the forge's answer to the browser that asked.
ATTEMPT, ATTEMPT_SECONDS = "attempt", 900
router = APIRouter(include_in_schema=False)
log = structlog.get_logger()


@router.get("/sign-in")
def choose(visit: Visiting) -> Response:
    return html.page(visit, "sign_in")


@router.get("/sign-in/link")
def by_link(visit: Visiting, code: str = "") -> Response:
    if secret := visit.site.sessions.open_with_link(code):
        return _welcome(visit, secret, "/")
    if visit.viewer.admin:
        return html.redirect(visit, "/")
    raise Refusal(401, "bad_link")


@router.get("/sign-in/{forge}/start")
def start(visit: Visiting, forge: str, back: str = "/") -> Response:
    if forge not in visit.runtime.settings.dashboard.oauth:
        raise Refusal(404, "not_found")
    state, verifier = new_secret(), new_secret()
    private = any(item.private and RepositoryRef.from_key(item.key).forge == forge for item in visit.served)
    response = RedirectResponse(
        visit.site.sessions.oauth(forge).consent_url(state, verifier, private=private), 303
    )
    attempt = {"forge": forge, "state": state, "verifier": verifier, "back": html.local_path(back)}
    visit.site.set_cookie(response, ATTEMPT, urlencode(attempt), ATTEMPT_SECONDS)
    return response


@router.get("/sign-in/{forge}/callback")
def finish(visit: Visiting, forge: str, state: str = "", code: str = "") -> Response:
    attempt, sessions = dict(parse_qsl(visit.cookie(ATTEMPT))), visit.site.sessions
    ours = attempt.get("forge") == forge and forge in visit.runtime.settings.dashboard.oauth
    if not (ours and state and hmac.compare_digest(state.encode(), attempt.get("state", "").encode())):
        raise Refusal(401, "stale_sign_in")
    if not code:
        raise Refusal(401, "sign_in_declined")
    try:
        secret = sessions.open_with_grant(
            forge, sessions.oauth(forge).exchange(code, attempt.get("verifier", ""))
        )
    except MenshenError as error:
        log.warning("cannot sign somebody in", forge=forge, error=str(error))
        raise Refusal(502, "sign_in_failed") from None
    response = _welcome(visit, secret, attempt.get("back", "/"))
    visit.site.set_cookie(response, ATTEMPT, "", 0)
    return response


@router.post("/sign-out")
def sign_out(visit: Visiting, form: Form) -> Response:
    visit.require_intent(form.get("csrf", ""))
    visit.site.sessions.close(visit.cookie(SESSION))
    response = html.redirect(visit, "/")
    visit.site.set_cookie(response, SESSION, "", 0)
    return response


def _welcome(visit: Visit, secret: str, back: str) -> Response:
    if visit.viewer.name:
        visit.site.sessions.close(visit.cookie(SESSION))
    response = html.redirect(visit, back)
    visit.site.set_cookie(response, SESSION, secret, SESSION_LIFE.total_seconds())
    return response
