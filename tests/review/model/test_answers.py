import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.review.model.answers import read_report
from tests.review.model.conftest import CLAIM

FILES = [{"path": "cart.py", "change": "Discounts.", "verdict": "Traced."}]
GOOD = json.dumps({"findings": [CLAIM], "files": FILES})
DRAFT = json.dumps({"findings": [], "files": FILES})


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"Here {{it}} is:\n{GOOD}\nHope that helps {{you}}.",
        f"<think>Perhaps {DRAFT}</think>\n{GOOD}",
        f"Perhaps {DRAFT}\n</think>\n\n{GOOD}",
        f"{DRAFT}\nOn second thoughts:\n{GOOD}",
        f"{DRAFT} was wrong.</think>{GOOD[:-1]},}}",
        GOOD.replace('"}]', '",},]'),
        GOOD.replace('"', "'"),
        GOOD[:-1],
        GOOD.replace("pays a", "pays\na"),
        GOOD.replace("Traced.", "It strips </think> tags."),
        GOOD.replace('"cart.py"', '"./cart.py"').replace('"P1"', '"high"'),
        json.dumps({"review": {"files": FILES, "findings": [CLAIM]}}),
        json.dumps({"note": "x", "files": FILES, "findings": [CLAIM]}),
    ],
)
def test_the_answer_is_found_however_it_is_wrapped(text):
    report = read_report(text, ["cart.py"])
    assert [(claim.path, claim.quote, claim.priority) for claim in report.claims] == [
        ("cart.py", CLAIM["quote"], "P1")
    ]
    assert list(report.notes) == ["cart.py"]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"files": FILES}),
        json.dumps({"files": FILES, "findings": [CLAIM]})[:-60],
        json.dumps({"files": FILES, "findings": ["It is all broken."]}),
        json.dumps({"files": FILES, "findings": [{"path": "cart.py", "problem": "No quotation."}]}),
        json.dumps({"files": [{"path": "cart.py", "verdict": "..."}], "findings": []}),
        json.dumps({"files": [{"path": "other.py", "verdict": "Fine."}], "findings": []}),
        '{"findings": ' + "[" * 100_000,
    ],
    ids=range(7),
)
def test_a_doubtful_answer_clears_no_file(text):
    assert read_report(text, ["cart.py"]) is None


WORDS = st.sampled_from([*CLAIM, "files", "findings", "need", "verdict", "cart.py", "\ud800\0"])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
    max_leaves=20,
)


@given(VALUES, VALUES, VALUES, st.integers(0, 30))
def test_no_answer_raises(findings, files, need, cut):
    text = json.dumps({"findings": findings, "files": files, "need": need})
    report = read_report(text[: len(text) - cut], ["cart.py"])
    assert report is None or set(report.notes) <= {"cart.py"}
