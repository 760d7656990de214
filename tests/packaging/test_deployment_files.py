import json
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from app.config.settings import load_settings
from app.demo.programs import install

ROOT = Path(__file__).parents[2]


def compose_config(folder, dot_env):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text(dot_env)
    command = [install("docker-compose") / "docker-compose", "config", "--format", "json"]
    return subprocess.run(
        command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("dot_env", ["", "POSTGRES_PASSWORD=\n"])
def test_compose_does_not_start_without_a_password(tmp_path, dot_env):
    result = compose_config(tmp_path, dot_env)
    assert result.returncode != 0
    assert "set POSTGRES_PASSWORD in .env" in result.stderr


def test_compose_gives_valid_settings_and_publishes_only_the_web_service(tmp_path, monkeypatch):
    result = compose_config(tmp_path, "POSTGRES_PASSWORD=p@ss/word\n")
    assert result.returncode == 0, result.stderr
    services = json.loads(result.stdout)["services"]
    assert services.keys() == {"web", "workers", "postgres", "redis"}
    ports = [
        (name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])
    ]
    assert ports == [("web", "127.0.0.1")]

    environment = services["web"]["environment"]
    assert environment == services["workers"]["environment"]
    assert (
        environment["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"] == "p@ss/word"
    )
    monkeypatch.chdir(tmp_path)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    settings = load_settings(None)
    assert settings.database_url.get_secret_value().endswith("@postgres/menshen")
    assert settings.broker_url.get_secret_value() == "redis://redis/0"


@pytest.mark.parametrize(("lock", "extra"), [("requirements.lock", None), ("requirements-dev.lock", "dev")])
def test_the_locks_pin_every_dependency(lock, extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = [Requirement(line) for line in (ROOT / lock).read_text().splitlines()]
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    assert all(versions.values())
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"].get(extra, [])):
        version = versions.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{wanted} is not in {lock}; run `make lock`"
