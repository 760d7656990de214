"""The API's reference, made from its OpenAPI document. The usual viewers need a CDN and inline scripts."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Response

from app.web.dashboard import html
from app.web.dashboard.visit import Visiting

router = APIRouter(include_in_schema=False)


@router.get("/api/docs")
def reference(visit: Visiting) -> Response:
    return html.page(visit, "api", document=visit.request.app.openapi(), type_of=_type_of)


def _type_of(schema: Mapping[str, Any]) -> list[tuple[str, bool]]:
    """A schema in a few words, each marked if it is the name of another."""
    if "$ref" in schema:
        return [(schema["$ref"].rpartition("/")[2], True)]
    if "anyOf" in schema:
        return [word for option in schema["anyOf"] for word in ((" | ", False), *_type_of(option))][1:]
    if "enum" in schema:
        return [(" | ".join(f'"{value}"' for value in schema["enum"]), False)]
    if "items" in schema:
        return [*_type_of(schema["items"]), ("[]", False)]
    if isinstance(values := schema.get("additionalProperties"), dict):
        return [
            ("{", False),
            *_type_of(schema.get("propertyNames", {"type": "string"})),
            (": ", False),
            *_type_of(values),
            ("}", False),
        ]
    return [(schema.get("format") or schema.get("type", "any"), False)]
