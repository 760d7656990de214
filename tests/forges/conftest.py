import pytest

from app.demo import gitea_actors
from tests import standins
from tests.forges.scene import Scene


@pytest.fixture
def real_gitea(gitea):
    return Scene("gitea", gitea, gitea_actors.Admin(gitea)).open_pull()


@pytest.fixture
def gitcode(tmp_path):
    with standins.GitCodeStandIn(tmp_path / "gitcode") as server:
        yield Scene("gitcode", server, standins.Admin(server)).open_pull()


@pytest.fixture
def github(tmp_path, github_description):
    with standins.GitHubStandIn(tmp_path / "github") as server:
        yield Scene("github", server, standins.Admin(server)).open_pull()
    if github_description:
        for call in server.calls:
            github_description.check(call)


@pytest.fixture(scope="session")
def github_description():
    """With it, every call that any test makes to GitHub is checked against GitHub's own description."""
    from tests.forges import octokit

    return octokit.FOLDER and octokit.Description()


@pytest.fixture(params=["real_gitea", "gitcode", "github"])
def scene(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["gitcode", "github"])
def stand_in(request):
    return request.getfixturevalue(request.param)
