from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests import standins
from tests.community import Community, People
from tests.contract.clockwork import Clockwork

STAND_INS = {"gitcode": standins.GitCodeStandIn, "github": standins.GitHubStandIn}


@pytest.fixture
def stage(tmp_path):
    """Sets up a community with one repository on a stand-in, and starts the service as clockwork."""
    with ExitStack() as stack:

        def set_up(kind, policy=None, files=None, **settings):
            server = stack.enter_context(STAND_INS[kind](tmp_path / kind))
            people = People(standins.Admin(server))
            community = Community(server, people, tmp_path)
            repository = community.repository(files, policy=policy)
            settings = {"sweep_interval": "24h", **settings}
            clockwork = stack.enter_context(
                Clockwork(tmp_path / "data", server, people.menshen.token, **settings)
            )
            clockwork.run_for(300)

            def open_pull(files=None, **details):
                story = community.open(repository, files, **details)
                clockwork.run_for(70)
                return story

            return SimpleNamespace(
                **vars(people),
                server=server,
                community=community,
                repository=repository,
                clockwork=clockwork,
                run_for=clockwork.run_for,
                open=open_pull,
            )

        yield set_up
