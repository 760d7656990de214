import re
from string import Formatter
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from app.config.settings import Settings
from app.domain.text import message
from app.render.translations import TEMPLATES, catalogue, translate
from app.web.dashboard import charts, html, wording
from app.web.dashboard.views.common import reason

PIECES = [
    *"<>&\"'`*_\\[]()!\n\r\u200b\u202e\0 ",
    "<script>",
    "&lt;",
    "<!--",
    "](//a.test)",
    "http://a.test",
    "é",
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def tags(markup):
    return set(re.findall(r"</?([^\s>]*)", markup))


@given(hostile)
def test_others_text_becomes_no_tag_but_code(text):
    said = message("blocker.hold_because", who=f"x{text}", reason=text)
    assert tags(wording.from_markdown(str(translate("en", said)))) <= {"code"}
    assert tags(wording.prose(text)) <= {"code"}


@given(hostile, st.sampled_from(["a.py", "a.h", "a.md", "a.html", "CMakeLists.txt", "unknown"]))
def test_highlighting_keeps_every_line_and_adds_only_spans(code, path):
    lines = wording.highlighted(path, code)
    assert len(lines) == code.count("\n") + 1
    assert tags("".join(lines)) <= {"span"}
    assert "\u202e" not in "".join(lines)


def test_a_message_that_an_earlier_release_stored_still_shows():
    shown = reason(SimpleNamespace(language="en"), message("blocker.retired", who="<b>"))
    assert wording.from_markdown(shown.text) == "<code>blocker.retired {'who': '&lt;b&gt;'}</code>"


def test_both_languages_have_every_entry_with_the_same_blanks():
    for key, entry in catalogue("page").items():
        blanks = [
            {field for _, field, _, _ in Formatter().parse(entry[language]) if field}
            for language in ("en", "zh")
        ]
        assert (set(entry), blanks[0]) == ({"en", "zh"}, blanks[1]), key


def test_every_entry_that_a_page_names_exists():
    source = "".join(path.read_text() for path in (TEMPLATES / "pages").glob("*.html"))
    named = set(re.findall(r"""\bt\(["']([\w.]+)["'][,)]""", source))
    assert len(named) > 100
    for key in named:
        area, _, name = key.rpartition(".")
        assert name in catalogue(area or "page"), key


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(None, "–"), (0, "0s"), (59.6, "1m"), (61, "1m 1s"), (3605, "1h"), (90061, "1d 1h")],
)
def test_durations(seconds, words):
    assert wording.duration("en", seconds) == words


def test_a_rate_is_never_rounded_to_all_or_nothing():
    assert [wording.percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "1%", "99%", "100%"]


@given(st.lists(st.none() | st.floats(0, 1e9), min_size=1), st.sampled_from(["count", "seconds"]))
def test_every_mark_is_inside_its_chart(values, scale):
    points = charts.lay_out(values, scale).points
    assert [day for day, _ in points] == [day for day, value in enumerate(values) if value is not None]
    assert all(0 <= y <= 100 for _, y in points)


@pytest.mark.parametrize("path", ["//a.test", "/\\a.test", "https://a.test", "/\t/a.test", "/a\nb", ""])
def test_nobody_is_sent_on_to_another_site(path):
    assert html.local_path(path) == "/"


def test_with_two_forges_an_admin_must_name_one():
    forge = {"kind": "gitea", "url": "http://forge.test", "token": "t", "repositories": ["a/*"]}
    oauth = {name: {"client_id": "i", "client_secret": "s"} for name in "ab"}
    settings = {"public_url": "http://menshen.test", "forges": dict.fromkeys("ab", forge)}
    with pytest.raises(ValidationError, match="as in a:ann"):
        Settings(**settings, dashboard={"oauth": oauth, "admins": ["ann"]})
    dashboard = Settings(**settings, dashboard={"oauth": oauth, "admins": ["a:Ann"]}).dashboard
    assert (dashboard.is_admin("a", "ann"), dashboard.is_admin("b", "ann")) == (True, False)
