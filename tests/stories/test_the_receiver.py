"""Deliveries made by hand, to a service whose forge is down."""

import hashlib
import hmac
import json
import sqlite3

import httpx
import pytest

from app.demo import servers
from app.demo.process import free_port
from app.demo.service import Service
from app.web.webhooks import MAX_BODY_BYTES
from tests.community import eventually

OPENED = {
    "action": "opened",
    "repository": {"full_name": "acme/shop"},
    "sender": {"id": 3, "login": "ann"},
    "pull_request": {"number": 1, "head": {"sha": "a" * 40}, "base": {"ref": "main"}},
}


def forges():
    down = {
        "kind": "gitea",
        "url": f"http://127.0.0.1:{free_port()}",
        "token": "the-token",
        "repositories": ["acme/*"],
    }
    return {
        "main": down | {"webhook_secret": "new secret", "previous_webhook_secret": "old secret"},
        "open": down,
    }


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), {"forges": forges()}) as running:
        yield running


def deliver(service, body=OPENED, *, secret="new secret", event="pull_request", delivery="1", forge="main"):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"X-Gitea-Event": event, "X-Gitea-Delivery": delivery}
    if secret is not None:
        headers["X-Gitea-Signature"] = hmac.new(secret.encode(), content, hashlib.sha256).hexdigest()
    return httpx.post(
        f"{service.url}/webhooks/{forge}", content=content, headers=headers, trust_env=False, timeout=30
    )


def stored(service):
    with sqlite3.connect(service.data_dir / "menshen.db") as database:
        return [row[0] for row in database.execute("SELECT delivery_id FROM deliveries")]


@pytest.mark.parametrize(
    ("status", "changes"),
    [
        (401, {"secret": None}),
        (401, {"secret": "a guess"}),
        (401, {"forge": "open", "secret": ""}),
        (404, {"forge": "unknown"}),
        (400, {"body": b"{not json"}),
        (400, {"body": b"[" * 100_000}),
        (400, {"body": [1]}),
        (400, {"body": {"action": "opened"}}),
        (400, {"body": OPENED | {"repository": {"full_name": 7}}}),
        (400, {"body": OPENED | {"pull_request": OPENED["pull_request"] | {"head": {"sha": [1]}}}}),
        (413, {"body": b" " * (MAX_BODY_BYTES + 1)}),
        (202, {"event": "wiki"}),
        (202, {"body": OPENED | {"repository": {"full_name": "other/shop"}}}),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_what_is_refused_or_ignored_stores_nothing(service, status, changes):
    assert deliver(service, delivery="unwanted", **changes).status_code == status
    assert "unwanted" not in stored(service)


def test_a_delivery_is_stored_once_before_it_is_answered(service):
    assert [deliver(service, delivery="twice").status_code for _ in range(2)] == [202, 202]
    assert stored(service).count("twice") == 1


def test_the_previous_secret_still_works_during_a_rotation(service):
    assert deliver(service, secret="old secret", delivery="rotating").status_code == 202


def test_with_the_database_down_the_answer_is_503(tmp_path):
    with servers.postgres(tmp_path) as postgres:
        settings = {"forges": forges(), "database_url": postgres.create_database()}
        with Service(tmp_path, settings) as service:
            postgres.stop()
            assert deliver(service).status_code == 503
            postgres.start()
            eventually(lambda: deliver(service).status_code == 202, "the receiver to recover")
        assert postgres.password not in service.log.read_text()
