"""The demo's repository: a few files of a shop, and the changes that people propose to it."""

REPOSITORY = "acme/shop"

POLICY = """\
ci:
  pipelines:
    compile: {runner: demo, jobs: [build, unit-tests]}
    docs:
      runner: docs
      labels:
        running: docs-ci-pipeline-running
        passed: docs-ci-pipeline-success
        failed: docs-ci-pipeline-failed
"""

CART = '''\
"""What a customer is about to buy."""

from dataclasses import dataclass


@dataclass
class Line:
    name: str
    price: float
    quantity: int = 1


def subtotal(lines: list[Line]) -> float:
    return sum(line.price * line.quantity for line in lines)
'''

CHECKOUT = '''\
"""Turning a cart into an amount to pay."""

from shop.cart import Line, subtotal

SHIPPING = 8.0


def amount_due(lines: list[Line]) -> float:
    return subtotal(lines) + SHIPPING
'''

FILES = {
    ".menshen.yaml": POLICY,
    "OWNERS": "approvers: [bob]\nreviewers: [cai]\n",
    "docs/OWNERS": "approvers: [cai]\n",
    "docs/guide.md": "# Guide\n\nPut lines in a cart, then ask for the amount due.\n",
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/checkout.py": CHECKOUT,
}

_WITH_COUPONS = '''\
"""Turning a cart into an amount to pay."""

from shop.cart import Line, subtotal

SHIPPING = 8.0
COUPONS = {"WELCOME": 0.10, "SPRING": 0.25}


def apply_coupon(amount: float, code: str) -> float:
    return round(amount * (1 - COUPONS.get(code.upper(), 0)), 2)


def amount_due(lines: list[Line], coupon: str | None = None) -> float:
    amount = subtotal(lines)
    if coupon:
        %s
    return amount + SHIPPING
'''
# The discount is worked out and then thrown away.
COUPONS_WITH_BUG = {"shop/checkout.py": _WITH_COUPONS % "discounted_amount = apply_coupon(amount, coupon)"}
COUPONS_FIXED = {"shop/checkout.py": _WITH_COUPONS % "amount = apply_coupon(amount, coupon)"}

ITEM_COUNT = {
    "shop/cart.py": f"{CART}\n\ndef item_count(lines: list[Line]) -> int:\n"
    "    return sum(line.quantity for line in lines)\n"
}
DEAD_LINK = {"docs/returns.md": "# Returns\n\nSee the [refund rules](refunds.md) first.\n"}
RENAME_HALF_DONE = {"shop/cart.py": CART.replace("def subtotal", "def goods_total")}
GIFT_WRAP = {"shop/gifts.py": '"""Wrapping a purchase as a gift."""\n\nWRAPPING = 3.0\n'}
