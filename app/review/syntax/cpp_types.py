"""The type of a C or C++ expression, as far as it can be told. An empty string means unknown."""

import re

from app.review.syntax.cpp_expressions import (
    COMPARISONS,
    STRINGS,
    arguments,
    callee,
    integer,
    last_name,
    receiver,
    sides,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import plain_type
from app.review.syntax.cpp_tree import Node

FLOATS = ("float", "double", "long double")
_BITS = {
    name: bits
    for bits, names in {
        8: "int8_t,uint8_t,char,unsigned char",
        16: "int16_t,uint16_t,short,unsigned short",
        32: "int,unsigned,int32_t,uint32_t,DWORD",
        64: "int64_t,uint64_t,size_t,ssize_t,long,unsigned long,long long,unsigned long long,off_t",
    }.items()
    for name in names.split(",")
}
_LIBRARY = {
    "c_str": "char*",
    "to_string": "string",
    "strlen": "size_t",
    "getenv": "char*",
    "strerror": "char*",
    "GetString": "char*",
}
_CONTAINER = re.compile(r"string|(?:vector|array|deque|list|(?:unordered_)?(?:map|set))<.*>")
_MAX_DEPTH = 12


def bits(type_: str) -> int:
    """The width of an integer on a 64-bit Unix, and 0 for any other type."""
    return _BITS.get(type_.removesuffix(" int"), 0)


def is_unsigned(type_: str) -> bool:
    return bool(bits(type_)) and (type_.startswith("u") or type_ in ("size_t", "DWORD"))


def is_scalar(type_: str) -> bool:
    return bool(bits(type_)) or type_ in (*FLOATS, "bool") or type_.endswith("*")


def is_status(type_: str) -> bool:
    """An integer or enumeration in which zero usually means success."""
    return re.search(r"(?:[a-z]Status|[a-z]Error|_status_t|[eE]rr(?:or)?_t)$", type_) is not None


def is_container(type_: str) -> bool:
    return bool(_CONTAINER.fullmatch(type_))


def type_of(function: Function, expression: Node, depth: int = 0) -> str:
    node = expression.bare

    def of(inner: Node) -> str:
        return type_of(function, inner, depth + 1) if depth < _MAX_DEPTH else ""

    if variable := function.variable(node):
        if variable.type.rstrip("*") != "auto":
            return variable.type
        return of(variable.value) if variable.value else ""
    match node.kind:
        case kind if kind in STRINGS:
            return "char*"
        case "number_literal":
            return _number_type(node)
        case "true" | "false":
            return "bool"
        case "sizeof_expression":
            return "size_t"
        case "identifier" if len(node.code) == 1:
            # A counter that some macro declares. Any namesake is another function's.
            return ""
        case "identifier" | "field_identifier" | "field_expression":
            record = of(node.children[0]) if node.children else function.owner
            return _declared_type(function, record, last_name(node))
        case "cast_expression":
            return plain_type(node.children[0].text)
        case "call_expression":
            owner = receiver(node)
            return _call_type(function, node, of(owner) if owner else None)
        case "subscript_expression":
            return _element_type(of(node.children[0]))
        case "pointer_expression":
            inner = of(node.children[0])
            return _element_type(inner) if node.operator == "*" else inner and f"{inner}*"
        case "conditional_expression":
            one, other = map(of, node.children[-2:])
            return one if one == other else ""
        case "binary_expression":
            return (
                "bool"
                if node.operator in (*COMPARISONS, "&&", "||")
                else _result_type(node, *map(of, sides(node)))
            )
    return ""


def _number_type(node: Node) -> str:
    if (value := integer(node)) is None:
        return "double" if "." in node.code else ""
    suffix = node.code.lower().lstrip("-0123456789abcdefx")
    return ("u" if "u" in suffix else "") + ("int64_t" if "l" in suffix or value >> 32 > 0 else "int32_t")


def _call_type(function: Function, call: Node, owner: str | None) -> str:
    name, called = callee(call), call.children[0]
    if name.endswith("_cast") and (template := called.get("arguments")):
        return plain_type(template.text[1:-1])
    if is_scalar(called.code) or called.code == "std::string":
        return plain_type(called.code)
    if owner and is_container(owner):
        return {"size": "size_t", "length": "size_t", "substr": "string", "c_str": "char*"}.get(name, "")
    if name == "str" and owner and owner.endswith("stringstream"):
        return "string"
    if name in _LIBRARY and (owner is None or not arguments(call)):
        return _LIBRARY[name]
    # A method of a class from elsewhere may share its name with one that is declared here.
    if not name or (owner is not None and not function.declarations.defines_record(owner.rstrip("*"))):
        return ""
    return _declared_type(function, function.owner if owner is None else owner, name, called=True)


def _declared_type(function: Function, record: str, name: str, called: bool = False) -> str:
    """A name that is declared in several ways is settled by the class that it belongs to."""
    known = function.declarations
    return name and (known.type_of(name, called) or known.members_of(record).type_of(name, called))


def _element_type(type_: str) -> str:
    found = re.fullmatch(r"(.*)(?:\*|\[\])|vector<([^,]*)>", type_)
    return found[1] or found[2] or "" if found else ""


def _result_type(node: Node, left: str, right: str) -> str:
    if node.operator == "+" and "string" in (left, right):
        return "string"
    if left in FLOATS or right in FLOATS:
        return "double" if is_scalar(left) and is_scalar(right) else ""
    if node.operator in ("<<", ">>"):
        right = "int"
    if not (bits(left) and bits(right)):
        return ""
    return max(left, right, "int", key=lambda type_: (bits(type_), is_unsigned(type_)))
