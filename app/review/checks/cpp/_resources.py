"""Which calls take and give back a resource, told from the words in their names."""

import re

from app.review.syntax.cpp_expressions import arguments, callee, receiver, uncast, words
from app.review.syntax.cpp_tree import Node

_ENDS_WITH_FREE = re.compile(r"\w{0,4}free|f?close|closedir|CloseHandle|decrRefCount")
_RELEASING = {"free", "release", "destroy", "unlock", "close", "fclose", "closedir"}
_ACQUIRING = re.compile(r"(?i)alloc|new|dup|create|open|empty$|socket$|split|Iterator$|^sdscat|^sdsfrom")


def freed_by(node: Node) -> Node | None:
    """What a call or `delete` certainly ends the life of."""
    if node.kind == "delete_expression":
        return uncast(node.children[-1])
    name = callee(node)
    if not name or receiver(node) or len(arguments(node)) != 1:
        return None
    frees = (_ENDS_WITH_FREE.fullmatch(name) and name != "decrRefCount") or words(name)[-1:] == ["free"]
    return uncast(arguments(node)[0]) if frees else None


def released_by(node: Node) -> Node | None:
    """What a call seems to give back, which includes dropping a reference."""
    name = callee(node)
    if (
        name
        and arguments(node)
        and not receiver(node)
        and ("free" in name or _ENDS_WITH_FREE.fullmatch(name) or _RELEASING & set(words(name)))
    ):
        return uncast(arguments(node)[0])
    return freed_by(node)


def acquires(value: Node) -> bool:
    node = uncast(value)
    return node.kind == "new_expression" or bool(not receiver(node) and _ACQUIRING.search(callee(node)))
