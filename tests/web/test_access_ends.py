"""What the forge stops showing, the dashboard stops showing, with no webhook and no sweep to tell it."""

from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from app.config.settings import Settings
from app.demo.process import free_port
from app.domain.pull import RepositoryInfo
from app.service import access_sessions
from app.service.access_sessions import STRANGER
from app.service.runtime import Runtime
from app.store import repositories
from app.store.migrate import migrate
from app.web.dashboard.visit import Site
from tests.community import eventually
from tests.web.visitors import page_of


def inside(settings):
    """The dashboard's own objects, so that a test can ask with no cache in the way."""
    runtime = Runtime(Settings(**settings))
    migrate(runtime.database)
    return Site(runtime)


def sight(dashboard, viewer, *names):
    """Of repositories that were public when they were last listed."""
    with dashboard.runtime.database.write() as connection:
        repositories.save_forge(connection, "main", datetime.now(UTC))
        known = [
            repositories.register(connection, "main", RepositoryInfo(name, False, "main"), None)
            for name in names
        ]
    return dashboard.visibility.among(viewer, known, max_age=0)


@pytest.fixture
def forge(site, people, unserved):
    """An organisation of the test's own, and whether somebody who is signed in can see its repository."""
    dashboard, repository = inside(site.service.settings), unserved.repository()

    def sees(visitor):
        secret = visitor.cookies.get("menshen_session")
        viewer = dashboard.sessions.holder_of_session(secret) if secret else STRANGER
        return bool(sight(dashboard, viewer, repository).repositories)

    def readers():
        return {who for who in ("stranger", "eve", "dee") if sees(getattr(site, who))}

    return SimpleNamespace(organisation=unserved.name, repository=repository, readers=readers)


def test_a_repository_turns_private_and_access_is_given_and_withdrawn(forge, people):
    assert forge.readers() == {"stranger", "eve", "dee"}
    people.admin.api("PATCH", f"/repos/{forge.repository}", private=True)
    assert forge.readers() == {"dee"}
    people.admin.add_collaborator(forge.repository, people.eve, "read")
    assert forge.readers() == {"eve", "dee"}
    people.admin.api("DELETE", f"/orgs/{forge.organisation}/members/dee")
    assert forge.readers() == {"eve"}


@pytest.mark.parametrize(("visibility", "readers"), [("limited", {"eve", "dee"}), ("private", {"dee"})])
def test_a_public_repository_of_a_closed_organisation(forge, people, visibility, readers):
    people.admin.api("PATCH", f"/orgs/{forge.organisation}", visibility=visibility)
    assert forge.readers() == readers


def test_a_member_who_may_read_only_the_issues_sees_nothing(forge, people):
    people.admin.api("PATCH", f"/repos/{forge.repository}", private=True)
    details = {
        "name": "support",
        "permission": "read",
        "includes_all_repositories": True,
        "units": ["repo.issues"],
    }
    team = people.admin.api("POST", f"/orgs/{forge.organisation}/teams", **details)
    people.admin.api("PUT", f"/teams/{team['id']}/members/eve")
    assert forge.readers() == {"dee"}


def test_a_page_closes_within_seconds(site, people):
    repository = site.community.repository()
    story = site.community.open(repository, title="Soon to be secret")
    site.stranger.wait_for(page_of(story), bool)
    assert site.stranger.titles(q="soon") == {"Soon to be secret"}
    people.admin.api("PATCH", f"/repos/{repository}", private=True)
    eventually(lambda: site.stranger.get(page_of(story)).status_code == 404, "the page to close")
    assert site.stranger.titles(q="soon") == set()


def test_nothing_shows_while_the_forge_is_down(tmp_path):
    main = {"kind": "gitea", "url": f"http://127.0.0.1:{free_port()}", "token": "t", "repositories": ["a/*"]}
    seen = sight(inside({"data_dir": tmp_path, "forges": {"main": main}}), STRANGER, "a/b")
    assert (seen.repositories, seen.whole) == ((), False)


def test_an_expired_token_is_refreshed_and_a_disabled_account_is_signed_out(site, people):
    person = people.admin.create_user(f"leaver-{site.community.name}")
    secret = site.visitor().sign_in(person).cookies["menshen_session"]
    sessions = inside(site.service.settings).sessions
    grant = access_sessions._unseal(secret, sessions._find("session", secret))
    with sessions._runtime.database.write() as connection:
        expired = access_sessions._seal(secret, replace(grant, access_token="expired", expires_at=0))
        access_sessions.credentials.reseal(connection, secret, expired)
    viewer = sessions.holder_of_session(secret)
    assert viewer.name == person.login
    assert viewer.forge_token != "expired"

    people.admin.api("PATCH", f"/admin/users/{person.login}", login_name=person.login, prohibit_login=True)
    assert inside(site.service.settings).sessions.holder_of_session(secret) == STRANGER
