"""Each view serves a page and the API, and each action a form and the API, so their rules cannot differ."""

from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from app.web.dashboard import actions, html
from app.web.dashboard.views import figures, guide, operations, pull, pull_list, repositories, shadow
from app.web.dashboard.visit import Visit, Visiting

VIEWS: list[tuple[str, str, Callable[..., Any]]] = [
    ("/", "overview", figures.overview),
    ("/pulls", "pulls", pull_list.pull_list),
    ("/pulls/{forge}/{owner}/{repo}/{number}", "pull", pull.pull_detail),
    ("/repositories", "repositories", repositories.repository_list),
    ("/repositories/{forge}/{owner}/{repo}", "repository", repositories.repository_detail),
    ("/repositories/{forge}/{owner}/{repo}/shadow", "shadow", shadow.shadow_report),
    ("/quality", "quality", figures.quality),
    ("/ci", "ci", figures.ci_health),
    ("/operations", "operations", operations.health),
    ("/operations/deliveries", "deliveries", operations.delivery_list),
    ("/operations/deliveries/{number}", "delivery", operations.delivery_detail),
    ("/commands", "commands", guide.command_guide),
]
ACTIONS: list[tuple[Callable[[Visit, Any], None], type[actions.Values]]] = [
    (actions.dismiss, actions.Dismissal),
    (actions.replay, actions.Replay),
    (actions.retry, actions.Retry),
    (actions.pause, actions.Pausing),
    (actions.resume, actions.Place),
]


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))


Form = Annotated[dict[str, str], Depends(_form)]


def _intended(
    visit: Visiting,
    x_csrf_token: Annotated[str, Header(description="Needed with a cookie, not with a token.")] = "",
) -> Visit:
    visit.require_intent(x_csrf_token)
    return visit


def new_routers() -> tuple[APIRouter, APIRouter]:
    pages, api = APIRouter(include_in_schema=False), APIRouter(prefix="/api/v1")
    for path, template, view in VIEWS:
        pages.api_route(path, methods=["GET", "HEAD"])(_page(template, view))
        api.get("/overview" if path == "/" else path, operation_id=view.__name__)(view)
    for action, model in ACTIONS:
        name = action.__name__
        pages.post(f"/actions/{name}")(_by_form(action, model))
        described = api.post(
            f"/actions/{name}", name=name, operation_id=name, description=action.__doc__, status_code=204
        )
        described(_by_api(action, model))
    return pages, api


def _page(template: str, view: Callable[..., Any]) -> Callable[..., Response]:
    def show(visit: Visiting, shown: Annotated[Any, Depends(view)]) -> Response:
        return html.page(visit, template, view=shown)

    return show


def _by_form(action: Callable[[Visit, Any], None], model: type[actions.Values]) -> Callable[..., Response]:
    def submit(visit: Visiting, form: Form) -> Response:
        visit.came_from = html.local_path(form.pop("back", "/"))
        visit.require_intent(form.pop("csrf", ""))
        try:
            values = model.model_validate(form)
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        action(visit, values)
        return html.redirect(visit, visit.came_from, notice=action.__name__)

    return submit


def _by_api(action: Callable[[Visit, Any], None], model: type[actions.Values]) -> Callable[..., None]:
    def call(visit: Annotated[Visit, Depends(_intended)], values: model) -> None:  # type: ignore[valid-type]
        action(visit, values)

    return call
