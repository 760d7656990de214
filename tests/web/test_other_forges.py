"""GitCode and GitHub, on their stand-ins. Those have no OAuth, so the exchange is held against the docs."""

from urllib.parse import parse_qsl

import httpx
import pytest

from app.config.dashboard_settings import OAuthApplication
from app.config.forge_settings import ForgeSettings
from app.forges.oauth import Grant, OAuth
from app.forges.visitors import TokenRefused, dialect_of
from app.service import access
from app.service.access_sessions import STRANGER, Viewer
from tests import standins
from tests.web.inside import Inside


@pytest.mark.parametrize(
    ("kind", "stand_in"), [("gitcode", standins.GitCodeStandIn), ("github", standins.GitHubStandIn)]
)
def test_who_sees_what(kind, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr(access, "FEW", 2)
    with stand_in(tmp_path / kind) as server:
        admin, names = standins.Admin(server), ["acme/a", "acme/b", "acme/secret"]
        bot, member, outsider = map(admin.create_user, ("bot", "Member", "outsider"))
        admin.create_organisation("acme", [bot])
        for name in names:
            admin.create_repository(name, private="secret" in name)
        admin.add_collaborator("acme/secret", member, "read")
        main = {"kind": kind, "url": server.url, "token": bot.token, "repositories": ["acme/*"]}
        dashboard = Inside(data_dir=tmp_path, forges={"main": main})

        def seen(person, *asked):
            viewer = Viewer(person.login, forge="main", forge_token=person.token) if person else STRANGER
            return [item.key.removeprefix("main:") for item in dashboard.sight(viewer, *asked).repositories]

        assert seen(None, "acme/a", "acme/secret") == ["acme/a"]
        assert seen(member, "acme/secret") == ["acme/secret"]
        assert server.calls_by("bot") == []
        assert seen(outsider, *names) == ["acme/a", "acme/b"]
        assert [call.path for call in server.calls_by("bot") if "repos" in call.path] == ["/orgs/acme/repos"]
        assert dashboard.site.visitors["main"].login_of(member.token) == "member"
        with pytest.raises(TokenRefused):
            dashboard.site.visitors["main"].login_of("withdrawn")


def oauth(kind):
    settings = ForgeSettings(kind=kind, url="https://forge.test", token="t", repositories=["a/*"])
    application = OAuthApplication(client_id="id", client_secret="hush")
    return OAuth(dialect_of(settings), application, "https://menshen.test/back")


@pytest.fixture
def answering(monkeypatch):
    def answer_with(body):
        sent = []

        def post(address, *, timeout, **options):
            sent.append(httpx.Request("POST", address, **options))
            return httpx.Response(200, json=body)

        monkeypatch.setattr(httpx, "post", post)
        return sent

    return answer_with


def test_gitcode_gets_the_grant_in_the_query_and_the_secret_in_the_form(answering):
    sent = answering({"access_token": "a", "refresh_token": "r"})
    assert oauth("gitcode").exchange("c", "verifier") == Grant("a", "r")
    query, form = dict(sent[0].url.params), dict(parse_qsl(sent[0].read().decode()))
    assert sent[0].url.path == "/oauth/token"
    assert query.items() >= {"grant_type": "authorization_code", "code": "c", "client_id": "id"}.items()
    assert form == query | {"client_secret": "hush"}


def test_github_refuses_inside_a_success(answering):
    answering({"error": "bad_verification_code"})
    with pytest.raises(TokenRefused, match="bad_verification_code"):
        oauth("github").exchange("c", "verifier")


def test_the_wide_scope_is_asked_for_only_where_something_is_private():
    asked = (httpx.URL(oauth("github").consent_url("s", "v", private=private)) for private in (False, True))
    assert [address.params.get("scope") for address in asked] == [None, "repo"]
