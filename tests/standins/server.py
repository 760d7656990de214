"""A stand-in's HTTP side: its API's routes, git over HTTP, and webhook deliveries."""

import base64
import hashlib
import hmac
import json
import queue
import re
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx

from tests.standins.bare import ENVIRONMENT
from tests.standins.world import Pull, Repository, User, World


@dataclass
class Call:
    """One request to the API. `path` leaves out the API's root."""

    method: str
    path: str
    query: dict
    headers: dict
    body: object
    at: float = field(default_factory=time.time)
    user: User | None = None
    repository: Repository | None = None
    pull: Pull | None = None
    reply: "Reply | None" = None

    def __repr__(self):
        return f"{self.method} {self.path}"


@dataclass
class Reply(Exception):
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


def route(method, template):
    """A handler is given the call, with its repository and pull request found, and the other blanks."""
    template = template.replace("P/", "R/pulls/{number}/").replace("R/", "/repos/{repo}/").rstrip("/")
    shapes = {"repo": "[^/]+/[^/]+", "number": r"\d+", "branch": ".+"}
    pattern = re.sub(r"{(\w+)}", lambda blank: f"(?P<{blank[1]}>{shapes.get(blank[1], '[^/]+')})", template)

    def mark(handler):
        handler.routes = [*getattr(handler, "routes", ()), (method, re.compile(pattern))]
        return handler

    return mark


def signature(secret, body):
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


class StandIn(World):
    kind: str
    api_root: str

    def __init__(self, folder):
        super().__init__(folder)
        self.calls = []
        self.deliveries = []  # the headers and body of each, lost or not
        self.loses_webhooks = False
        self._interceptions = []
        self._outbox = queue.Queue()
        handlers = (getattr(type(self), name) for name in dir(type(self)))
        self._routes = [(*each, handler) for handler in handlers for each in getattr(handler, "routes", ())]

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.forge = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        threading.Thread(target=self._deliver, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._outbox.put(None)
        self._http.shutdown()
        self._http.server_close()

    def intercept(self, method, pattern, action):
        """Runs `action(answer)` in place of the next such call. `answer()` gives the usual reply."""
        self._interceptions.append((method, pattern, action))

    def calls_by(self, login):
        return [call for call in self.calls if call.user and call.user.login == login]

    def deliver(self, url, headers, body):
        self.deliveries.append((headers, body))
        if not self.loses_webhooks:
            self._outbox.put((url, {"Content-Type": "application/json", **headers}, body))

    def wait_for_deliveries(self):
        self._outbox.join()

    def error(self, status, message):
        raise NotImplementedError

    def admit(self, call):
        """Sets `call.user`, or raises the refusal."""
        raise NotImplementedError

    def finish(self, call, reply):
        return reply

    def user_with(self, token):
        return next((user for user in self.users.values() if user.token == token), None)

    def require(self, call, *permissions):
        if self.permission(call.repository, call.user.login) not in permissions:
            raise self.error(403, "Forbidden")

    def found(self, items):
        for item in items:
            return item
        raise self.error(404, "Not Found")

    def answer(self, call):
        with self.lock:
            self.calls.append(call)
            try:
                self.admit(call)
                reply = self._intercepted(call)
            except Reply as refusal:
                reply = refusal
            call.reply = self.finish(call, reply)
            return call.reply

    def serve_git(self, method, name, address, headers, body):
        repository = self.repositories.get(name)
        credentials = base64.b64decode(headers.get("authorization", "").removeprefix("Basic ")).decode()
        user = self.user_with(credentials.partition(":")[2])
        pushing = "git-receive-pack" in address.geturl()
        if repository is None:
            return 404, {}, b""
        if (pushing or repository.private) and user is None:
            return 401, {"WWW-Authenticate": "Basic"}, b""
        if (pushing and not self.can_push(repository, user)) or not self._visible(repository, user):
            return 403, {}, b""
        request = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("git-protocol", ""),
            "REQUEST_METHOD": method,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("content-encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"],
            input=body,
            env={**ENVIRONMENT, **request},
            capture_output=True,
            check=False,
        )
        if pushing and method == "POST":
            with self.lock:
                self.branches_moved(user, repository)
        top, _, content = done.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in top.decode().splitlines())
        return int(fields.pop("Status", "200")[:3]), fields, content

    def _visible(self, repository, user):
        return not repository.private or self.permission(repository, user.login)

    def _intercepted(self, call):
        for interception in self._interceptions:
            method, pattern, action = interception
            if method == call.method and re.search(pattern, call.path):
                self._interceptions.remove(interception)
                return action(lambda: self._dispatch(call))
        return self._dispatch(call)

    def _dispatch(self, call):
        matches = (
            (pattern.fullmatch(call.path), run) for verb, pattern, run in self._routes if verb == call.method
        )
        match, handler = self.found(each for each in matches if each[0])
        blanks = {name: unquote(value) for name, value in match.groupdict().items()}
        if name := blanks.pop("repo", None):
            named = (each for each in self.repositories.values() if each.name.lower() == name.lower())
            call.repository = self.found(each for each in named if self._visible(each, call.user))
        if number := blanks.pop("number", None):
            call.pull = self.found(filter(None, [call.repository.pulls.get(int(number))]))
        result = handler(self, call, **blanks)
        return result if isinstance(result, Reply) else Reply(201 if call.method == "POST" else 200, result)

    def _deliver(self):
        with httpx.Client(trust_env=False, timeout=10) as client:
            for url, headers, body in iter(self._outbox.get, None):
                with suppress(httpx.TransportError):  # neither forge is known to try again
                    client.post(url, headers=headers, content=body)
                self._outbox.task_done()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        forge, address, body = self.server.forge, urlsplit(self.path), self._body()
        headers = {name.lower(): value for name, value in self.headers.items()}
        if repository := re.match(r"/([^/]+/[^/]+)\.git/", address.path):
            self._send(*forge.serve_git(self.command, repository[1], address, headers, body))
        elif address.path.startswith(forge.api_root):
            as_json = headers.get("content-type") == "application/json"
            data = json.loads(body) if as_json else dict(parse_qsl(body.decode()))
            path = address.path.removeprefix(forge.api_root)
            reply = forge.answer(Call(self.command, path, dict(parse_qsl(address.query)), headers, data))
            content = b"" if reply.body is None else json.dumps(reply.body, ensure_ascii=False).encode()
            self._send(reply.status, {"Content-Type": "application/json", **reply.headers}, content)
        else:
            self._send(404, {}, b"")

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _send(self, status, headers, content):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(content)
