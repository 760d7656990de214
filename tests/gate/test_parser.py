import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.gate.commands import COMMANDS
from app.gate.parser import Invocation, parse
from app.render import markdown

WORDS = frozenset({"compile_inductor", "rebuild"})


def heard(body):
    return [str(item) if isinstance(item, Invocation) else item.key for item in parse(body, WORDS)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/lgtm", ["/lgtm"]),
        ("/LGTM  ", ["/lgtm"]),
        ("\ufeff/lgtm\r\n/Approve\r\n", ["/lgtm", "/approve"]),
        ("/lgtm /approve", ["/lgtm", "/approve"]),
        ("／lgtm\u3000cancel", ["/lgtm cancel"]),
        ("\u3000／ａｐｐｒｏｖｅ", ["/approve"]),
        ("/approve 取消", ["/approve cancel"]),
        ("Read it twice.\n/approve\nThanks!", ["/approve"]),
        ("- one nit\n/lgtm", ["/lgtm"]),
        ("> why?\n\n/lgtm", ["/lgtm"]),
        ("<!-- hint -->\n/lgtm", ["/lgtm"]),
        ("```\nx\n```\r\n/lgtm", ["/lgtm"]),
        ("/remove-lgtm\n/remove-approve\n/unhold", ["/lgtm cancel", "/approve cancel", "/hold cancel"]),
        ("/approve the cancellation fix", ["/approve the cancellation fix"]),
        ("/label remove a b", ["/label cancel a b"]),
        ("/ai review", ["/review"]),
        ("/review dismiss 1a2b3c", ["/review dismiss 1a2b3c"]),
        ("compile", ["/compile"]),
        ("Rebuild", ["/compile rebuild"]),
        ("/compile_inductor", ["/compile compile_inductor"]),
        ("retry UT_arm", ["/retry UT_arm"]),
        ("/retest", ["/retry"]),
        ("/aprove", ["reply.near_miss"]),
        ("/approved", ["reply.near_miss"]),
        ("/approve.", ["reply.near_miss"]),
        ("/hold等发布之后再合入", ["reply.needs_space"]),
        ("/lgtm，没有问题", ["reply.needs_space"]),
        ("/approve /hold until Monday", ["reply.one_a_line"]),
        ("/hold until the /approve from QA", ["/hold until the /approve from QA"]),
        ("/approve the move to /usr/lib", ["/approve the move to /usr/lib"]),
        ("/lgtm cancle", ["reply.near_miss"]),
        ("/override compile", ["reply.usage"]),
        ("> why?\n/lgtm", ["reply.swallowed"]),
        ('<img src="a.png">\n/lgtm', ["reply.swallowed"]),
        ("/lgtm\n" * 51, ["reply.too_many"]),
        ("x" * 70_000 + "\n/lgtm", ["reply.too_long"]),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_what_people_type(body, expected):
    assert heard(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "```\n/approve\n```",
        "~~~\r\n/approve\r\n~~~\r\nmore",
        "```\n/approve",
        "`a\n/approve\nb`",
        "    /approve",
        "text\n    /approve",
        "\t/approve",
        "> /approve",
        "<!--\n/approve\n-->",
        "see <!--\n/approve\n--> here",
        "see <!--\n\n/approve\n\n--> here",
        "<blockquote>\n\n/approve\n\n</blockquote>",
        "<pre>\n/approve\n</pre>",
        "see <code>\n/approve\n</code>",
        "~~no\n/approve\nno~~",
        "[a\n/approve\n](http://example.test)",
        '![a](a.png "\n/approve\n")',
        "please /approve",
        "\\/approve",
        "/usr/lib",
        "/tmp",
        "/test_helpers_for_ops.py",
        "/ok-to-test",
        "I will compile",
        "compile it first",
        "stop that",
        "lgtm",
        "\ue0000\ue001\n```\n/approve\n```",
    ],
)
def test_what_is_only_shown_or_mentioned_never_runs(body):
    assert heard(body) == []


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_spelling_in_the_guide_is_understood(command):
    for spelling in command.spellings:
        typed = spelling if not spelling.startswith("/") else f"{spelling} one two"
        assert [item.command for item in parse(typed)] == [command]


PIECES = [
    "/approve",
    "／lgtm",
    "compile",
    "retry x",
    "\n",
    "\r\n",
    "`",
    "```",
    "<!--",
    "-->",
    " ",
    ">",
    "\u3000",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_text_that_we_quote_is_never_a_command(text):
    for quoted in (markdown.prose(text), markdown.code(text), markdown.block(text)):
        assert heard(str(quoted)) == []
