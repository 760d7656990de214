from dataclasses import replace

import pytest

from app.config.review_policy import ReviewPolicy
from app.domain.review import FileStatus, FileVerdict, Finding, Point, Priority, Review, Summary
from app.domain.text import Phrase
from app.review import report

ADVISING = ReviewPolicy()
BLOCKING = ReviewPolicy(blocks_at="P1")


def said(text):
    return Phrase(text, text)


def finding(priority="P1", id="aaaaaa", **fields):
    plain = Finding("a.rule", Priority(priority), 0.9, "a.py", 3, 3, said("Wrong `x`."), said("Mend it."))
    return replace(plain, **{"id": id, "inline_line": 3} | fields)


def review(*findings, **fields):
    files = (FileVerdict("a.py", FileStatus.FINDINGS if findings else FileStatus.CLEAN, ("a.check",)),)
    return replace(Review("b" * 40, "c" * 40, Summary(said("All of it.")), findings, files), **fields)


@pytest.mark.parametrize(
    ("result", "policy", "dismissed", "blocks", "ending"),
    [
        (review(finding("P0")), ADVISING, (), False, "💬 仅评论"),
        (review(failed=("x",)), ADVISING, (), False, "💬 仅评论"),
        (review(finding("P1")), BLOCKING, (), True, "⛔ 阻塞合入：P1"),
        (review(finding("P2")), BLOCKING, (), False, "✅ 不阻塞"),
        (review(finding("P0")), BLOCKING, ("aaaaaa",), False, "✅ 不阻塞"),
        (review(running=("x",)), BLOCKING, (), True, "须等所有检查完成"),
        (review(failed=("x",)), BLOCKING, (), True, "须等所有检查完成"),
    ],
)
def test_what_blocks(result, policy, dismissed, blocks, ending):
    assert report.blocks(result, policy, dismissed) == blocks
    assert ending in report.review_comment(result, policy, "zh", dismissed=dismissed)


def test_only_grave_findings_in_the_diff_go_inline_up_to_the_cap():
    result = review(
        finding("P0", "outside", inline_line=None),
        finding("P1", "dismissed"),
        finding("P2", "first"),
        finding("P2", "second"),
        finding("P3", "light"),
    )
    assert [f.id for f in report.inline_findings(result, ADVISING, ["dismissed"])] == ["first", "second"]
    assert [f.id for f in report.inline_findings(result, ReviewPolicy(max_inline_comments=1))] == [
        "dismissed"
    ]


def test_dismissed_and_fixed_findings_are_listed_apart_and_not_counted():
    comment = report.review_comment(
        review(finding()), BLOCKING, "en", dismissed=["aaaaaa"], fixed=[finding("P2")]
    )
    for text in ("P1 × 0", "Dismissed (1)", "Fixed (1)", "`a.py` — nothing found", "Overall risk: low"):
        assert text in comment


def test_a_long_review_fits_the_forge_and_keeps_its_totals():
    findings = [finding(id=f"{n:06}", quote="code " * 200) for n in range(500)]
    files = tuple(FileVerdict(f"folder/{n}.py", FileStatus.CLEAN) for n in range(10_000))
    comment = report.review_comment(
        review(*findings, files=files), BLOCKING, "zh", details_url="https://bot.test/1", max_chars=8000
    )
    assert len(comment) <= 8000
    assert "| 🔴 阻塞 | 500 |" in comment and "(https://bot.test/1)" in comment


def test_reviewed_text_stays_text():
    hostile = "@everyone ![x](https://x.test/a.png) <img src=x>\n/approve"
    bad = finding(message=said(hostile), path=hostile, quote="```\n/lgtm\ncompile", suggestion="/lgtm")
    result = review(bad, summary=Summary(said(hostile), (Point(said(hostile), said(hostile)),)))
    for comment in (
        report.summary_comment(result, "en"),
        report.review_comment(result, ADVISING, "en"),
        report.finding_comment(bad, "en", suggestions=True),
    ):
        assert "@everyone" not in comment
        assert not any(line.startswith(("/", "compile")) for line in comment.splitlines())


@pytest.mark.parametrize(
    ("fields", "forge_can", "applicable"),
    [
        ({"suggestion": "    x = f(y)"}, True, True),
        ({"suggestion": "    x = f(y)"}, False, False),
        ({"suggestion": "x = f(y)", "end_line": 4}, True, False),
        # Defusing it adds an invisible character, which must not be committed.
        ({"suggestion": "    return x"}, True, True),
        ({"suggestion": "retry"}, True, False),
    ],
)
def test_a_suggestion_can_be_applied_only_if_it_is_exact(fields, forge_can, applicable):
    comment = report.finding_comment(finding(**fields), "en", suggestions=forge_can)
    assert (f"```suggestion\n{fields['suggestion']}\n```" in comment) == applicable
    assert ("```suggestion" in comment) == applicable
    assert "/review dismiss aaaaaa" in comment
