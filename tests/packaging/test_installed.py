"""The wheel, away from the checkout and inside a repository whose packages have our names."""

import json
import os
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from itertools import takewhile
from pathlib import Path

import httpx
import pytest

from app.demo.process import free_port
from app.demo.service import MENSHEN
from tests.community import eventually

ROOT = Path(__file__).parents[2]
TRAP = "open('the-trap-was-imported', 'w')\n"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The dependencies are borrowed from this environment, whose own link to the checkout is not followed."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    venv.create(folder / "env", symlinks=True)
    (wheel,) = folder.glob("*.whl")
    python = folder / "env/bin/python"
    subprocess.run(
        [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "-p", python, wheel], check=True
    )
    (site,) = folder.glob("env/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    for tool in ("ruff", "ty"):
        (folder / "env/bin" / tool).symlink_to(Path(sysconfig.get_path("scripts")) / tool)
    return folder / "env/bin/menshen"


@pytest.fixture
def lookalike(checkout):
    checkout.commit(
        dict.fromkeys(("app/__init__.py", "workers/__init__.py", "signal.py", "celeryconfig.py"), TRAP)
    )
    checkout.commit({"app/main.py": "print(undefined_name)\n"})
    yield checkout.path
    assert not (checkout.path / "the-trap-was-imported").exists()


def test_review(installed, lookalike, tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    output = subprocess.check_output(
        [installed, "review", "HEAD^..HEAD", "--format=json"], cwd=lookalike, env=environment
    )
    assert {(found["path"], found["line"]) for found in json.loads(output)["findings"]} == {
        ("app/main.py", 1)
    }


def test_serve_and_sigterm(installed, lookalike):
    port = free_port()

    def answers(path):
        try:
            return httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen([installed, "serve", "--port", str(port)], cwd=lookalike) as service:
        try:
            eventually(lambda: answers("/healthz"), "the service")
            assert answers("/commands")
        finally:
            service.terminate()
    assert service.returncode == 0


def test_the_demo_plays_to_the_end_and_ctrl_c_leaves_nothing_running():
    with subprocess.Popen([*MENSHEN, "demo"], stdout=subprocess.PIPE, text=True) as demo:
        told = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
        demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    assert all(
        step in told for step in ("shop/checkout.py", "/compile", "/retry", "Menshen merges", "password")
    )
    addresses = set(re.findall(r"http://127\.0\.0\.1:\d+", told))
    assert len(addresses) == 2
    for address in addresses:
        with pytest.raises(httpx.ConnectError):
            httpx.get(address, trust_env=False)
