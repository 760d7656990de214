"""Starting and stopping builds. The labels and docs runners need neither, so they are not here."""

import hashlib
import hmac
import json
import time
from typing import Protocol

import httpx

from app.config.settings import RunnerSettings
from app.domain.ci import Cause, Run
from app.domain.errors import MenshenError, Unavailable
from app.domain.pull import PullRef
from app.forges.errors import Rejected
from app.forges.forge import Forge

TIMEOUT = httpx.Timeout(10, connect=3)


class RunnerDown(Unavailable):
    """The request is known not to have been taken."""


class RunRefused(MenshenError):
    """Asking again would not help."""


class Runner(Protocol):
    """Either call may also raise `Unavailable`, after which nobody knows whether it arrived."""

    def start(self, pull: PullRef, run: Run) -> None: ...

    def stop(self, pull: PullRef, run: Run) -> None: ...


class ChecksRunner:
    def __init__(self, forge: Forge) -> None:
        self._forge = forge

    def start(self, pull: PullRef, run: Run) -> None:
        try:
            self._forge.restart_checks(pull.repository.name, run.requested)
        except Rejected as error:
            raise RunRefused(error.reason) from None

    def stop(self, pull: PullRef, run: Run) -> None:
        try:
            self._forge.cancel_checks(pull.repository.name, run.requested)
        except Rejected as error:
            raise RunRefused(error.reason) from None


def callback_token(runner: RunnerSettings, run_id: str) -> str:
    return _sign(runner, f"callback {run_id}".encode())


class HttpRunner:
    def __init__(self, settings: RunnerSettings, forge: Forge, public_url: str) -> None:
        self._settings, self._forge, self._public_url = settings, forge, public_url

    def start(self, pull: PullRef, run: Run) -> None:
        callback = {
            "callback_url": f"{self._public_url}/ci/runs/{run.id}",
            "callback_token": callback_token(self._settings, run.id),
        }
        self._send("retry" if run.cause is Cause.RETRY else "start", pull, run, callback)

    def stop(self, pull: PullRef, run: Run) -> None:
        self._send("stop", pull, run, {})

    def _send(self, action: str, pull: PullRef, run: Run, extra: dict[str, str]) -> None:
        remote = self._forge.remote(pull.repository.name)
        request = {
            "action": action,
            "run_id": run.id,
            "pipeline": run.pipeline,
            "jobs": [job.name for job in run.requested],
            "repository": pull.repository.name,
            "number": pull.number,
            "clone_url": remote.url,
            "ref": remote.pull_ref.format(number=pull.number),
            "head": run.head,
            "target": run.target,
            "target_head": run.target_head,
            "requested_by": run.requested_by,
            "sent_at": int(time.time()),
            **extra,
        }
        body = json.dumps(request).encode()
        headers = {
            "Content-Type": "application/json",
            "X-Menshen-Signature": f"sha256={_sign(self._settings, body)}",
        }
        # The address may hold a token, and these errors are shown on the pull request.
        try:
            status = httpx.post(
                self._settings.url, content=body, headers=headers, timeout=TIMEOUT
            ).status_code
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise RunnerDown("no connection") from None
        except httpx.TransportError as error:
            raise Unavailable(type(error).__name__) from None
        if status in (408, 429, 503):
            raise RunnerDown(f"HTTP {status}")
        if status >= 500:
            raise Unavailable(f"HTTP {status}")
        if status >= 300:
            raise RunRefused(f"HTTP {status}")


def _sign(runner: RunnerSettings, content: bytes) -> str:
    return hmac.new(runner.secret.get_secret_value().encode(), content, hashlib.sha256).hexdigest()
