import pytest
from pydantic import ValidationError

from app.clients.model import ModelClient
from app.config.model_settings import ModelSettings
from app.demo.model_server import Reply
from app.domain.errors import Postponed
from app.domain.model import ModelRefused, Prompt


def ask(server, text="x" * 300, **settings):
    client = ModelClient(ModelSettings(**{"base_url": server.url, "name": "m"} | settings))
    try:
        return client.ask(Prompt("rules", text), lambda: True)
    finally:
        client.close()


@pytest.mark.parametrize("streams", [True, False])
def test_the_text_arrives_whole_with_the_reported_usage(server, streams):
    text = "多字节\u2028" * 500
    usage = {"prompt_tokens": 7, "completion_tokens": 9}
    server.script = lambda request: Reply(text, reasoning="Hmm.", usage=usage, streams=streams)
    answer = ask(server, api_key="key", extra={"enable_thinking": False})
    assert (answer.text, answer.ending, answer.usage.tokens) == (text, "finished", 16)
    (request,) = server.requests
    assert (request.authorization, request.body["enable_thinking"], request.body["stream"]) == (
        "Bearer key",
        False,
        True,
    )


def test_with_no_credible_usage_the_reasoning_is_charged_by_estimate(server):
    server.script = lambda request: Reply("ok", reasoning="x" * 3000, usage={"prompt_tokens": -5})
    usage = ask(server).usage
    assert usage.prompt_tokens > 100 and usage.answer_tokens > 1000


def test_fields_that_a_server_refuses_are_left_out(server):
    def script(request):
        if "stream_options" in request.body:
            return Reply("Unknown field stream_options", 422)
        if "max_tokens" in request.body:
            return Reply("Use max_completion_tokens instead of max_tokens", 400)
        return "ok"

    server.script = script
    assert ask(server).text == "ok"
    assert server.requests[-1].body["max_completion_tokens"] == 8192


def test_a_short_rate_limit_is_sat_out_but_not_for_ever(server):
    limited = Reply("wait", 429, {"Retry-After": "0"})
    server.script = lambda request: limited if len(server.requests) < 3 else "ok"
    assert ask(server).text == "ok"
    server.script = lambda request: limited
    with pytest.raises(Postponed):
        ask(server)


def test_an_endless_answer_is_cut_off(server):
    server.script = lambda request: "again " * 50_000
    answer = ask(server, answer_tokens=100)
    assert answer.ending == "too_long" and len(answer.text) < 2000


def test_a_prompt_that_the_server_silently_cut_gives_no_finished_answer(server):
    server.script = lambda request: Reply("ok", usage={"prompt_tokens": 2048})
    assert [ask(server, "x" * size).ending for size in (7000, 30_000)] == ["finished", "too_long"]


def test_an_error_never_repeats_the_key(server):
    server.script = lambda request: Reply("Wrong key: hush-hush", 401)
    with pytest.raises(ModelRefused, match="401: Wrong key: …"):
        ask(server, api_key="hush-hush")


def test_excluded_repositories():
    settings = ModelSettings(base_url="http://model.test", name="m", exclude=["Acme/Keys", "vault/*"])
    assert [settings.may_read(name) for name in ("acme/KEYS", "vault/any", "acme/shop")] == [
        False,
        False,
        True,
    ]
    with pytest.raises(ValidationError, match="owner/name"):
        ModelSettings(base_url="http://model.test", name="m", exclude=["keys"])
