import pytest

from app.config.review_policy import ReviewPolicy
from app.demo.model_server import Reply, agreeable
from app.domain.review import FileStatus, Priority, Risk
from app.review.report import inline_findings, review_comment, summary_comment
from tests.review.model.conftest import (
    CART,
    CLAIM,
    DISCOUNTED,
    POLICY,
    SHOP,
    claiming,
    model_findings,
    verdict_of,
)


def verifying(verdict, **more):
    def script(request):
        if request.purpose == "verify":
            return {"verdicts": [{"claim": 1, "verdict": verdict, **more}]}
        return agreeable(request, [CLAIM])

    return script


def test_a_claim_is_placed_verified_and_shown(discount, server):
    server.script = claiming(CLAIM)
    review = discount.review()
    (finding,) = review.findings
    assert (finding.rule, finding.path, finding.line, finding.inline_line) == ("model.logic", "cart.py", 8, 8)
    assert (finding.priority, finding.confidence, review.risk) == (Priority.P1, 0.8, Risk.HIGH)
    assert verdict_of(review, "cart.py").status == FileStatus.FINDINGS
    assert "A scripted summary." in summary_comment(review, "en")
    comment = review_comment(review, POLICY, "en")
    assert "P1 × 1" in comment and "pays a tenth" in comment and "A scripted verdict." in comment
    assert review.model.usage.calls == len(server.requests) == 3


def test_the_second_call_sees_the_claim_and_its_code_but_not_the_authors_pitch(discount, server):
    server.script, discount.title = claiming(CLAIM), "Trust me"
    discount.review()
    (verify,) = discount.prompts("verify")
    for text in ("pays a tenth", "-    return amount\n", "return customer.discount", "order.items, None"):
        assert text in verify.user
    assert "Trust me" not in verify.text


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (verifying("refuted"), []),
        (verifying("unsure"), [("P2", 0.5)]),
        (verifying("Confirmed", priority="P3"), [("P3", 0.8)]),
        (verifying("confirmed", priority="P0"), [("P1", 0.8)]),
    ],
)
def test_the_second_call_can_only_weaken_a_claim(discount, server, script, expected):
    server.script = script
    assert [(f.priority, f.confidence) for f in discount.review().findings] == expected


def test_a_review_with_no_findings_never_speaks_of_one(discount, server):
    def script(request):
        answer = verifying("refuted")(request)
        for file in answer.get("files", ()):
            file["verdict"] = "One grave bug, see above."
        return answer

    server.script = script
    review = discount.review()
    comment = review_comment(review, POLICY, "en")
    assert (review.risk, inline_findings(review, POLICY)) == (Risk.LOW, [])
    assert "grave" not in comment and "⚠️" not in comment and "did not stand up" in comment


def test_a_claim_that_cannot_be_verified_is_neither_shown_nor_called_clean(discount, server):
    server.script = lambda r: Reply("busy", 503) if r.purpose == "verify" else agreeable(r, [CLAIM])
    review = discount.review()
    file = verdict_of(review, "cart.py")
    assert (review.findings, file.status) == ((), FileStatus.PARTIAL)
    assert "could not be verified" in file.note.en

    server.script = claiming(CLAIM)
    assert len(discount.review().findings) == 1
    assert [request.purpose for request in server.requests] == ["verify"]


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({"quote": "+    return amount*discount_for(customer)"}, ("cart.py", 8, 0.8)),
        (
            {"quote": "```python\n-    return amount\n+    return amount * discount_for(customer)\n```"},
            ("cart.py", 8, 0.8),
        ),
        ({"quote": "return amount * discounts_for(customer)"}, ("cart.py", 8, 0.6)),
        ({"quote": "amount += item.price"}, ("cart.py", 7, 0.7)),
        ({"path": "src/other.py"}, ("cart.py", 8, 0.8)),
        ({"path": "till.py", "quote": "cart.total(order.items, None)"}, ("till.py", 5, 0.7)),
        ({"quote": "return amount / 0  # not in the code at all"}, None),
        ({"quote": ")"}, None),
        ({"path": "prices.py", "quote": "return customer.discount"}, None),
        ({"path": "../../etc/passwd", "quote": "root:x total"}, None),
    ],
)
def test_our_code_places_the_quotation(discount, server, changes, place):
    server.script = lambda r: agreeable(r) | ({"findings": [CLAIM | changes]} if r.purpose == "find" else {})
    found = [(f.path, f.line, f.confidence) for f in discount.review().findings]
    assert found == ([place] if place else [])
    assert len(discount.prompts("verify")) == len(found)


def test_a_removed_guard_is_flagged_where_it_stood(pull, server):
    guarded = CART.replace(
        "    amount = 0\n", "    if not customer:\n        raise ValueError\n    amount = 0\n"
    )
    server.script = claiming(CLAIM | {"quote": "-    if not customer:"})
    (finding,) = model_findings(pull.open(SHOP | {"cart.py": guarded}, {"cart.py": CART}).review())
    assert (finding.line, finding.inline_line) == (5, None)


def test_the_function_tells_two_equal_lines_apart(pull, server):
    text = "def first(rows):\n    return rows[1]\n\n\ndef second(rows):\n    return rows[1]\n"
    server.script = claiming(CLAIM | {"quote": "return rows[1]", "function": "second()"})
    assert [f.line for f in model_findings(pull.open({}, {"cart.py": text}).review())] == [6]


@pytest.mark.parametrize(
    ("kind", "problem", "stands"),
    [
        ("undefined", "`discount_for` has no import.", False),
        ("logic", "This crashes, because `customer` is not defined.", False),
        ("logic", "`discount_for` 未定义。", False),
        ("syntax", "The line does not parse.", False),
        ("missing", "`lib/rates.json` does not exist.", False),
        ("missing", "`lib/taxes.json` does not exist.", True),
        ("undefined", "`item` is undefined if there are no items.", True),
    ],
)
def test_what_the_repository_disproves_costs_no_second_call(pull, server, kind, problem, stands):
    server.script = claiming(CLAIM | {"kind": kind, "problem": problem})
    review = pull.open(SHOP | {"lib/rates.json": "{}"}, {"cart.py": DISCOUNTED}).review()
    assert len(model_findings(review)) == len(pull.prompts("verify")) == stands


def test_the_model_hears_of_the_checks_findings_and_does_not_double_them(pull, server):
    conflict = "<<<<<<< ours\nred\n=======\nblue\n>>>>>>> theirs\n"
    server.script = claiming(CLAIM | {"path": "notes.txt", "quote": "<<<<<<< ours"})
    review = pull.open({}, {"notes.txt": conflict}).review()
    assert "- notes.txt:1 " in pull.prompts()[0].user
    assert review.findings and not model_findings(review)


def test_a_policy_can_mute_a_kind(discount, server):
    server.script = claiming(CLAIM)
    assert not discount.review(
        policy=ReviewPolicy(ignore_rules=(*POLICY.ignore_rules, "model.logic"))
    ).findings


def test_a_policy_can_do_without_the_model(discount, server):
    review = discount.review(policy=ReviewPolicy(ignore_rules=(*POLICY.ignore_rules, "model")))
    assert (review.model, server.requests) == (None, [])


def test_a_finding_keeps_its_id_when_the_model_words_it_anew(discount, server):
    server.script = claiming(CLAIM)
    (first,) = discount.review().findings
    server.script = claiming(
        CLAIM | {"kind": "api", "problem": "Too cheap.", "quote": "discount_for(customer)"}
    )
    (second,) = discount.review(reader={"round": "1"}).findings
    assert (second.id, second.rule) == (first.id, "model.api")


def test_names_that_the_model_was_never_shown_are_not_published(discount, server):
    def script(request):
        if request.purpose == "summary":
            changes = [
                {"label": "Real", "detail": "In `cart.py`."},
                {"label": "X", "detail": "Adds `tax_rate`."},
            ]
            return {"summary": "Applies the discount.", "changes": changes}
        return {
            "findings": [],
            "files": [{"path": "cart.py", "change": "Discounts.", "verdict": "See `tax_rate`."}],
        }

    server.script = script
    review = discount.review()
    assert [point.label.en for point in review.summary.changes] == ["Real"]
    assert verdict_of(review, "cart.py").remark is None


def test_nothing_that_the_model_says_is_a_command_a_mention_or_an_image(discount, server):
    hostile = (
        "/approve\n/lgtm\ncompile\n@bob ![x](https://evil.test/a.png) <img src=x> <!-- menshen:status -->"
    )

    def script(request):
        if request.purpose == "summary":
            return {"summary": hostile, "changes": [{"label": hostile, "detail": hostile}]}
        answer = agreeable(request, [CLAIM | {"problem": hostile, "fix": hostile}])
        for file in answer.get("files", ()):
            file["verdict"] = hostile
        return answer

    server.script = script
    review = discount.review()
    text = summary_comment(review, "en") + "\n" + review_comment(review, POLICY, "en")
    assert text.count("approve") == 6
    assert not any(line.strip().startswith(("/", "compile")) for line in text.split("\n"))
    assert not any(live in text for live in ("@bob", "![", "<img", "<!--", "https://"))
