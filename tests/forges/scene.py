"""One repository on a forge, with a pull request from a fork and an adapter that is signed in as the bot."""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from app.config.forge_settings import ForgeSettings
from app.domain.pull import PullRef, RepositoryRef
from app.forges.kinds import connect, webhooks_of
from tests.community import SECRET, eventually

LINES = "".join(f"x{n} = {n}\n" for n in range(1, 41))


class Scene:
    def __init__(self, kind, server, admin):
        self.kind, self.server, self.admin = kind, server, admin
        tag = secrets.token_hex(3)
        # Capitals, since our own logins have none.
        people = (admin.create_user(f"{name}-{tag}") for name in ("Bot", "Author", "Owner", "Reader"))
        self.bot, self.author, self.owner, self.reader = people
        self.organisation, self.repository = f"acme-{tag}", f"acme-{tag}/app"
        admin.create_organisation(self.organisation, [self.bot])
        admin.create_repository(self.repository, {"app.py": LINES})
        admin.add_collaborator(self.repository, self.owner)
        admin.add_collaborator(self.repository, self.reader, "read")
        self.forge = self.connect()

    def connect(self, budget=None, **changes):
        given = {"kind": self.kind, "url": self.server.url, "token": self.bot.token, "repositories": ["*/*"]}
        return connect("main", ForgeSettings(**given | changes), budget)

    def open_pull(self, title="Change x3", body=""):
        self.fork = self.author.fork(self.repository)
        self.head = self.author.commit(self.fork, "fix", {"app.py": LINES.replace("= 3\n", "= -3\n")})
        self.pull = self.author.open_pull(self.repository, f"{self.author.login}:fix", title, body)
        self.ref = PullRef(RepositoryRef("main", self.repository), self.pull.number)
        return self

    def push(self):
        self.head = self.author.commit(self.fork, "fix", {"more.py": f"y = '{secrets.token_hex()}'\n"})
        return self.head


class Receiver(HTTPServer):
    """Reads a scene's deliveries as the service would."""

    def __init__(self, scene):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.webhooks, self.events = webhooks_of(scene.forge.settings), []
        self.url = f"http://127.0.0.1:{self.server_port}/webhooks/main"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next(self, wanted):
        event = eventually(lambda: next(filter(wanted, self.events), None))
        self.events.remove(event)
        return event


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body, webhooks = self.rfile.read(int(headers["content-length"])), self.server.webhooks
        if webhooks.verify(headers, body, SECRET) and (event := webhooks.parse(headers, json.loads(body))):
            self.server.events.append(event)
        self.send_response(202)
        self.end_headers()

    def log_message(self, *_):
        pass
