"""What an orchestrator and Prometheus ask."""

from fastapi import APIRouter, HTTPException, Request, Response

from app.service.runtime import Runtime
from app.store import credentials

router = APIRouter(tags=["probes"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@router.get("/readyz")
def readiness(request: Request) -> dict[str, str]:
    """A delivery can be stored, which is all that a web process must be able to do."""
    with request.app.state.runtime.database.read() as connection:
        connection.exec_driver_sql("SELECT 1")
    return {"status": "ok"}


@router.get("/metrics")
def metrics(request: Request) -> Response:
    """Its counts include private repositories, so it takes an admin's API token."""
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    from app.service.metrics import Metrics

    runtime: Runtime = request.app.state.runtime
    secret = request.headers.get("authorization", "").rpartition(" ")[2]
    with runtime.database.read() as connection:
        token = credentials.find(connection, credentials.Kind.TOKEN, secret)
    if token is None or not token.admin:
        raise HTTPException(401, "give a token from `menshen token create NAME --admin` as the bearer token")
    return Response(generate_latest(Metrics(runtime)), media_type=CONTENT_TYPE_LATEST)
