import re
import shutil
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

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
    private = community.repository(name="hidden-plans", private=True, policy={"review": {"blocks_at": "P2"}})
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
            community=community, service=service, first_link=link, visitor=visitor,
            public=public, private=private, watched=watched, hostile=hostile, secret=secret,
            operator=operator, stranger=visitor(),
            **{who: visitor().sign_in(getattr(people, who)) for who in ("ann", "bob", "cai", "dee", "eve")},
        )  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or pytest.fail("the dashboard's tests need chromium on PATH")
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, site):
    """Fails the test if a script throws, an alert opens or the content security policy is broken."""
    trouble = []
    with browser.new_context(base_url=site.service.url, locale="en-GB") as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page = context.new_page()

        def note(what):
            if page.url.startswith(site.service.url):
                trouble.append(what)

        page.on("pageerror", note)
        page.on("dialog", lambda dialog: (note(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and note(line.text))
        yield page
    assert trouble == []
