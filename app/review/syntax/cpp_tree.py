"""A C or C++ syntax tree in plain Python, since checks walk the same function many times."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from ast_grep_py import SgNode

_SPACE = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\s+""")
_WRAPPERS = ("parenthesized_expression", "condition_clause")
# In nodes. A smaller subtree is quicker to scan.
_WORTH_AN_INDEX = 100


def squeeze(text: str) -> str:
    """Without spaces, but for those in literals."""
    return _SPACE.sub(r"\1", text) if '"' in text or "'" in text else "".join(text.split())


class Node:
    """A named node. `start` and `end` index the file's text, and lines count from 1."""

    def __init__(self, raw: SgNode, source: str, parent: "Node | None" = None) -> None:
        span = raw.range()
        start, end = span.start, span.end
        self._raw = raw
        self._source = source
        self.kind = raw.kind()
        self.parent = parent
        self.start, self.end = start.index, end.index
        self.line, self.end_line = start.line + 1, end.line + 1
        self.children: list[Node] = []
        # The tree in document order, in which a node's descendants run from `_index` to `_stop`.
        self._order: list[Node] = parent._order if parent else []
        self._index = len(self._order)
        self._stop = self._index + 1
        self._order.append(self)

    @property
    def text(self) -> str:
        """On one line, as a message quotes it."""
        return " ".join(self._source[self.start : self.end].split())

    @cached_property
    def code(self) -> str:
        """For comparing: equal for nodes that differ only in layout."""
        return squeeze(self._source[self.start : self.end])

    @cached_property
    def operator(self) -> str:
        found = self._raw.field("operator")
        return found.text() if found else ""

    def get(self, field: str) -> "Node | None":
        found = self._raw.field(field)
        if found is None:
            return None
        start = found.range().start.index
        return next((child for child in self.children if child.start == start), None)

    def __getitem__(self, field: str) -> "Node":
        """For a field that the grammar requires. Where it did not parse, the node stands in for it."""
        return self.get(field) or self

    @property
    def bare(self) -> "Node":
        """Without the parentheses around it."""
        node = self
        while node.kind in _WRAPPERS and node.children:
            node = node.children[-1]
        return node

    @property
    def user(self) -> "Node":
        """The parent, beyond any parentheses."""
        return next((node for node in self.ancestors() if node.kind not in _WRAPPERS), self)

    def find(self, *kinds: str) -> list["Node"]:
        """Itself and its descendants in document order, of these kinds."""
        if self._stop - self._index < _WORTH_AN_INDEX:
            return [node for node in self._order[self._index : self._stop] if node.kind in kinds]
        places = (self._order[0]._places.get(kind, []) for kind in kinds)
        inside = (each[bisect_left(each, self._index) : bisect_left(each, self._stop)] for each in places)
        return [self._order[index] for index in sorted(chain.from_iterable(inside))]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, node in enumerate(self._order):
            found.setdefault(node.kind, []).append(index)
        return found

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def enclosing(self, *kinds: str) -> "Node | None":
        return next((node for node in self.ancestors() if node.kind in kinds), None)

    def contains(self, other: "Node") -> bool:
        return self._index <= other._index < self._stop

    def following(self) -> list["Node"]:
        """Its later siblings."""
        siblings = self.parent.children if self.parent else [self]
        return siblings[siblings.index(self) + 1 :]


def build(raw: SgNode, source: str) -> Node:
    root = Node(raw, source)
    stack = [(root, iter(raw.named_children()))]
    while stack:
        parent, children = stack[-1]
        child = next(children, None)
        if child is None:
            parent._stop = len(parent._order)
            stack.pop()
        else:
            node = Node(child, source, parent)
            parent.children.append(node)
            stack.append((node, iter(child.named_children())))
    return root
