"""Rendering a page, and sending a browser on to another."""

import re
import zlib
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, pass_context

from app.render.templates import new_environment
from app.render.translations import TEMPLATES, catalogue
from app.web.dashboard import charts, wording
from app.web.dashboard.visit import Site, Visit

STATIC = TEMPLATES / "pages" / "static"
NOTICE = "notice"
PREFERENCES = {"lang": ("zh", "en"), "theme": ("light", "dark", "auto")}
_YEAR = 365 * 86400


def page(visit: Visit, template: str, status: int = 200, **values: object) -> Response:
    site, query = visit.site, visit.request.query_params
    kept = {name: value for name, value in query.items() if value and name not in (*PREFERENCES, "code")}
    path = quote(visit.request.scope["path"]) if visit.request.method == "GET" else "/"

    def here(**changes: object) -> str:
        """This page, less the prefix. An empty value takes its parameter away."""
        return _address(path, kept | changes)

    environment = _environment(site.prefix, visit.runtime.settings.templates_dir)
    body = environment.get_template(f"pages/{template}.html").render(
        values,
        visit=visit,
        language=visit.language,
        t=partial(wording.say, visit.language),
        amount=partial(wording.amount, visit.language),
        label=partial(wording.label, visit.language),
        viewer=visit.viewer,
        settings=visit.runtime.settings,
        template=template,
        query=kept,
        here=here,
        back=local_path(query.get("back", "/")) if path.startswith("/sign-in") else visit.came_from or here(),
        ago=partial(wording.ago, visit.language, visit.now),
        theme=visit.preference("theme"),
        notice=visit.cookie(NOTICE) if f"done_{visit.cookie(NOTICE)}" in catalogue("page") else None,
    )
    response = HTMLResponse(body, status)
    for name, choices in PREFERENCES.items():
        if query.get(name) in choices:
            site.set_cookie(response, name, query[name], _YEAR)
    if visit.cookie(NOTICE):
        site.set_cookie(response, NOTICE, "", 0)
    return response


def warm_up(site: Site) -> None:
    """Compiles the templates and the usual lexers, which each page's first visitor would wait for."""
    environment = _environment(site.prefix, site.runtime.settings.templates_dir)
    for path in (TEMPLATES / "pages").glob("*.html"):
        environment.get_template(f"pages/{path.name}")
    for name in ("a.py", "a.cpp"):
        wording.highlighted(name, "")


def mistakes(errors: Iterable[Mapping[str, Any]]) -> list[str]:
    return [f"{error['loc'][-1]}: {error['msg']}" for error in errors]


def redirect(visit: Visit, path: str, notice: str = "") -> Response:
    response = RedirectResponse(visit.site.prefix + local_path(path), 303)
    if notice:
        visit.site.set_cookie(response, NOTICE, notice, 30)
    return response


def local_path(path: str) -> str:
    """Browsers read `//host` and `/\\host` as another site."""
    return path if re.fullmatch(r"/(?!/)[!-\[\]-~]{0,2000}", path) else "/"


def _address(path: str, query: Mapping[str, object]) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, safe=":/@")
    return f"{path}?{given}" if given else path


@cache
def _environment(prefix: str, overrides: Path | None) -> Environment:
    def url(*parts: object, **query: object) -> str:
        return prefix + _address(quote("/" + "/".join(map(str, parts))), query)

    @cache
    def static(name: str) -> str:
        return url("static", name, v=f"{zlib.crc32((STATIC / name).read_bytes()):x}")

    environment = new_environment(overrides)
    environment.globals.update(
        prefix=prefix,
        url=url,
        static=static,
        lay_out=charts.lay_out,
        excerpt=wording.excerpt,
        highlighted=wording.highlighted,
    )
    environment.filters.update(
        said=lambda reason: wording.from_markdown(reason.text),
        markdown=wording.from_markdown,
        prose=pass_context(lambda page, phrase: wording.prose(phrase.in_language(page["language"]))),
        duration=pass_context(lambda page, seconds: wording.duration(page["language"], seconds)),
        pair=lambda value: (value, value),
        percent=wording.percent,
        number=wording.number,
    )
    # What a runner or a check gives as its address is not ours.
    environment.tests["web_address"] = lambda value: bool(value) and value.startswith(("http://", "https://"))
    return environment
