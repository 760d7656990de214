import json

import pytest

from app.config.settings import load_settings
from app.domain.errors import MenshenError

FORGE = """\
forges:
  main:
    kind: gitea
    url: http://forge.example.test/
    token: very-secret
    repositories: ["acme/*", {name: acme/old, mode: shadow}]
"""


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "menshen.yaml").write_text(text)
        return load_settings(tmp_path / "menshen.yaml")

    return from_text


def test_a_variable_overrides_one_key_of_the_file(load, monkeypatch):
    monkeypatch.setenv("MENSHEN_FORGES__MAIN__WEBHOOK_SECRET", "123456")
    monkeypatch.setenv("MENSHEN_POLICY__VOTES__LGTM", "2")
    settings = load(FORGE)
    forge = settings.forges["main"]
    assert (forge.webhook_secret.get_secret_value(), forge.url) == ("123456", "http://forge.example.test")
    assert int(settings.policy["votes"]["lgtm"]) == 2


def test_variables_alone_are_enough(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for key, value in {
        "KIND": "gitea",
        "URL": "http://a.test",
        "TOKEN": "t",
        "REPOSITORIES": '["a/*"]',
    }.items():
        monkeypatch.setenv(f"MENSHEN_FORGES__MAIN__{key}", value)
    assert load_settings(None).forges["main"].mode_of("a/b") == "gate"


def test_secrets_and_paths_are_taken_as_they_were_meant(load, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MENSHEN_MODEL__API_KEY", "\ufeffkey\r\n")
    model = "model: {base_url: 'http://a.test', name: m, extra: {top_p: 0.90}}"
    settings = load(f"{FORGE}    webhook_secret: 0123\ndata_dir: ~/data\n{model}")
    assert settings.forges["main"].webhook_secret.get_secret_value() == "0123"
    assert settings.model.api_key.get_secret_value() == "key"
    assert json.dumps(settings.model.extra) == '{"top_p": 0.9}'
    assert settings.data_dir == tmp_path / "data"


def test_each_repository_has_its_mode(load):
    forge = load(FORGE).forges["main"]
    assert [forge.mode_of(name) for name in ("Acme/Shop", "acme/old", "other/shop")] == [
        "gate",
        "shadow",
        None,
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (FORGE.replace("token", "tokn"), ":5: forges.main.tokn: unknown key; did you mean token?"),
        (FORGE.replace("gitea", "gitlab"), ":3: forges.main.kind"),
        (FORGE.replace("http://", "http://bot:very-secret@"), "forges.main.url"),
        (FORGE.replace('"acme/*"', "acme"), "forges.main.repositories"),
        (FORGE + "    webhook_secret: …", "webhook_secret: this is still the example's placeholder"),
        (FORGE.replace('"acme/*"', "*/*"), "put a pattern that starts with * in quotes"),
        ("runners: {farm: {url: 'http://a.test', secret: ''}}", "runners.farm.secret"),
        ("templates_dir: nowhere", "templates_dir"),
        ("sweep_interval: soon", "sweep_interval"),
        ("database_url: mysql://bot:very-secret@db/x", "database_url"),
        ("broker_url: redis://localhost", "database_url"),
        ("policy: {votes: {lgmt: 1}}", "policy.votes.lgmt: unknown key; did you mean lgtm?"),
        ("locked: [votes.lgmt]", "locked"),
        ("runners: {farm: {url: 'http://a.test', secret: very-secret}}", "public_url"),
        ("_env_file: x", "_env_file"),
    ],
)
def test_a_bad_setting_is_one_line_that_names_the_key_and_no_secret(load, text, said):
    with pytest.raises(MenshenError) as refusal:
        load(text)
    assert said in str(refusal.value)
    assert "\n" not in str(refusal.value) and "very-secret" not in str(refusal.value)
