import json
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import pytest

from app.clients.cla_service import look_up
from app.config.settings import ClaServiceSettings
from benchmarks.soak.proxies import Answer, Proxy


class Signing(Proxy):
    """For each address, the JSON to answer with, a status, or None to hang up."""

    def __init__(self, answers):
        super().__init__()
        self.answers = answers

    def answer(self, call):
        query = parse_qs(urlsplit(call.path).query)
        given = self.answers[query["email"][0]] if query["key"] == ["s3cret"] else 401
        if given is None or isinstance(given, int):
            return given and Answer(given, body=b'{"signed": true}')
        return Answer(200, body=json.dumps(given).encode())


def ask(answers):
    with Signing(answers) as service:
        return look_up(ClaServiceSettings(url=f"{service.url}/signing?key=s3cret"), list(answers))


def test_only_a_plain_yes_for_the_present_version_is_a_signature():
    answers = {
        "yes@x.test": {"signed": True},
        "wrapped@x.test": {"data": {"signed": True, "version_matched": True}},
        "no@x.test": {"data": {"signed": False}},
        "old@x.test": {"data": {"signed": True, "version_matched": False}},
        "text@x.test": {"signed": "false"},
    }
    assert ask(answers) == {address: address in ("yes@x.test", "wrapped@x.test") for address in answers}


@pytest.mark.parametrize("address", ["1+ann[bot]@x.test", "a&email=yes@x.test", "张三 #1%@x.test"])
def test_an_address_arrives_as_it_is(address):
    assert ask({address: {"signed": True}}) == {address: True}


@pytest.mark.parametrize("outage", [None, 503, 302, "<html>", {"data": None}])
def test_an_outage_is_neither_a_yes_nor_a_no_and_logs_no_secret(outage):
    with mock.patch("app.clients.cla_service.log") as log:
        assert ask({"a@x.test": {"signed": True}, "b@x.test": outage}) == {"a@x.test": True}
    assert log.mock_calls and "s3cret" not in str(log.mock_calls)


def test_an_address_that_the_service_refuses_does_not_hide_the_others():
    assert ask({"root@localhost": 400, "z@x.test": {"signed": True}}) == {"z@x.test": True}
