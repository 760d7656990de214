"""A scripted OpenAI-compatible server on loopback. It tests the plumbing, and knows nothing about code."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

CHUNK_CHARACTERS = 400


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    authorization: str = ""

    @property
    def system(self) -> str:
        return str(self.body["messages"][0]["content"])

    @property
    def user(self) -> str:
        return str(self.body["messages"][-1]["content"])

    @property
    def text(self) -> str:
        return "\n".join(str(message["content"]) for message in self.body["messages"])

    @property
    def purpose(self) -> str:
        """By the form of answer that Menshen asks for. Empty for another program's prompt."""
        forms = {'{"findings"': "find", '{"verdicts"': "verify", '{"summary"': "summary"}
        return next((purpose for form, purpose in forms.items() if f"\n{form}" in self.system), "")

    @property
    def changes(self) -> dict[str, str]:
        """For a `find`, each file's excerpts."""
        section = f"\n{self.user}".partition("\n# Changes")[2].partition("\n\n# ")[0]
        files = (part.partition("\n") for part in section.split("\n## ")[1:])
        return {re.sub(r" \((added|deleted|renamed from .*)\)$", "", path): text for path, _, text in files}


@dataclass(frozen=True)
class Reply:
    # With an error status, the body.
    text: str = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    reasoning: str = ""
    # None ends the stream with no last event, as a lost connection does.
    finish_reason: str | None = "stop"
    usage: Mapping[str, Any] | None = None
    streams: bool = True
    # Before each chunk.
    pause_seconds: float = 0


Script = Callable[[Request], Reply | Mapping[str, Any] | str]


def agreeable(request: Request, findings: list[dict[str, Any]] | None = None) -> dict[str, Any]:
    """Reads every file, reports those of `findings` that it was shown, and confirms every claim."""
    if request.purpose == "verify":
        numbers = re.findall(r"^# Claim (\d+)", request.user, re.MULTILINE)
        return {"verdicts": [{"claim": int(number), "verdict": "confirmed"} for number in numbers]}
    if request.purpose == "summary":
        return {"summary": "A scripted summary.", "changes": [{"label": "Scripted", "detail": "A detail."}]}
    changes = request.changes
    return {
        "findings": [finding for finding in findings or () if finding["path"] in changes],
        "files": [
            {"path": path, "change": "A scripted note.", "verdict": "A scripted verdict."} for path in changes
        ],
    }


class ModelServer:
    """Runs inside a `with` block. `script` may be replaced at any time, and may block."""

    def __init__(self, script: Script = agreeable) -> None:
        self.script = script
        self.requests: list[Request] = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def take(self) -> list[Request]:
        """The requests since the last time."""
        requests, self.requests = self.requests, []
        return requests


class _Server(ThreadingHTTPServer):
    owner: ModelServer
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may hang up on a slow answer
            super().handle()

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self._whole(Reply(status=404), '{"detail": "Not Found"}')
        request = Request(body, self.headers.get("Authorization", ""))
        self.server.owner.requests.append(request)
        reply = self.server.owner.script(request)
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))
        if reply.status != 200:
            return self._whole(reply, reply.text)
        if reply.streams and body.get("stream"):
            return self._stream(reply)
        message = {"role": "assistant", "content": reply.text}
        choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
        return self._whole(
            reply, json.dumps({"object": "chat.completion", "choices": [choice], "usage": reply.usage})
        )

    def _begin(self, reply: Reply, headers: Mapping[str, str]) -> None:
        self.send_response(reply.status)
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _whole(self, reply: Reply, text: str) -> None:
        self._begin(reply, {"Content-Type": "application/json", "Content-Length": str(len(text.encode()))})
        self.wfile.write(text.encode())

    def _stream(self, reply: Reply) -> None:
        self._begin(reply, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for data in _events(reply):
            time.sleep(reply.pause_seconds)
            event = f"data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _events(reply: Reply) -> Iterator[str]:
    def chunk(delta: dict[str, str], finish_reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return json.dumps({"object": "chat.completion.chunk", "choices": [choice]}, ensure_ascii=False)

    for name, text in (("reasoning_content", reply.reasoning), ("content", reply.text)):
        for start in range(0, len(text), CHUNK_CHARACTERS):
            yield chunk({name: text[start : start + CHUNK_CHARACTERS]})
    if reply.finish_reason:
        yield chunk({}, reply.finish_reason)
        if reply.usage:
            yield json.dumps({"object": "chat.completion.chunk", "choices": [], "usage": reply.usage})
        yield "[DONE]"
