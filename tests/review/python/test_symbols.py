from app.review.source import Source
from app.review.syntax.python import symbols

TEXT = """\
LIMIT = 3
class Cart:
    @property
    def size(self) -> int: ...
    async def add(self, item, count=1): ...
if LIMIT:
    def test_cart():
        def inner(): ...
"""


def test_definitions_have_their_kind_lines_and_signature():
    assert [tuple(vars(symbol).values()) for symbol in symbols(Source("a.py", "", TEXT))] == [
        ("LIMIT", "variable", 1, 1, ""),
        ("Cart", "class", 2, 5, ""),
        ("Cart.size", "property", 3, 4, "(self) -> int"),
        ("Cart.add", "method", 5, 5, "(self, item, count=1)"),
        ("test_cart", "test", 7, 8, "()"),
    ]


def test_a_broken_file_has_none():
    assert symbols(Source("a.py", "", "def f(:")) == []
