import pytest
import yaml
from typer.testing import CliRunner

from app.cli.main import cli
from app.config.settings import load_settings
from app.domain.pull import RepositoryInfo, RepositoryRef
from app.service.runtime import Runtime
from app.service.start import prepare
from app.store import pauses, repositories

FORGE = {"kind": "gitea", "url": "http://127.0.0.1:3000", "token": "unused", "repositories": ["acme/*"]}


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "menshen.yaml"
    path.write_text(yaml.safe_dump({"data_dir": str(tmp_path / "data"), "forges": {"a": FORGE, "b": FORGE}}))
    return path


@pytest.fixture
def reason_for(config):
    runtime = Runtime(load_settings(config))
    prepare(runtime)
    with runtime.database.write() as connection:
        for forge, name in (("a", "Acme/shop"), ("a", "Acme/both"), ("b", "Acme/both")):
            repositories.register(connection, forge, RepositoryInfo(name, False, "main"), "gate")

    def look(key, branch):
        with runtime.database.read() as connection:
            return pauses.reason_for(connection, RepositoryRef.from_key(key), branch)

    yield look
    runtime.database.engine.dispose()


def menshen(config, words):
    result = CliRunner().invoke(cli, [*words.split(), "--config", str(config)])
    return result.output if result.exit_code == 0 else f"failed: {result.exception} {result.output}"


def test_each_pause_is_lifted_by_itself(config, reason_for):
    menshen(config, "pause b:acme/both --branch v1 --reason tagging")
    assert [reason_for(key, "v1") for key in ("a:Acme/both", "b:Acme/both")] == [None, "tagging"]
    menshen(config, "pause --all")
    assert reason_for("a:Acme/shop", "main") == "maintenance"
    assert "Still paused: v1 of b:Acme/both: tagging" in menshen(config, "resume --all")
    assert (reason_for("b:Acme/both", "main"), reason_for("b:Acme/both", "v1")) == (None, "tagging")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("pause", "name one repository"),
        ("pause acme/shop --all", "name one repository"),
        ("pause acme/shpo", "no repository named acme/shpo"),
        ("pause acme/both", "a:Acme/both or b:Acme/both"),
        ("pause acme/shop --branch v*", "use a freeze"),
        ("resume acme/shop", "there is no pause"),
    ],
)
def test_a_pause_that_would_miss_its_mark_is_refused(config, reason_for, words, complaint):
    answer = menshen(config, words)
    assert answer.startswith("failed") and complaint in answer
    assert reason_for("a:Acme/shop", "v*") is None


def test_it_never_pauses_a_database_that_the_service_does_not_use(config, tmp_path):
    assert "has never run with the database" in menshen(config, "pause --all")
    assert not (tmp_path / "data").exists()
