"""Questions about a C or C++ expression or statement that need nothing but its tree."""

import re
from collections.abc import Iterator
from functools import lru_cache

from app.review.syntax.cpp_tree import Node

LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
JUMPS = ("return_statement", "goto_statement", "break_statement", "continue_statement", "throw_statement")
STRINGS = ("string_literal", "concatenated_string")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
NULLS = ("NULL", "nullptr")
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_INTEGER = re.compile(r"(-?)(0[xX][\da-fA-F]+|0[bB][01]+|[1-9]\d*|0)[uUlL]*")
_CONSTANT = re.compile(r"(?:\w*::)*(?:[A-Z][A-Z0-9_]{2,}|k[A-Z]\w*)|(?:\w+::)+[A-Z]\w*|-?\d[\w.]*|'.+'")
_NEVER_RETURNS = re.compile(
    r"(?i).*(?:exit|abort|panic|fatal|unreachable|throw|longjmp|terminate).*|die|errx?"
)
_ASSERTION = re.compile(r"(?i)\w*assert\w*|(?:\w+_)?D?CHECK(?:_RET|_COND)?")


@lru_cache(maxsize=8192)
def words(name: str) -> list[str]:
    """`maxRowCount_` is max, row, count."""
    return [word.lower() for word in NAME_PART.findall(name)]


def is_macro(name: str) -> bool:
    return name.isupper() and len(name) > 2


def is_constant(node: Node) -> bool:
    """A number, or what is named like a constant."""
    return bool(_CONSTANT.fullmatch(node.bare.code))


def integer(node: Node) -> int | None:
    found = _INTEGER.fullmatch(node.bare.code)
    return int(found[1] + found[2], 0) if found else None


def string_value(node: Node) -> str:
    """As written, with its escapes."""
    return "".join(piece.code.partition('"')[2][:-1] for piece in node.find("string_literal"))


@lru_cache(maxsize=4096)
def last_name(node: Node) -> str:
    """The `c` of `a.b->c`, `a::c` or `c<T>`. Empty for any other expression."""
    while node.kind not in ("identifier", "field_identifier"):
        if not (inner := node.get("field") or node.get("name")):
            return ""
        node = inner
    return node.code


def callee(call: Node) -> str:
    return last_name(call.children[0]) if call.kind == "call_expression" else ""


def receiver(call: Node) -> Node | None:
    """The object whose method is called."""
    function = call.children[0] if call.kind == "call_expression" else call
    return function.children[0] if function is not call and function.kind == "field_expression" else None


def arguments(call: Node) -> list[Node]:
    return call.children[-1].children


def call_taking(node: Node) -> Node | None:
    """The call that has this as an argument, cast or not."""
    user = node.user
    if user.kind == "cast_expression":
        return call_taking(user)
    call = user.parent if user.kind == "argument_list" else None
    if call and callee(call) in _CASTS:
        return call_taking(call)
    return call if call and call.kind == "call_expression" else None


def uncast(node: Node) -> Node:
    node = node.bare
    if node.kind == "cast_expression":
        return uncast(node.children[-1])
    return uncast(arguments(node)[0]) if callee(node) in _CASTS and arguments(node) else node


def sides(node: Node) -> tuple[Node, Node]:
    return node.children[0].bare, node.children[-1].bare


def operands(node: Node, operator: str) -> list[Node]:
    """`a && (b && c)` is a, b, c."""
    found, stack = [], [node.bare]
    while stack:
        node = stack.pop()
        if node.kind == "binary_expression" and node.operator == operator:
            stack += reversed(sides(node))
        else:
            found.append(node)
    return found


def chains(root: Node, *operators: str) -> list[tuple[Node, list[Node]]]:
    """Each whole run of one of these operators, with its operands."""
    return [
        (node, operands(node, node.operator))
        for node in root.find("binary_expression")
        if node.operator in operators and node.user.operator != node.operator
    ]


@lru_cache(maxsize=4096)
def tested(condition: Node) -> tuple[str, bool]:
    """What a condition tests and which way, so that `!p` and `p == NULL` are both ("p", False)."""
    node = condition.bare
    if callee(node) in ("likely", "unlikely") and arguments(node):
        return tested(arguments(node)[0])
    if node.kind == "unary_expression" and node.operator == "!":
        subject, truth = tested(node.children[0])
        return subject, not truth
    if node.kind == "assignment_expression":
        return node.children[0].code, True
    if node.kind != "binary_expression" or node.operator not in COMPARISONS:
        return node.code, True
    left, right = (side.children[0] if side.kind == "assignment_expression" else side for side in sides(node))
    if node.operator in ("==", "!="):
        for one, other in ((left, right), (right, left)):
            if other.code in (*NULLS, "0", "false"):
                return one.code, node.operator == "!="
        return "==".join(sorted((left.code, right.code))), node.operator == "=="
    small, large = (left, right) if node.operator in ("<", ">=") else (right, left)
    return f"{small.code}<{large.code}", node.operator in ("<", ">")


def implied(condition: Node, truth: bool) -> dict[str, bool]:
    """What is known once the condition has come out that way."""
    node = condition.bare
    if node.kind == "unary_expression" and node.operator == "!":
        return implied(node.children[0], not truth)
    if node.kind == "binary_expression" and node.operator == ("&&" if truth else "||"):
        parts = operands(node, node.operator)
        return {subject: way for part in parts for subject, way in implied(part, truth).items()}
    subject, way = tested(node)
    return {subject: way == truth}


def has_effects(node: Node) -> bool:
    return bool(node.find("assignment_expression", "update_expression", "call_expression"))


def statements(node: Node) -> list[Node]:
    """Those of a block or an else, or the statement by itself."""
    if node.kind == "else_clause" and node.children:
        return statements(node.children[0])
    return node.children if node.kind == "compound_statement" else [node]


def expression_of(statement: Node) -> Node:
    return (
        statement.children[0]
        if statement.kind == "expression_statement" and statement.children
        else statement
    )


def is_assertion(call: Node) -> bool:
    """A call that goes on only if its first argument holds."""
    return bool(_ASSERTION.fullmatch(callee(call)) and arguments(call))


def guards(root: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each condition with what runs if it holds, in an `if` or a macro like `FAIL_IF(condition, log)`."""
    for node in root.find("if_statement", "call_expression"):
        if node.kind == "if_statement":
            yield node["condition"].bare, [node["consequence"]]
        elif callee(node).endswith("_IF") and len(given := arguments(node)) > 1:
            yield given[0].bare, given[1:]


def never_returns(statement: Node) -> bool:
    call = expression_of(statement)
    if is_assertion(call):
        first = operands(arguments(call)[0], "&&")[0]
        return first.code in ("0", "false") or first.code.startswith('!"')
    return statement.kind == "throw_statement" or bool(
        _NEVER_RETURNS.fullmatch(callee(call)) or callee(call) == "AT_ERROR"
    )


def is_unevaluated(node: Node) -> bool:
    return node.enclosing("sizeof_expression", "decltype", "alignof_expression") is not None


def dereferences(root: Node, pointer: str) -> list[Node]:
    """Each `p->x`, `*p` and `p[i]`."""
    return [
        node
        for node in root.find("field_expression", "pointer_expression", "subscript_expression")
        if node.children[0].bare.code == pointer
        and node.operator not in (".", "&")
        and not is_unevaluated(node)
    ]


def assignments(root: Node) -> list[tuple[Node, Node]]:
    """The target and the value of each `=`, in declarations too."""
    pairs = []
    for node in root.find("assignment_expression", "init_declarator"):
        if node.kind == "init_declarator":
            names = node.children[0].find("identifier")
            pairs += [(names[0], node.children[-1])] if names else []
        elif node.operator == "=":
            pairs.append((node.children[0].bare, node.children[-1]))
    return pairs
