import pytest

from app.cli.review_model import LocalAccount
from app.clients.model import ModelClient
from app.config.model_settings import ModelSettings
from app.config.review_policy import ReviewPolicy
from app.demo.model_server import ModelServer, agreeable
from app.domain.change import Change
from app.git.diff import changed_files
from app.review.engine import Reviewer
from app.review.model.reader import ModelReader

# The slow checks have their own tests.
POLICY = ReviewPolicy(ignore_rules=("python.types", "python.ruff"))

CART = """\
from prices import discount_for


def total(items, customer):
    amount = 0
    for item in items:
        amount += item.price
    return amount


def receipt(items, customer):
    return f"{total(items, customer)} EUR"
"""
DISCOUNTED = CART.replace("return amount", "return amount * discount_for(customer)")
SHOP = {
    "cart.py": CART,
    "prices.py": 'def discount_for(customer):\n    """Such as 0.1."""\n    return customer.discount\n',
    "till.py": "import cart\n\n\ndef charge(order):\n    return cart.total(order.items, None)\n",
}
CLAIM = {
    "path": "cart.py",
    "function": "total",
    "quote": "return amount * discount_for(customer)",
    "kind": "logic",
    "priority": "P1",
    "problem": "With a discount of 0.1 the customer pays a tenth.",
    "fix": "Multiply by `1 - discount_for(customer)`.",
}


def claiming(*claims):
    return lambda request: agreeable(request, list(claims))


def verdict_of(review, path):
    return next(file for file in review.files if file.path == path)


def model_findings(review):
    return [finding for finding in review.findings if finding.rule.startswith("model.")]


@pytest.fixture(scope="package")
def reviewer(tmp_path_factory):
    reviewer = Reviewer(tmp_path_factory.mktemp("cache"))
    yield reviewer
    reviewer.close()


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


class Pull:
    """A branch in a scratch repository, and the model's answers about it."""

    def __init__(self, checkout, reviewer, server, folder):
        self.checkout, self.reviewer, self.server, self.folder = checkout, reviewer, server, folder
        self.title = self.description = ""

    def open(self, before, after):
        self.checkout.commit(before)
        self.checkout.git("switch", "--quiet", "--create", "topic")
        return self.push(after)

    def push(self, files):
        self.checkout.commit(files)
        return self

    def move_target(self, files):
        self.checkout.git("switch", "--quiet", "main")
        self.checkout.commit(files)
        self.checkout.git("switch", "--quiet", "topic")

    def review(self, *, on_early=None, policy=POLICY, reader=None, **settings):
        repository = self.checkout.repository
        base, head = repository.merge_base("main", "topic"), repository.resolve("topic")
        files = changed_files(repository, base, head)
        change = Change(base, head, files, self.title, self.description, repository.resolve("main"))
        model = ModelSettings(**{"base_url": self.server.url, "name": "scripted"} | settings)
        account, client = LocalAccount(self.folder, model.tokens_per_pull), ModelClient(model)
        self.server.take()
        try:
            reader = ModelReader(model, client, account, "en", **reader or {})
            return self.reviewer.review(repository, change, policy, on_early, reader)
        finally:
            client.close()

    def prompts(self, purpose="find"):
        """Those of the last review."""
        return [request for request in self.server.requests if request.purpose == purpose]


@pytest.fixture
def pull(checkout, reviewer, server, tmp_path):
    return Pull(checkout, reviewer, server, tmp_path / "answers")


@pytest.fixture
def discount(pull):
    return pull.open(SHOP, {"cart.py": DISCOUNTED})
