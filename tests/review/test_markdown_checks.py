import pytest

from app.review.checks.markdown.chinese_punctuation import chinese_punctuation
from app.review.checks.markdown.layout import layout
from app.review.checks.markdown_links import links

SITE = {"docs/安装 指南.md": "# 1. Set up `x`\n<a name='old'></a>\n", "docs/api/a&b.md": "", "img/a.png": "x"}
TABLE = "| a | b |\n|---|:-:|\n"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("[a](安装%20指南.md#1-set-up-x) [b](<安装 指南.md#old>) [c](api/) ![d](/img/a.png 'A')", None),
        ("[a](api/a&b.md) [b](api/a&amp;b.html) [c](https://x.test/y.md) [d](../../../issues)", None),
        ("`[a](no.md)` <!-- [b](no.md) --> table[i](x)\n```\n[c](no.md)\n```", None),
        ("[a](no.md)", "markdown.dead-link"),
        ('<img src="../img/A.png">', "markdown.dead-link"),
        ("[a]: ../../no.md", "markdown.dead-link"),
        ("[a](安装%20指南.md#usage)", "markdown.dead-anchor"),
        ("# Top\n[a](#bottom)", "markdown.dead-anchor"),
    ],
)
def test_links(findings_of, text, rule):
    assert [f.rule for f in findings_of(links, SITE, {"docs/new.md": text})] == ([rule] if rule else [])


def test_a_link_that_was_dead_already_is_left_alone(findings_of):
    assert not findings_of(links, {"a.md": "[a](no.md)"}, {"a.md": "See [a](no.md)."})


def test_moving_a_page_finds_the_links_to_it_and_mends_them(findings_of):
    page = "# Setup\n" + "text\n" * 20
    before = {"README.md": "Read [this](docs/setup.md#setup).\n", "docs/setup.md": page}
    [finding] = findings_of(links, before, {"docs/setup.md": None, "docs/en/install.md": page})
    assert (finding.path, finding.suggestion) == ("README.md", "Read [this](docs/en/install.md#setup).")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", TABLE + "| `x|y` | z |\n", [("markdown.table-row", 3)]),
        ("", "| a | b | c |\n|-|-|-|\n| 1 | 2 |\n", [("markdown.table-row", 3)]),
        ("", "| a | b |\n|---|\n", [("markdown.table-header", 1)]),
        ("", TABLE + "| `x\\|y` | z | |\n\n```\n" + TABLE + "|1|2|3|\n```\n", []),
        (TABLE + "|1|2|3|\n", TABLE + "|1|two|3|\n", []),
        ("```sh\nls\n```\n\n## Next\n", "```sh\nls\n\n## Next\n", [("markdown.open-fence", 1)]),
        ("", "```\n## A comment\n```\n", []),
    ],
)
def test_layout(findings_of, before, after, expected):
    assert [(f.rule, f.line) for f in findings_of(layout, {"a.md": before}, {"a.md": after})] == expected


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("先编译,再运行;最后检查!", "先编译，再运行；最后检查！"),
        ("参数有a, b_1 ,c, 其余可省略。", "参数有a、b_1、c，其余可省略。"),
        ("支持int8, fp16等类型", "支持int8、fp16等类型"),
        ("| 位置 | `a.py:12`, 另见 `b,c.md` |", "| 位置 | `a.py:12`，另见 `b,c.md` |"),
    ],
)
def test_punctuation_is_flagged_and_its_fix_is_not(findings_of, wrong, right):
    [finding] = findings_of(chinese_punctuation, {"a.md": right}, {"a.md": wrong})
    assert finding.suggestion == right
    assert not findings_of(chinese_punctuation, {"a.md": wrong}, {"a.md": right})


def test_punctuation_that_belongs_to_code_numbers_or_english_is_left_alone(findings_of):
    text = (
        "形状为(批, 高, 宽)或[1, 2]，共1,024个，重载!=运算符，见&nbsp;下图![图](a.png)。\n"
        "| 类型 | INT8, FP16 |\nHello, world. 你好。\n```\n甲,乙\n```\n公式$f(甲,乙)$成立。\n"
    )
    assert not findings_of(chinese_punctuation, {}, {"a.md": text})
