"""The demo: real servers, a narrated pull request, and then the stage left to the visitor."""

import secrets
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from app.demo import servers, shop
from app.demo.ci_server import CiServer, Request
from app.demo.gitea_actors import Admin, Files, Person, Pull
from app.demo.service import Service
from app.domain.errors import MenshenError

PATIENCE_SECONDS = 90
BUILD_SECONDS = 1


def run_demo(*, stay: bool) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # a shell starts a background job with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="menshen-demo-")))
        _say("Starting Gitea (the first time, it is downloaded from conda-forge)…")
        gitea = stack.enter_context(servers.gitea(folder))
        admin = Admin(gitea)
        stage = _Stage(admin)
        ci = stack.enter_context(CiServer(secrets.token_hex(16), stage.build))
        forge = {
            "kind": "gitea",
            "url": gitea.url,
            "token": stage.bot.token,
            "webhook_secret": secrets.token_hex(16),
            "repositories": ["acme/*"],
        }
        settings = {"forges": {"main": forge}, "runners": {"demo": {"url": ci.url, "secret": ci.secret}}}
        _say("Starting Menshen, which installs its webhook and labels…")
        service = Service(folder, settings)
        application = admin.register_application(f"{service.url}/sign-in/main/callback")
        service.settings["dashboard"] = {"oauth": {"main": application}}
        stack.enter_context(service)
        stage.log = service.log
        stage.wait(lambda: stage.bot.api("GET", f"/repos/{shop.REPOSITORY}/hooks"), "the webhook")
        stage.play()
        yours = stage.leave_some_open()
        _say(f"\nYour turn. This one has passed CI and waits for votes:\n\n    {yours.url}\n")
        for person, line in ((stage.cai, "/lgtm"), (stage.bob, "/approve"), (stage.ann, "/help")):
            _say(f"    sign in as {person.login}, password {person.password}, and comment {line}")
        _say(f"\n    Gitea       {gitea.url}\n    Dashboard   {service.url}")
        _say(
            f"    As admin    {service.command('sign-in-link').stdout.strip()}\n    Log         {service.log}"
        )
        if stay:
            _say("\nCtrl-C stops everything.")
        while stay:
            time.sleep(0.5)


def _say(text: str) -> None:
    print(text, flush=True)


class _Stage:
    def __init__(self, admin: Admin) -> None:
        self.bot, self.ann, self.bob, self.cai = map(admin.create_user, ("menshen", "ann", "bob", "cai"))
        admin.create_organisation("acme", owners=[self.bot])
        admin.create_team("acme", "developers", [self.ann, self.bob, self.cai])
        admin.create_repository(shop.REPOSITORY, shop.FILES)
        self._flaked = False
        self.log: Path | None = None

    def build(self, request: Request, job: str) -> bool:
        """The demo's CI only pretends to build. The tests fail once, so that there is something to retry."""
        time.sleep(BUILD_SECONDS)
        flakes = job == "unit-tests" and not self._flaked
        self._flaked = self._flaked or flakes
        return not flakes

    def play(self) -> None:
        pull = self._open("coupons", "Support discount coupons", shop.COUPONS_WITH_BUG)
        _say(f"\n1. ann opens a pull request: {pull.url}")
        self._wait_for_comment(pull, "变更摘要")
        self.wait(lambda: self.ann.inline_comments(pull), "the review")
        finding = self.ann.inline_comments(pull)[0]
        _say(f"   Menshen posts its status, 变更摘要 and 代码审查. At {finding.path}:{finding.line}:")
        _say(f"   │ {finding.body.splitlines()[0]}")

        self._comment(pull, self.ann, "/approve", "2.")
        _say(f"   │ {self._wait_for_comment(pull, '@ann').splitlines()[0]}")
        self._comment(pull, self.cai, "/lgtm", "3.")
        self._wait_for_label(pull, "lgtm")

        _say("4. ann pushes a fix. The code that cai saw has changed, so that vote is gone.")
        self.ann.commit(shop.REPOSITORY, "coupons", shop.COUPONS_FIXED, "Charge the discounted amount")
        self._wait_for_label(pull, "lgtm", present=False)
        self._wait_for_comment(pull, "已修复")
        _say("   The same three comments are edited, and the finding is marked as fixed.")

        self._comment(pull, self.ann, "/compile", "5.")
        self._wait_for_label(pull, "ci-pipeline-failed")
        self._comment(pull, self.ann, "/retry", "6.")
        self._wait_for_label(pull, "ci-pipeline-passed")
        self._comment(pull, self.bob, "/approve", "7.")
        self.wait(lambda: self.ann.is_merged(pull), "the merge")
        _say(f"   Menshen merges the commit that was voted on and tested: {self.ann.state(pull).head[:8]}.")

    def leave_some_open(self) -> Pull:
        """Pull requests in several states. Returns one that lacks only its votes."""
        yours = self._open("item-count", "Count the items in a cart", shop.ITEM_COUNT)
        self.ann.comment(yours, "/compile")
        self._open("returns", "Describe how to return goods", shop.DEAD_LINK)
        self._open("rename", "Rename subtotal to goods_total", shop.RENAME_HALF_DONE)
        held = self._open("gifts", "Offer gift wrapping", shop.GIFT_WRAP)
        self.bob.comment(held, "/hold until the price is agreed")
        self.wait(lambda: "ci-pipeline-passed" in self.ann.labels(yours), "CI")
        return yours

    def wait(self, probe: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not probe():
            if time.monotonic() > deadline:
                last_words = self.log.read_text()[-1500:] if self.log else ""
                raise MenshenError(f"the demo gave up waiting for {what}. The log ends:\n{last_words}")
            time.sleep(0.2)

    def _open(self, branch: str, title: str, files: Files) -> Pull:
        self.ann.commit(shop.REPOSITORY, branch, files, title)
        return self.ann.open_pull(shop.REPOSITORY, branch, title)

    def _comment(self, pull: Pull, person: Person, text: str, step: str) -> None:
        _say(f"{step} {person.login} comments {text}")
        person.comment(pull, text)

    def _wait_for_label(self, pull: Pull, label: str, *, present: bool = True) -> None:
        self.wait(lambda: (label in self.ann.labels(pull)) == present, f"the label {label}")
        _say(f"   labels: {', '.join(sorted(self.ann.labels(pull)))}")

    def _wait_for_comment(self, pull: Pull, text: str) -> str:
        def matching() -> list[str]:
            return [
                item.body
                for item in self.ann.comments(pull)
                if item.author == "menshen" and text in item.body
            ]

        self.wait(matching, f"a comment with {text}")
        return matching()[-1]
