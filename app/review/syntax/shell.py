"""Parsing shell scripts."""

from functools import lru_cache
from typing import TYPE_CHECKING

from app.review.source import Source

if TYPE_CHECKING:
    from ast_grep_py import SgNode


@lru_cache(maxsize=32)
def parse(source: Source) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(source.text, "bash").root()


def line_of(node: "SgNode") -> int:
    return node.range().start.line + 1


def field_text(node: "SgNode", field: str) -> str:
    child = node.field(field)
    return child.text() if child else ""
