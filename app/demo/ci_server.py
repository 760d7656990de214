"""A small CI system that speaks the HTTP runner's protocol, for the demo and the tests."""

import hashlib
import hmac
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

import httpx

Request = dict[str, Any]


class CiServer:
    """With `build`, it runs each job that it is asked for. Without, the caller reports with `report`."""

    def __init__(self, secret: str, build: Callable[[Request, str], bool] | None = None) -> None:
        self.secret, self._build = secret, build
        self.requests: list[Request] = []
        # The status to answer with in place of taking a request.
        self.outage: int | None = None
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def report(self, request: Request, job: str, state: str) -> httpx.Response:
        return httpx.post(
            request["callback_url"],
            headers={"Authorization": f"Bearer {request['callback_token']}"},
            data={"job": job, "state": state, "url": f"{self.url}/runs/{request['run_id']}/{job}"},
            trust_env=False,
            timeout=30,
        )

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _take(self, body: bytes, signature: str) -> int:
        expected = hmac.new(self.secret.encode(), body, hashlib.sha256).hexdigest()
        if not hmac.compare_digest(signature.encode(), f"sha256={expected}".encode()):
            return 401
        if self.outage:
            return self.outage
        request = json.loads(body)
        with self._lock:
            repeated = any(earlier["run_id"] == request["run_id"] for earlier in self.requests)
            self.requests.append(request)
        if self._build and request["action"] != "stop" and not repeated:
            for job in request["jobs"]:
                threading.Thread(target=self._run, args=(self._build, request, job), daemon=True).start()
        return 202

    def _run(self, build: Callable[[Request, str], bool], request: Request, job: str) -> None:
        self._deliver(request, job, "running")
        self._deliver(request, job, "passed" if build(request, job) else "failed")

    def _deliver(self, request: Request, job: str, state: str) -> None:
        """As `curl --retry` would."""
        for _ in range(60):
            with suppress(httpx.TransportError):
                if not self.report(request, job, state).is_server_error:
                    return
            time.sleep(1)

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                self.send_response(server._take(body, self.headers.get("X-Menshen-Signature", "")))
                self.end_headers()

            def log_message(self, *_: Any) -> None:
                pass

        return Handler
