import pytest

from app.domain.dependency import Dependency, Standing
from app.gate.depends_on import MAX_DEPENDENCIES, declared_in
from app.gate.order import routes_from
from tests.gate.scene import Scene, approved, check


def read(description):
    declared = declared_in(description)
    return [f"{item.site} {item}".strip() for item in declared.references] + [
        m.key for m in declared.mistakes
    ]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Depends-On: acme/core#12", ["acme/core#12"]),
        ("\ufeffDEPENDS-ON:#12", ["#12"]),
        ("说明\r\ndepends-on：\u3000acme/core＃１２。\r\n", ["acme/core#12"]),
        ("Depends-On: 先合入acme/core!12和#3", ["acme/core#12", "#3"]),
        ("Depends-On: #1, #2 and #1\nDepends_on: #3", ["#1", "#2", "#3"]),
        ("Depends on #12, which adds the flag.", ["#12"]),
        ("- [ ] **Depends-On:** `#12`", ["#12"]),
        ("**Depends on**: #12", ["#12"]),
        ("Depends-On:\n\n- #1\n- acme/core#2\n\nFixes #3", ["#1", "acme/core#2"]),
        ("Depends-On:\nhttps://gitcode.com/acme/core/pull/12", ["gitcode.com acme/core#12"]),
        ("## Depends on\r\n1. #1\r\n2. #2", ["#1", "#2"]),
        ("Depends-On: ~~#1~~ #2 <!-- such as #3 -->", ["#2"]),
        ("<!-- Name what must merge first. -->\nDepends-On: #1", ["#1"]),
        ("> Somebody said this.\nDepends-On: #1", ["#1"]),
        ("Depends-On: https://GitCode.com/Acme/core/merge_requests/12/diffs", ["gitcode.com Acme/core#12"]),
        ("Depends-On: https://gitcode.com/acme/core/pull/12?tab=md#tid-9", ["gitcode.com acme/core#12"]),
        ("Depends-On: <https://github.com/acme/core/pull/12#issuecomment-7>.", ["github.com acme/core#12"]),
        ("Depends-On: [#12](http://host:3000/git/acme/core/pulls/12)", ["host:3000/git acme/core#12"]),
    ],
)
def test_a_dependency_is_read_as_people_type_it(description, expected):
    assert read(description) == expected


@pytest.mark.parametrize(
    "description",
    [
        "```\nDepends-On: #1\n```",
        "Like this:\n\n    Depends-On: #1",
        "`Depends-On: #1`",
        "> Depends-On: #1",
        "<!--\n\nDepends-On: #1\n\n-->",
        "~~Depends-On: #1~~",
        "Depends-On: ~~#1~~",
        "It no longer depends on #1.",
        "Depends on the locale, as #1 showed.",
        "Depends only on #1",
        "Depends-On:",
        "- Depends-On:\n- Fixes #3\n- [ ] Tests added",
        "Depends-On: <!-- owner/repo#1 -->",
        "Depends-On: N/A",
        "Depends-On：不涉及。",
    ],
)
def test_what_is_shown_quoted_or_left_blank_is_no_dependency(description):
    assert read(description) == []


@pytest.mark.parametrize(
    "value", ["12", "PR 43893", "core#12", "#0", "#" + "9" * 30, "#1 https://gitcode.com/acme/core/issues/2"]
)
def test_a_dependency_that_cannot_be_read_blocks_and_says_how_to_write_it(value):
    scene = approved().pull(body=f"Depends-On: {value}")
    assert scene.blockers == ["unreadable"]
    assert "owner/repo#12" in scene.reasons


def test_limits():
    many = [f"#{number}" for number in range(1, MAX_DEPENDENCIES + 2)]
    assert read(f"Depends-On: {' '.join(many[:-1])}") == many[:-1]
    assert read(f"Depends-On: {' '.join(many)}") == ["order.too_many"]
    assert read("word " * 20_000 + "\nDepends-On: #1") == ["order.too_long"]
    assert read("word " * 20_000) == []


@pytest.mark.parametrize(
    ("standing", "cycle", "blockers"),
    [
        ("merged", (), []),
        ("open", (), ["waiting"]),
        ("open", ("a/b#1", "a/b#7"), ["cycle"]),
        ("closed", (), ["closed"]),
        ("missing", (), ["missing"]),
    ],
)
def test_only_a_merged_dependency_lets_it_through(standing, cycle, blockers):
    dependency = Dependency("a/b#1", Standing(standing), visible=True, cycle=cycle)
    assert approved().given(dependencies=(dependency,)).blockers == blockers


@pytest.mark.parametrize(
    "unready",
    [
        Scene,
        lambda: approved().ci(checks=(check(state="failed"),)),
        lambda: approved(ci={"settle": "1h"}),
        lambda: approved().given(dependencies=(Dependency("a/b#2", Standing.OPEN),)),
    ],
)
def test_a_private_dependency_looks_the_same_in_every_state_until_the_merge(unready):
    def verdict(standing):
        scene = unready()
        return scene.given(dependencies=(*scene.facts.dependencies, Dependency("a/b#1", standing))).verdict

    assert all(verdict(standing) == verdict(Standing.OPEN) for standing in Standing)
    assert approved().given(dependencies=(Dependency("a/b#1", Standing.MERGED),)).blockers == []
    assert approved().given(dependencies=(Dependency("a/b#1", Standing.CLOSED),)).blockers == ["unseen"]


def test_routes_are_the_shortest_and_survive_a_cycle():
    edges = {"a": ["b", "d"], "b": ["c"], "c": ["a", "d"], "e": ["a"]}
    assert routes_from("a", edges) == {"a": ("a",), "b": ("a", "b"), "c": ("a", "b", "c"), "d": ("a", "d")}
