"""What stands between a bot and Gitea: a relay for the webhooks, and a tap that times the API calls."""

import asyncio
import http.client
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_REQUEST_LINE = re.compile(rb"(GET|POST|PATCH|PUT|DELETE) (\S+) HTTP/1")


@dataclass
class Call:
    method: str
    path: str
    started: float
    sent: bytes = b""
    answered: float | None = None
    status: int = 0


class Tap:
    """Passes bytes through unchanged, and notes when each request began and when its answer did."""

    def __init__(self, port: int) -> None:
        self.calls: list[Call] = []
        self._port, self._loop = port, asyncio.new_event_loop()
        server = self._loop.run_until_complete(asyncio.start_server(self._connect, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _connect(self, from_bot: asyncio.StreamReader, to_bot: asyncio.StreamWriter) -> None:
        from_forge, to_forge = await asyncio.open_connection("127.0.0.1", self._port)
        own: list[Call] = []

        def sending(data: bytes) -> None:
            if line := _REQUEST_LINE.match(data):
                own.append(Call(line[1].decode(), line[2].decode(), time.monotonic()))
                self.calls.append(own[-1])
            own[-1].sent += data

        def answering(data: bytes) -> None:
            if own[-1].answered is None:
                own[-1].status, own[-1].answered = int(data[9:12]), time.monotonic()

        async def pump(reader, writer, note) -> None:
            with suppress(ConnectionError):
                while data := await reader.read(1 << 18):
                    note(data)
                    writer.write(data)
                    await writer.drain()
            writer.close()

        await asyncio.gather(pump(from_bot, to_forge, sending), pump(from_forge, to_bot, answering))


@dataclass
class Delivery:
    headers: dict[str, str]
    body: bytes

    @property
    def payload(self) -> dict:
        return json.loads(self.body)


class Relay:
    """Keeps what people cause until the benchmark sends it on, which leaves Gitea's own delay out.

    The echoes of the bot's own writes pass at once, as they would in use.
    """

    def __init__(self, bot_login: str) -> None:
        self.port, self.path = 0, ""
        self._held: list[Delivery] = []
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                delivery = Delivery(dict(self.headers), self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(202)
                self.end_headers()
                if delivery.payload["sender"]["login"] == bot_login:
                    threading.Thread(target=relay.send, args=(delivery,)).start()
                else:
                    relay._held.append(delivery)

            def log_message(self, *_: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def take(self, action: str, number: int) -> Delivery:
        for _ in range(6000):
            for delivery in self._held[:]:
                payload = delivery.payload
                if (payload.get("action"), (payload.get("pull_request") or {}).get("number")) == (
                    action,
                    number,
                ):
                    self._held.remove(delivery)
                    return delivery
            time.sleep(0.02)
        raise TimeoutError(f"Gitea sent no {action} for pull request {number}")

    def send(self, delivery: Delivery) -> float:
        """Returns how long the acknowledgement took."""
        began, connection = time.monotonic(), http.client.HTTPConnection("127.0.0.1", self.port)
        with suppress(ConnectionError):  # an echo can come after the bot has stopped
            connection.request("POST", self.path, delivery.body, delivery.headers)
            connection.getresponse().read()
        connection.close()
        return time.monotonic() - began
