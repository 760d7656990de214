"""People at the dashboard with no browser: a cookie jar, and Gitea's own sign-in and consent forms."""

import re
from html import unescape

import httpx

from tests.community import eventually


def hidden_fields(page, action):
    """Those of the first form that is sent to an address with this ending."""
    form = re.search(rf'<form[^>]*action="[^"]*{action}".*?</form>', page, re.DOTALL)[0]
    return {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}


class Visitor(httpx.Client):
    def __init__(self, service, token=None):
        headers = {"Accept-Language": "en"} | ({"Authorization": f"Bearer {token}"} if token else {})
        super().__init__(
            base_url=service.url, headers=headers, trust_env=False, follow_redirects=True, timeout=60
        )

    def sign_in(self, person):
        page = self.get("/sign-in/main/start")
        page = self.post(page.url, data={"user_name": person.login, "password": person.password})
        if "/login/oauth/authorize" in page.url.path:
            consent = hidden_fields(page.text, "/login/oauth/grant") | {"granted": "true"}
            page = self.post(page.url.join("/login/oauth/grant"), data=consent)
        assert f'class="who">{person.login}<' in page.text, page.url
        return self

    @property
    def csrf_token(self):
        return hidden_fields(self.get("/commands").text, "/sign-out")["csrf"]

    def act(self, action, **values):
        """Through the API."""
        headers = {} if "authorization" in self.headers else {"X-CSRF-Token": self.csrf_token}
        return self.post(f"/api/v1/actions/{action}", json=values, headers=headers)

    def api(self, path, /, **query):
        return self.get(f"/api/v1{path}", params=query).raise_for_status().json()

    def titles(self, **filters):
        return {item["title"] for item in self.api("/pulls", **filters)["pulls"]["items"]}

    def wait_for(self, path, condition):
        def probe():
            answer = self.get(f"/api/v1{path}")
            return answer.is_success and condition(answer.json()) and answer.json()

        return eventually(probe, lambda: f"{path}: {self.get(f'/api/v1{path}').text[:2000]}")

    def reviewed(self, story):
        """The pull request's view, once its review is done."""
        return self.wait_for(page_of(story), lambda view: view["review"] and not view["review"]["running"])


def page_of(story):
    return f"/pulls/main/{story.pull.repository}/{story.pull.number}"


def subject(story):
    return {"forge": "main", "repository": story.pull.repository, "number": story.pull.number}
