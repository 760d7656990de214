"""The dashboard in Chromium, on the real Gitea."""

import pytest
from playwright.sync_api import expect

from tests.web.conftest import BUGGY, HOSTILE_PATH, HOSTILE_TITLE
from tests.web.visitors import page_of


def as_operator(page, site):
    session = site.operator.cookies["menshen_session"]
    page.context.add_cookies([{"name": "menshen_session", "value": session, "url": site.service.url}])


def test_a_committer_signs_in_finds_what_waits_for_him_and_dismisses_a_finding(page, site, people):
    story = site.community.open(site.public, {"prices.py": BUGGY}, title="Average the prices")
    site.operator.reviewed(story)

    page.goto("/pulls")
    expect(page.get_by_text("Acquire the competitor")).to_have_count(0)
    page.get_by_role("link", name="Sign in").click()
    page.get_by_role("link", name="Sign in with Gitea").click()
    page.fill("#user_name", "bob")
    page.fill("#password", people.bob.password)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Acquire the competitor")).to_be_visible()

    page.get_by_role("link", name="Waiting for my vote").click()
    page.wait_for_url("**/pulls?voter=@me")
    page.keyboard.press("/")
    page.keyboard.type("AVERAGE\n")
    page.wait_for_url("**/pulls?q=AVERAGE&voter=%40me")
    expect(page.locator(".pulls > li")).to_have_count(1)
    page.get_by_role("link", name="Average the prices").click()

    expect(page.locator("#blockers")).to_contain_text("needs 1 more /approve")
    finding = page.locator(".finding")
    expect(finding.locator(".flagged")).to_have_text("return sum(prices) / count")
    expect(finding.locator(".flagged .t-k")).to_have_text("return")
    finding.get_by_role("button", name="Dismiss").click()
    expect(finding).to_contain_text("Dismissed by bob")
    story.expect_comment("review", "Dismissed (1)")

    story.say(people.bob, "/approve")
    expect(page.locator("#modules")).to_contain_text("1/1 approved")  # with no reload
    assert "Average the prices" not in site.bob.titles(voter="@me")


def test_an_admin_pauses_merging_and_resumes_it(page, site, people):
    as_operator(page, site)
    page.goto("/operations")
    page.get_by_label("Repository").select_option(label=site.public)
    page.get_by_label("Branch").fill("main")
    page.get_by_label("Reason").fill("The <b>release</b> is being cut")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#pauses")).to_contain_text("The <b>release</b> is being cut")

    story = site.community.open(site.public)
    story.expect_status("is paused")
    story.report("success")
    story.say(people.bob, "/approve")
    site.operator.wait_for(page_of(story), lambda view: view["pull"]["awaited"] == "merge")
    assert not story.merged

    page.get_by_role("button", name="Resume").click()
    story.expect_merged()
    site.stranger.wait_for(page_of(story), lambda view: view["pull"]["state"] == "merged")
    figures = site.stranger.api("/overview", repository=site.public, days=2)
    assert (figures["merges"], figures["ci_pass_rate"]) == (1, 1)


def test_an_admin_replays_a_delivery(page, site):
    as_operator(page, site)
    page.goto("/operations/deliveries")
    page.get_by_label("Repository").select_option(label=site.private)
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**/deliveries?repository=*")
    page.get_by_role("row", name="Pull request changed").last.get_by_role("button", name="Replay").click()
    expect(page.get_by_role("status")).to_have_text("Replayed.")
    site.operator.wait_for("/operations/deliveries?outcome=waiting", lambda view: "replay-" not in str(view))
    page.evaluate("refresh()")
    replayed = page.get_by_role("row").filter(has=page.get_by_role("link", name="Replay"))
    expect(replayed).to_contain_text("processed")
    page.goto(page_of(site.secret))
    expect(page.locator("#history")).to_contain_text("Replayed delivery")


def test_hostile_text_stays_text(page, site):
    as_operator(page, site)
    page.goto(page_of(site.hostile))
    expect(page.locator("h1")).to_have_text(HOSTILE_TITLE)
    expect(page.locator(".finding h3 a")).to_have_text(f"{HOSTILE_PATH}:1")
    expect(page.locator(".flagged")).to_contain_text("</pre><script>alert(3)</script>")
    searches = (f"/pulls?q={HOSTILE_TITLE[:28]}", f"/repositories/main/{site.public}?path={HOSTILE_PATH}")
    for address in (page_of(site.hostile), "/", *searches):
        page.goto(address)
        expect(page.locator("main").locator("img, script, [onload], [onerror], a[href*=evil]")).to_have_count(
            0
        )


def test_the_keyboard_skips_to_the_content_and_keeps_its_place_through_an_update(page, site):
    page.goto(page_of(site.hostile))
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    crumb = page.get_by_role("link", name=site.public, exact=True)
    expect(crumb).to_be_focused()
    page.evaluate("replaceWith(main.cloneNode(true))")
    expect(crumb).to_be_focused()


def test_a_page_says_so_while_it_cannot_update_itself(page):
    page.goto("/pulls")
    page.route("**/pulls", lambda route: route.abort())
    page.evaluate("refresh()")
    expect(page.get_by_role("alert")).to_contain_text("may be out of date")
    page.unroute("**/pulls")
    page.evaluate("refresh()")
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_page_fits_a_phone(page, site, language):
    as_operator(page, site)
    page.set_viewport_size({"width": 360, "height": 700})
    for address in (
        *(
            f"/?lang={language}",
            "/pulls",
            "/repositories",
            "/quality",
            "/ci",
            "/commands",
            "/api/docs",
            "/sign-in",
        ),
        *("/operations", "/operations/deliveries", "/operations/deliveries/1", page_of(site.hostile)),
        *(f"/repositories/main/{site.public}?path=a.py", f"/repositories/main/{site.watched}/shadow"),
    ):
        assert page.goto(address).ok, address
        assert page.locator("html").get_attribute("lang").startswith(language)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
