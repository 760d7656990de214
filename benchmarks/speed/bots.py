"""The two contestants, each started as its documentation says."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from app.demo.model_server import Request
from app.demo.process import TETHER, end, free_port
from app.demo.service import Service
from benchmarks.model_script import talkative
from benchmarks.speed.wire import Call

SECRET = "the-benchmark-s-secret"
PR_AGENT = "pr-agent[gitea]==0.49.0"
_DESCRIPTION = "type:\n- Enhancement\ndescription: |\n  A change.\ntitle: |\n  A change\npr_files: []\n"
_REVIEW = """\
review:
  estimated_effort_to_review_[1-5]: |
    2
  relevant_tests: |
    No
  key_issues_to_review: []
  security_concerns: |
    No
"""


def answer(request: Request):
    if request.purpose:
        return talkative(request)
    return f"```yaml\n{_REVIEW if 'PRReview' in request.system else _DESCRIPTION}```"


@dataclass
class Bot:
    port: int
    path: str
    # Every process of the bot is in this session.
    sessions: list[int]
    heading: bytes
    unfinished: bytes | None = None

    def is_review(self, call: Call, *, complete: bool) -> bool:
        posted = call.method in ("POST", "PATCH") and call.answered is not None and self.heading in call.sent
        return posted and not (complete and self.unfinished and self.unfinished in call.sent)

    def memory_mib(self) -> float:
        rollups = (text for text in self._read("smaps_rollup") if text)
        return sum(int(text.split("\nPss:")[1].split()[0]) for text in rollups) / 1024

    def cpu_seconds(self) -> float:
        """With that of the programs that it has run, such as git."""
        ticks = (
            int(field) for text in self._read("stat") for field in text.rpartition(")")[2].split()[11:15]
        )
        return sum(ticks) / os.sysconf("SC_CLK_TCK")

    def _read(self, name: str) -> Iterator[str]:
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.getsid(int(process.name)) in self.sessions:
                    yield (process / name).read_text()


@contextmanager
def menshen(folder: Path, forge_url: str, token: str, model_url: str, **more) -> Iterator[Bot]:
    forge = {"kind": "gitea", "url": forge_url, "token": token, "webhook_secret": SECRET}
    workers = more.pop("workers", 0)
    settings = {
        "public_url": None,  # the benchmark's relay is the webhook
        "sweep_interval": "1h",
        "forges": {"main": forge | {"repositories": ["*/*"]}},
        "model": {"base_url": model_url, "name": "scripted", "tokens_per_day": 10**9},
        "policy": {"language": "en", "ci": {"settle": "0s"}},
    }
    with Service(folder, settings | more, workers=workers) as service:
        sessions = [process.pid for process in (service.web, *service.workers)]
        yield Bot(service.web.port, "/webhooks/main", sessions, b"menshen:review ", b"Still running")


@contextmanager
def pr_agent(folder: Path, forge_url: str, token: str, model_url: str, environment: Path) -> Iterator[Bot]:
    if not environment.exists():
        uv = (sys.executable, "-m", "uv")
        subprocess.run([*uv, "venv", "--python", "3.12", environment], check=True)
        subprocess.run([*uv, "pip", "install", "--compile-bytecode", "-p", environment, PR_AGENT], check=True)
    local = (
        "MODEL_COST_MAP",
        "ANTHROPIC_BETA_HEADERS",
        "BLOG_POSTS",
        "POLICY_TEMPLATES",
        "AUTOROUTER_PRESETS",
    )
    settings = {
        "HOME": str(folder),
        "PATH": os.defpath,
        "CONFIG__GIT_PROVIDER": "gitea",
        "CONFIG__FALLBACK_MODELS": "[]",
        "CONFIG__LOG_LEVEL": "INFO",
        "GITEA__URL": forge_url,
        "GITEA__PERSONAL_ACCESS_TOKEN": token,
        "GITEA__WEBHOOK_SECRET": SECRET,
        "GITEA__PR_COMMANDS": '["/describe","/review"]',
        "OPENAI__KEY": "scripted",
        **dict.fromkeys(("OPENAI__API_BASE", "OPENAI_API_BASE", "OPENAI_BASE_URL"), model_url),
        # Nothing may be fetched from, or sent to, anywhere else.
        **{f"LITELLM_LOCAL_{name}": "True" for name in local},
        **dict.fromkeys(("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"), "1"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "OTEL__IS_ENABLED": "false",
        "TIKTOKEN_CACHE_DIR": str(next(environment.glob("lib/*/site-packages/litellm/*/tokenizers"))),
    }
    port = free_port()
    command = [
        environment / "bin/gunicorn",
        "-k",
        "uvicorn.workers.UvicornWorker",
        f"--bind=127.0.0.1:{port}",
    ]
    command += ["-c", "python:pr_agent.servers.gunicorn_config", "pr_agent.servers.gitea_app:app"]
    folder.mkdir()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            ["/bin/sh", "-c", TETHER, "pr-agent", *command],
            cwd=folder,
            env=settings,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        while not _answers(port):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.2)
        yield Bot(port, "/api/v1/gitea_webhooks", [process.pid], b"PR Reviewer Guide")
    finally:
        end(process)


def _answers(port: int) -> bool:
    try:
        return bool(httpx.get(f"http://127.0.0.1:{port}/", trust_env=False, timeout=60))
    except httpx.TransportError:
        return False
