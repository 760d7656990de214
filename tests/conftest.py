import pytest
import structlog
from hypothesis import settings
from xdist.scheduler import LoadScopeScheduling

from app.demo import servers
from app.demo.gitea_actors import Admin
from tests.community import Community, People
from tests.git_helpers import Checkout

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Left to itself, it takes seconds to draw each traceback.
structlog.configure([structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)])


class ByModule(LoadScopeScheduling):
    """The dashboard's modules share one service, so they go to one worker."""

    def _split_scope(self, nodeid):
        return "tests/web" if nodeid.startswith("tests/web/") else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return ByModule(config, log)


def pytest_collection_modifyitems(items):
    """The slow modules first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.parent.name not in ("packaging", "stories", "web"))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "checkout")


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with servers.ThriftyGitea(tmp_path_factory.mktemp("gitea")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with servers.postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def people(gitea):
    return People(Admin(gitea))


@pytest.fixture
def unserved(gitea, people, tmp_path):
    """A community of the test's own, for one that starts Menshen with particular settings."""
    return Community(gitea, people, tmp_path)


@pytest.fixture(scope="module")
def community(gitea, people, tmp_path_factory):
    with Community(gitea, people, tmp_path_factory.mktemp("community")).served() as served:
        yield served


@pytest.fixture
def scaled_out(postgres, tmp_path):
    """The settings for separate workers."""
    with servers.redis(tmp_path) as redis:
        yield {"database_url": postgres.create_database(), "broker_url": redis.url, "workers": 1}
