"""What the forge stops showing, the dashboard stops showing, with no webhook and no sweep to tell it."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from app.service import access, access_sessions
from app.service.access_sessions import STRANGER
from benchmarks.dashboard_data import Filler
from tests.community import Community
from tests.web.inside import Inside


@pytest.fixture(scope="module")
def apart(gitea, people, tmp_path_factory):
    """A repository that the running service does not know, with one pull request in our database."""
    community = Community(gitea, people, tmp_path_factory.mktemp("apart"))
    repository, dashboard = community.repository(), Inside(**community.new_service().settings)
    dashboard.register(repository)
    Filler([repository] * 2, pulls=1, audit_rows=1).fill(dashboard.runtime.database)
    return SimpleNamespace(organisation=community.name, repository=repository, dashboard=dashboard)


@pytest.fixture
def forge(apart, people):
    """It is public again afterwards."""
    yield apart
    people.admin.api("PATCH", f"/orgs/{apart.organisation}", visibility="public")
    people.admin.api("PATCH", f"/repos/{apart.repository}", private=False)


@pytest.fixture(scope="module")
def sessions(site):
    """Those of the running service."""
    return Inside(**site.service.settings).site.sessions


@pytest.fixture
def readers(forge, site, sessions):
    secrets = {
        who: getattr(site, who).cookies.get("menshen_session", "") for who in ("stranger", "eve", "dee")
    }
    viewers = {who: sessions.holder_of_session(secret) for who, secret in secrets.items()}
    return lambda: {
        who for who, viewer in viewers.items() if forge.dashboard.sight(viewer, forge.repository).repositories
    }


def test_a_repository_turns_private_and_access_is_given_and_withdrawn(forge, readers, people):
    assert readers() == {"stranger", "eve", "dee"}
    people.admin.api("PATCH", f"/repos/{forge.repository}", private=True)
    assert readers() == {"dee"}
    people.admin.add_collaborator(forge.repository, people.eve, "read")
    assert readers() == {"eve", "dee"}
    people.admin.api("DELETE", f"/repos/{forge.repository}/collaborators/eve")
    assert readers() == {"dee"}


@pytest.mark.parametrize(("visibility", "expected"), [("limited", {"eve", "dee"}), ("private", {"dee"})])
def test_a_public_repository_of_a_closed_organisation(forge, readers, people, visibility, expected):
    people.admin.api("PATCH", f"/orgs/{forge.organisation}", visibility=visibility)
    assert readers() == expected


def test_a_member_sees_it_only_while_a_team_may_read_its_pull_requests(forge, readers, people):
    people.admin.api("PATCH", f"/repos/{forge.repository}", private=True)
    for units, expected in ((["repo.issues"], {"dee"}), (["repo.code", "repo.pulls"], {"eve", "dee"})):
        details = {"permission": "read", "includes_all_repositories": True, "units": units}
        team = people.admin.api("POST", f"/orgs/{forge.organisation}/teams", name=units[0], **details)
        people.admin.api("PUT", f"/teams/{team['id']}/members/eve")
        assert readers() == expected
    people.admin.api("DELETE", f"/orgs/{forge.organisation}/members/eve")
    assert readers() == {"dee"}


@pytest.mark.parametrize(("seconds", "address"), [(5, "/pulls/main/{}/1"), (30, "/pulls")])
def test_a_page_closes_within_seconds(forge, people, monkeypatch, seconds, address):
    def shown_after(delay):
        monkeypatch.setattr(access, "time", SimpleNamespace(monotonic=lambda: 1000 + delay))
        return f"{forge.repository}#1" in stranger.get(address.format(forge.repository)).text

    stranger = Inside(**forge.dashboard.settings).stranger()
    assert shown_after(0)
    people.admin.api("PATCH", f"/repos/{forge.repository}", private=True)
    assert not shown_after(seconds)


def test_an_expired_token_is_refreshed_and_a_disabled_account_is_signed_out(site, sessions, people):
    person = people.admin.create_user(f"leaver-{site.community.name}")
    secret = site.visitor().sign_in(person).cookies["menshen_session"]
    grant = access_sessions._unseal(secret, sessions._find("session", secret))
    with sessions._runtime.database.write() as connection:
        expired = access_sessions._seal(secret, replace(grant, access_token="expired", expires_at=0))
        access_sessions.credentials.reseal(connection, secret, expired)
    viewer = sessions.holder_of_session(secret)
    assert viewer.name == person.login
    assert viewer.forge_token != "expired"

    people.admin.api("PATCH", f"/admin/users/{person.login}", login_name=person.login, prohibit_login=True)
    assert Inside(**site.service.settings).site.sessions.holder_of_session(secret) == STRANGER
