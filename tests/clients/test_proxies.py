import os

import pytest

from app.domain.errors import Unavailable
from app.domain.remote import Remote
from app.forges.gitea.api import GiteaApi
from app.git.mirror import Mirror
from benchmarks.soak.proxies import Answer, Proxy


class Listener(Proxy):
    def __init__(self):
        super().__init__()
        self.asked = []

    def answer(self, call):
        self.asked.append(call.path)
        return Answer(503)


@pytest.mark.parametrize("exempt", [False, True], ids=["proxied", "NO_PROXY"])
@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy"])
def test_the_forge_s_api_and_git_follow_the_proxy_variables(variable, exempt, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Listener() as forge, Listener() as proxy:
        monkeypatch.setenv(variable, proxy.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1" if exempt else "")
        with pytest.raises(Unavailable):
            GiteaApi(f"{forge.url}/api/v1", {}, None).get("/user")
        with pytest.raises(Unavailable):
            Mirror(tmp_path / "mirror", Remote(f"{forge.url}/shop.git", "bot", "token")).fetch_branch("main")
    paths = ["/api/v1/user", "/shop.git/info/refs?service=git-upload-pack"]
    assert (forge.asked, proxy.asked) == ((paths, []) if exempt else ([], [forge.url + p for p in paths]))
