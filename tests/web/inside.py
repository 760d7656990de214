"""The dashboard inside the test's own process, with no worker. It starts at once."""

import asyncio
from datetime import UTC, datetime, timedelta

import httpx

from app.config.settings import Settings
from app.demo.process import free_port
from app.domain.pull import RepositoryInfo
from app.service import access_sessions
from app.service.runtime import Runtime
from app.store import repositories
from app.store.migrate import migrate
from app.web.dashboard.site import create_dashboard


class Inside:
    def __init__(self, **settings):
        self.settings, self.runtime = settings, Runtime(Settings(**settings))
        migrate(self.runtime.database)
        self._application = create_dashboard(self.runtime)
        self.site = self._application.state.site

    def register(self, *names, private=False):
        """As the forge last listed them."""
        with self.runtime.database.write() as connection:
            repositories.save_forge(connection, "main", datetime.now(UTC) - timedelta(days=365))
            return [
                repositories.register(connection, "main", RepositoryInfo(name, private, "main"), None)
                for name in names
            ]

    def sight(self, viewer, *names):
        """With no cache in the way."""
        return self.site.visibility.among(viewer, self.register(*names), max_age=0)

    def stranger(self, **headers):
        return httpx.Client(
            base_url="http://menshen.test",
            transport=httpx.MockTransport(lambda request: asyncio.run(self._answer(request))),
            headers={"Accept-Language": "en", **headers},
            follow_redirects=True,
            trust_env=False,
        )

    def operator(self):
        client = self.stranger()
        client.get(access_sessions.make_link(self.runtime, ""))
        return client

    def script(self, *patterns):
        token = access_sessions.make_token(
            self.runtime, "script", timedelta(days=1), admin=False, repositories=patterns
        )
        return self.stranger(Authorization=f"Bearer {token}")

    async def _answer(self, request):
        answer = await httpx.ASGITransport(self._application).handle_async_request(request)
        return httpx.Response(answer.status_code, headers=answer.headers, content=await answer.aread())


def forge_that_is_down(**settings):
    main = {
        "kind": "gitea",
        "url": f"http://127.0.0.1:{free_port()}",
        "token": "t",
        "repositories": ["acme/*"],
    }
    return {"main": main | settings}
