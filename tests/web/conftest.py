import re
import shutil
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from app.cli.main import cli
from tests.community import EVENTS, PATIENCE_SECONDS, SECRET, Community
from tests.web.visitors import Visitor

LEAKED = "ghp_" + "Zq7Lm2Xw9Rt4Vb6Nc1Kd8Hs3Jf5Gp0Ya2Ue7"
HOSTILE_TITLE = '"><img src=x onerror=alert(1)> **bold** [link](//evil.test) {{7*7}}'
HOSTILE_PATH = "<svg onload=alert(2)>/`a`.py"
HOSTILE_CODE = 'print("</pre><script>alert(3)</script>", undefined_name)\n'
BUGGY = "def average(prices):\n    return sum(prices) / count\n"


@pytest.fixture(scope="package")
def site(gitea, people, tmp_path_factory):
    """One service with a public, a private and a watched repository. Cai is the admin."""
    community = Community(gitea, people, tmp_path_factory.mktemp("site"))
    public = community.repository({"OWNERS": "approvers: [bob]\nreviewers: [cai]\n"}, name="public")
    policy = {"review": {"blocks_at": "P2"}, "branches": {"release/*": {"votes": {"lgtm": 3}}}}
    private = community.repository(name="hidden-plans", private=True, policy=policy)
    watched = community.repository(name="watched", policy={"ci": {"required": False}})
    served = [f"{community.name}/*", {"name": watched, "mode": "shadow"}]
    service = community.new_service(
        forge={"repositories": served, "calls_per_hour": 100_000}, locked=["merge.method"]
    )
    application = people.admin.register_application(f"{service.url}/sign-in/main/callback")
    service.settings["dashboard"] = {"oauth": {"main": application}, "admins": ["Cai"]}
    config = {"url": f"{service.url}/webhooks/main", "content_type": "json", "secret": SECRET}
    people.admin.api(
        "POST", f"/orgs/{community.name}/hooks", type="gitea", active=True, events=EVENTS, config=config
    )
    with service, ExitStack() as stack:

        def visitor(token=None):
            return stack.enter_context(closing(Visitor(service, token)))

        def command(*words):
            """In this process, since starting another takes longer than most tests."""
            return (
                CliRunner()
                .invoke(cli, [*words, "--config", str(service.config)], catch_exceptions=False)
                .stdout.strip()
            )

        (link,) = re.findall(r"http://\S+/sign-in/link\?code=\w+", service.log.read_text())
        operator = visitor()
        operator.get(link)
        operator.wait_for("/repositories", lambda found: len(found) == 3)
        hostile = community.open(
            public, {HOSTILE_PATH: HOSTILE_CODE}, title=HOSTILE_TITLE, body=f"{SECRET} {LEAKED}"
        )
        secret = community.open(private, {"plan.py": BUGGY}, title="Acquire the competitor")
        for story in (hostile, secret):
            operator.reviewed(story)
        yield SimpleNamespace(
            community=community, service=service, first_link=link, visitor=visitor, command=command,
            public=public, private=private, watched=watched, hostile=hostile, secret=secret,
            operator=operator, stranger=visitor(),
            **{who: visitor().sign_in(getattr(people, who)) for who in ("ann", "bob", "cai", "dee", "eve")},
        )  # fmt: skip


@pytest.fixture(scope="module")
def tab(site):
    """One for all the tests, since a new one costs more than several pages."""
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or pytest.fail("the dashboard's tests need chromium on PATH")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page, trouble = browser.new_page(base_url=site.service.url, locale="en-GB"), []
        page.set_default_timeout(PATIENCE_SECONDS * 1000)

        def note(what):
            if page.url.startswith(site.service.url):
                trouble.append(what)

        page.on("pageerror", note)
        page.on("dialog", lambda dialog: (note(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and note(line.text))
        yield page, trouble


@pytest.fixture
def page(tab):
    """Fails the test if a script throws, an alert opens or the content security policy is broken."""
    page, trouble = tab
    trouble.clear()
    page.context.clear_cookies()
    page.set_viewport_size({"width": 1024, "height": 600})
    yield page
    assert trouble == []
