"""Where CI jobs report."""

import asyncio
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, ValidationError

from app.service.callbacks import BadReport, Forged, take_report
from app.web.bodies import read_body

MAX_BODY_BYTES = 16 * 1024
router = APIRouter(tags=["ci"])


class Report(BaseModel):
    job: str | None = None
    state: str = ""
    url: str | None = Field(None, max_length=1000)


@router.post("/ci/runs/{run_id}")
async def report(run_id: str, request: Request) -> dict[str, str]:
    """Takes `job`, `state` and `url`, as a form or as JSON, with the run's token as the bearer token."""
    body = await read_body(request, MAX_BODY_BYTES)
    try:
        # curl -d calls JSON a form, so the body itself decides.
        is_json = body.lstrip().startswith(b"{")
        said = Report.model_validate_json(body) if is_json else Report(**dict(parse_qsl(body.decode())))
    except (ValidationError, UnicodeDecodeError):
        raise HTTPException(400, "send job, state and url, as a form or as JSON") from None
    token = request.headers.get("authorization", "").rpartition(" ")[2]
    try:
        taken = await asyncio.to_thread(
            take_report, request.app.state.runtime, run_id, token, said.job, said.state, said.url
        )
    except Forged as error:
        raise HTTPException(401, str(error)) from None
    except BadReport as error:
        raise HTTPException(400, str(error)) from None
    return {"status": "recorded" if taken else "ignored"}
