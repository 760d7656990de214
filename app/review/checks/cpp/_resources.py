"""Which calls take and give back a resource, told from the words in their names."""

import re

from app.review.syntax.cpp_expressions import arguments, callee, receiver, uncast, words
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import type_of

_RELEASING = {"free", "release", "destroy", "unlock", "close", "fclose", "closedir"}
_FREES = re.compile(r"\w{0,4}free|f?close|closedir|CloseHandle")
_LENDS = re.compile(r"(?i)(?!.*iterator$).*(?:get|find|lookup|next|first|last|value|size|len|cast|data|of$)")


def freed_by(function: Function, node: Node) -> Node | None:
    """What a call or `delete` certainly ends the life of."""
    if node.kind == "delete_expression":
        return uncast(node.children[-1])
    name = callee(node)
    if not name or receiver(node) or len(arguments(node)) != 1:
        return None
    subject = uncast(arguments(node)[0])
    if _FREES.fullmatch(name):
        return subject
    # `freeClient(client)` frees a client, while `freeClientArguments(client)` frees only a part.
    kind = [word for word in words(name) if word not in ("free", "destroy")]
    return subject if 0 < len(kind) < len(words(name)) and kind == words(type_of(function, subject)) else None


def released_by(node: Node) -> Node | None:
    """What a call seems to give back, which includes dropping a reference."""
    if node.kind == "delete_expression":
        return uncast(node.children[-1])
    name = callee(node)
    releases = (
        "free" in name
        or name.lower().endswith(("decrrefcount", "decref", "unref"))
        or _RELEASING & set(words(name))
    )
    return uncast(arguments(node)[0]) if releases and arguments(node) and not receiver(node) else None


def acquires(value: Node) -> bool:
    """Whether the caller may own the result."""
    node = uncast(value)
    return node.kind == "new_expression" or bool(
        callee(node) and not receiver(node) and not _LENDS.match(callee(node))
    )
