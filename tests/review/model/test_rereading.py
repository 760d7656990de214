from app.demo.model_server import Reply
from tests.review.model.conftest import CLAIM, DISCOUNTED, SHOP, claiming
from tests.review.model.test_context import functions


def read_again(pull):
    return [path for prompt in pull.prompts() for path in prompt.changes]


def test_a_push_pays_only_for_the_part_of_the_file_that_it_touches(pull, server):
    server.script, steps = claiming(CLAIM), functions(60)
    first = pull.open(SHOP, {"cart.py": DISCOUNTED, "steps.py": steps}).review()
    second = pull.push(
        {"steps.py": steps.replace("def step_7(value):", "def step_7(value):\n    value += 1")}
    ).review()
    (prompt,) = pull.prompts()
    assert list(prompt.changes) == ["steps.py"] and "value += 1" in prompt.user
    assert prompt.user.count("+def ") < 12
    assert second.findings == first.findings != ()
    assert not pull.prompts("verify")


def test_a_rebase_costs_nothing_and_the_finding_follows_its_line(pull, server):
    server.script, steps = claiming(CLAIM), functions(60)
    before = SHOP | {"steps.py": steps}
    (first,) = (
        pull.open(before, {"cart.py": DISCOUNTED, "steps.py": functions(60, result="-value")})
        .review()
        .findings
    )
    grown = steps.replace("(value):\n", "(value):\n" + "    value = value + value + value + value\n" * 9)
    pull.move_target({"cart.py": "import os\n\n" + SHOP["cart.py"], "steps.py": grown})
    pull.checkout.git("rebase", "--quiet", "main")
    (second,) = pull.review().findings
    assert server.requests == []
    assert (second.id, second.line) == (first.id, first.line + 2)


def test_moving_an_added_line_is_a_change(pull):
    text = "def pay(order):\n    check(order)\n    charge(order)\n    ship(order)\n"
    pull.open({"pay.py": text}, {"pay.py": text.replace("    charge", "    lock()\n    charge")}).review()
    pull.push({"pay.py": text.replace("    ship", "    lock()\n    ship")}).review()
    assert read_again(pull) == ["pay.py"]


def test_a_finding_is_verified_again_when_a_related_file_changes(discount, server):
    server.script = claiming(CLAIM)
    discount.review()
    discount.push({"prices.py": "def discount_for(customer):\n    return 1 - customer.discount\n"}).review()
    assert read_again(discount) == ["prices.py"]
    assert "1 - customer.discount" in discount.prompts("verify")[0].user


def test_a_new_round_reads_again_but_cannot_erase_what_it_fails_to_replace(discount, server):
    server.script = claiming(CLAIM)
    first = discount.review()
    server.script = lambda request: Reply("down", 500)
    assert discount.review(reader={"round": "1"}).findings == first.findings
    assert read_again(discount) == ["cart.py"]
    server.script = claiming()
    assert discount.review(reader={"round": "1"}).findings == ()


def test_another_model_reads_for_itself(discount):
    discount.review()
    discount.review(name="another")
    assert read_again(discount) == ["cart.py"]
