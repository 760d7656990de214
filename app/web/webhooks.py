"""The receiver: verify, store, answer 202."""

import asyncio
from datetime import UTC, datetime

import structlog
from fastapi import HTTPException, Request, Response
from pydantic import TypeAdapter
from pydantic_core import from_json

from app.domain.event import Event
from app.forges.errors import MalformedPayload
from app.forges.kinds import webhooks_of
from app.service.ingest import ingest
from app.service.runtime import Runtime
from app.store.deliveries import Arrival
from app.web.bodies import read_body

MAX_BODY_BYTES = 5 * 1024 * 1024
MAX_BATCH = 200
_EVENT: TypeAdapter[Event | None] = TypeAdapter(Event | None)
log = structlog.get_logger()


class Receiver:
    """Deliveries that arrive during one commit share the next, so a burst costs few of them."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._waiting: list[tuple[Arrival, asyncio.Future[None]]] = []
        self._committer: asyncio.Task[None] | None = None

    async def receive(self, request: Request) -> Response:
        name = request.path_params["forge"]
        if (forge := self._runtime.settings.forges.get(name)) is None:
            raise HTTPException(404, "no forge has this name")
        body, webhooks = await read_body(request, MAX_BODY_BYTES), webhooks_of(forge)
        secrets = filter(None, (forge.webhook_secret, forge.previous_webhook_secret))
        if not any(webhooks.verify(request.headers, body, secret.get_secret_value()) for secret in secrets):
            raise HTTPException(401, "the signature is missing or wrong, or the forge has no webhook_secret")
        try:
            payload = from_json(body)
            if not isinstance(payload, dict):
                raise MalformedPayload("expected an object")
            event = webhooks.parse(request.headers, payload)
            # A value of the wrong type would otherwise be stored, and fail each time it was read.
            _EVENT.dump_json(event, warnings="error")
        except (ValueError, MalformedPayload) as error:
            raise HTTPException(400, f"malformed payload: {error}") from None
        if event is None or forge.mode_of(event.repository) is None:
            return Response(b'{"status":"ignored"}', 202, media_type="application/json")
        await self._commit(Arrival(name, event, datetime.now(UTC), body))
        return Response(b'{"status":"stored"}', 202, media_type="application/json")

    async def _commit(self, arrival: Arrival) -> None:
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((arrival, stored))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_waiting())
        await asyncio.shield(stored)

    async def _commit_waiting(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
            try:
                await asyncio.to_thread(self._store, [arrival for arrival, _ in batch])
            except Exception as error:
                for _, stored in batch:
                    stored.set_exception(error)
            else:
                for _, stored in batch:
                    stored.set_result(None)

    def _store(self, arrivals: list[Arrival]) -> None:
        with self._runtime.database.write() as connection:
            ingest(connection, arrivals)
        log.info("stored", deliveries=[arrival.event.id for arrival in arrivals])
