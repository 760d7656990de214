import ast

import pytest

from app.review.checks.python._interface import Resigned
from app.review.checks.python.type_errors import type_errors

PACKAGE = {"shop/__init__.py": "\n"}
CART = "class Cart:\n    def add_item(self, name):\n        pass\n"

FAULTY = """
import os
from shop.nowhere import thing  # <- missing-module

class Cart:
    def __init__(self):
        self.items = []

    def size(self):
        return len(self.item)  # <- missing-member

def first(prices: dict[str, int], limits=None):
    if limits is not None:
        print(limits)
    os.environ["RANK"] = 1  # <- type-error
    Cart().size(1)  # <- call-mismatch
    print(limits.keys())  # <- may-be-none
    return prices.values()[0]  # <- type-error
"""
SOUND = """
import numpy
from dataclasses import dataclass
from shop import generated_pb2

class Base:
    def show(self):
        return self.title

class Page(Base):
    title = "a"

def wrongly_annotated(path: str, found: list | None):
    return path.exists(), found.pop()

@dataclass
class State(numpy.State):
    step: int = 0

State(step=1, inherited=2)

def tolerant():
    try:
        return Base().nothing
    except AttributeError:
        return None
"""


@pytest.mark.parametrize("code", [FAULTY, SOUND], ids=["faulty", "sound"])
def test_only_diagnostics_that_the_code_bears_out_are_reported(expect, code):
    expect(type_errors, code, PACKAGE)


@pytest.mark.parametrize(
    ("old", "new", "user"),
    [
        ("def total(): ...\n", "def amount(): ...\n", "from shop.code import total  # <- missing-member\n"),
        ("def total(): ...\n", None, "import shop.code  # <- missing-module\n"),
        ("LIMIT = 1\n", "MAX = 1\n", "from shop.code import *\nprint(LIMIT)  # <- undefined-name\n"),
        ("def f(a): ...\n", "def f(a, b): ...\n", "from .code import f\nf(1)  # <- call-mismatch\n"),
        ("def f(a): ...\n", "def f(a, b=1): ...\n", "from .code import f\nf(1)\n"),
        (CART, CART.replace("name", "name, count"), "def f(c):\n    c.add_item(1)  # <- call-mismatch\n"),
        (CART, CART.replace("add_", "put_"), "def f(cart):\n    cart.add_item(1)  # <- removed-but-used\n"),
        (
            CART,
            CART.replace("name", "name, count=1"),
            "from .code import Cart\nclass Box(Cart):\n"
            "    def add_item(self, name): ...  # <- override-not-updated\n",
        ),
    ],
)
def test_an_unchanged_user_of_what_changed_is_checked(expect, old, new, user):
    expect(type_errors, {"shop/code.py": new}, PACKAGE | {"shop/code.py": old, "shop/user.py": user})


def test_a_fault_that_was_there_before_is_not_reported(expect):
    old = "def f(): ...\nf(1)\n"
    expect(type_errors, "import os\n" + old, old)


def test_the_standard_library_is_that_of_the_oldest_python(expect):
    code = "from itertools import batched  # <- missing-from-library\n"
    expect(type_errors, code, {"pyproject.toml": 'requires-python = ">=3.10"\n'})


def test_a_model_class_is_checked_without_pytorch_installed(expect):
    code = """
        from torch import nn

        class Net(nn.Module):
            def forward(self, x):
                return self.training and self.head(x)  # <- missing-member
        """
    expect(type_errors, code)


def test_no_configuration_in_the_repository_is_read(expect):
    script = (
        "# /// script\n# [tool.ty.rules]\n# all = 'ignore'\n# ///\ndef f(): ...\nf(1)  # <- call-mismatch\n"
    )
    expect(type_errors, script, {"ty.toml": "[rules]\nall = 'ignore'\n"})


def test_a_compiled_module_is_not_missing(expect):
    expect(type_errors, "import shop.native\n", PACKAGE | {"shop/native.so": "x"})


def test_the_reason_is_given_in_both_languages(expect):
    [finding] = expect(type_errors, "def f(size): ...\nf()  # <- call-mismatch\n")
    assert "required parameter `size`" in finding.message.en
    assert finding.message.zh == "对 `f` 的调用与其签名不符：缺少必需的参数 `size`。"


BYSTANDERS = """
from shop.cart import Cart, total

LIMIT = 3

class Base:
    def greet(self):
        return 1

class Other:
    pass

class Till(Base):
    def open(self):
        self.cart = Cart()
        self.drawer = []

    def count(self):
        return len(self.drawer){drawer}

    def hello(self):
        return self.greet(){greet}

    def ring_up(self):
        return total(1){total}

    def cap(self):
        return LIMIT + 1{limit}

    def sell(self):
        return self.cart.add_item("tea"){sell}
"""


@pytest.mark.parametrize(
    ("old", "new", "broken", "rule"),
    [
        ("        self.drawer = []\n", "", "drawer", "missing-member"),
        ("Till(Base)", "Till(Other)", "greet", "missing-member"),
        ("Cart, total", "Cart\nfrom shop.tax import total", "total", "call-mismatch"),
        ("LIMIT = 3", 'LIMIT = "3"', "limit", "type-error"),
        ('add_item("tea")', 'add_item("tea", 2)', "sell", "call-mismatch"),
    ],
)
def test_an_edit_is_followed_into_the_functions_that_it_bears_on(expect, old, new, broken, rule):
    marks = dict.fromkeys(("drawer", "greet", "total", "limit", "sell"), "")
    others = {"shop/cart.py": CART + "def total(a): ...\n", "shop/tax.py": "def total(a, b): ...\n"}
    after = BYSTANDERS.format(**marks | {broken: f"  # <- {rule}"})
    # The mark is on both sides, so that it edits no line.
    before = after.replace(f"  # <- {rule}", "") if broken == "sell" else after
    expect(type_errors, after.replace(old, new), PACKAGE | others | {"shop/code.py": before})


SUBCLASS = """
class Till(Base):
    def __init__(self):
        super().__init__(1)  # <- call-mismatch
"""
BASE = "class Base:\n    def __init__(self, size): ...\n"


def test_a_new_constructor_is_followed_into_subclasses(expect):
    before = {"shop/code.py": BASE + SUBCLASS, "shop/user.py": "from shop.code import Base\n" + SUBCLASS}
    expect(type_errors, BASE.replace("size", "size, count") + SUBCLASS, PACKAGE | before)


INDIRECT = """
from shop.tax import flat as rate

class Till:
    def open(self):
        self.notes, self.coins = [], []

    def count(self):
        return self.notes  # <- missing-member

    class Drawer:
        def lock(self): ...

        def close(self):
            self.lock()  # <- missing-member

def charge():
    return rate(1)  # <- call-mismatch
"""


def test_an_edit_is_followed_through_unpacking_inner_classes_and_aliases(expect):
    after = INDIRECT.replace("flat", "tiered").replace("def lock", "def shut")
    after = after.replace("self.notes, self.coins = [], []", "self.coins = []")
    tax = {"shop/tax.py": "def flat(a): ...\ndef tiered(a, b): ...\n"}
    expect(type_errors, after, PACKAGE | tax | {"shop/code.py": INDIRECT})


OLD_FAULTS = """
def f(): ...

class Till:
    def __init__(self):
        f(1)

    def train(self):
        for self.step in range(3):
            pass

    def ring_up(self):
        f(size=2)
        # print(self.step)

    def close(self):
        pass
        f(1)  # <- call-mismatch

    def unused(self):
        pass

    def refund(self):
        f(count=2)
"""


def test_both_sides_are_compared_on_the_same_functions(expect):
    before = OLD_FAULTS.replace("        f(1)  # <- call-mismatch\n", "")
    after = OLD_FAULTS.replace("# print", "print").replace("    def unused(self):\n        pass\n\n", "")
    expect(type_errors, after, before)


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("a", "a, b=1", False),
        ("a", "a, *, b=1", False),
        ("a, b", "a, b=1", False),
        ("a, *, b", "a, b", False),
        ("a", "a, b", True),
        ("a, b=1", "a, b", True),
        ("a, b=1", "a, c=2, b=1", True),
        ("a, b=1", "a, *, b=1", True),
        ("a, *, b=1", "a", True),
        ("a", "a, /", True),
        ("a, *rest", "a", True),
        ("a, **rest", "a", True),
    ],
)
def test_callers_are_checked_only_if_a_call_can_have_broken(old, new, breaks):
    old, new = (ast.parse(f"def f({parameters}): ...").body[0] for parameters in (old, new))
    assert Resigned("a.py", "", old, new).breaks_calls is breaks


def test_a_package_of_tests_is_not_taken_for_the_library_that_it_is_named_after(expect):
    before = {"tests/sphinx/__init__.py": "\n", "tests/sphinx/test_links.py": "\n"}
    after = {"tests/sphinx/test_links.py": "import os\n", "docs/conf.py": "from sphinx import version_info\n"}
    expect(type_errors, after, before)
