"""Arithmetic that is done, or kept, in a type too small for it."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    arguments,
    assignments,
    callee,
    integer,
    is_constant,
    last_name,
    operands,
    sides,
    words,
)
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import FLOATS, bits, type_of
from app.review.triage import is_test

STORED = Rule(
    "cpp.narrowing",
    Priority.P2,
    0.6,
    Phrase(
        "`{value}` is a 64-bit size, but it is stored in the {bits}-bit `{target}`. Large inputs are "
        "silently truncated.",
        "`{value}` 是 64 位的大小，却被存入 {bits} 位的 `{target}`，输入较大时会被静默截断。",
    ),
    Phrase(
        "Keep it in a 64-bit type, or check its range and cast explicitly.",
        "请使用 64 位类型保存，或先检查范围再显式转换。",
    ),
)
LATE = Rule(
    "cpp.widened-too-late",
    Priority.P2,
    0.7,
    Phrase(
        "`{value}` is computed in `{narrow}` and only then converted to `{wide}`, so what does not fit "
        "is already lost.",
        "`{value}` 先按 `{narrow}` 计算，之后才转换为 `{wide}`，放不下的部分此时已经丢失。",
    ),
    Phrase("Convert an operand to `{wide}` before the operation.", "请在运算之前先把操作数转换为 `{wide}`。"),
)

PRODUCT = Rule(
    "cpp.narrow-product",
    Priority.P3,
    0.6,
    Phrase(
        "`{value}` is multiplied in 32 bits, although `{target}` is 64-bit. The product wraps before it "
        "is widened.",
        "`{value}` 按 32 位相乘，而 `{target}` 是 64 位的；乘积在扩宽之前就可能溢出。",
    ),
    Phrase("Convert the first factor to 64 bits.", "请先把第一个因子转换为 64 位。"),
)

_EXTENTS = {"offset", "total", "bytes", "size", "numel", "length"}
_ELEMENT_COUNTS = ("numel", "nbytes", "multiply_integers", "NumElements", "GetShapeSize")
_WHOLE = re.compile(r"(?i)numel_?$|file_?(?:size|len|(?:num_?)?bytes|offset)")
_WORKERS = re.compile(r"(?i)thread|core|worker|rank")
_INT_PARSERS = ("atoi", "stoi")


def find(function: Function) -> Iterator[Finding]:
    for target, value in _stores(function):
        reason = _too_narrow(function, value)
        wide = type_of(function, target) if reason else ""
        if reason and (wide in FLOATS if reason[1] else bits(wide) == 64):
            yield LATE.at(
                function.path, value.line, value.end_line, value=value.text, narrow=reason[0], wide=wide
            )
        elif (
            _is_large(function, value)
            and 0 < (width := bits(type_of(function, target))) < 64
            and not is_test(function.path)
        ):
            yield STORED.at(
                function.path, value.line, value.end_line, value=value.text, bits=width, target=target.text
            )
        elif (
            value.operator == "*" and not is_test(function.path) and _EXTENTS.intersection(words(target.code))
        ):
            yield from _product(function, target, value)
    for call in function.calls:
        inner = (
            arguments(call)[0].bare
            if callee(call) in ("ceil", "ceilf", "round") and arguments(call)
            else call
        )
        if inner.operator == "/" and bits(narrow := type_of(function, inner)):
            yield LATE.at(function.path, inner.line, value=inner.text, narrow=narrow, wide="double")


def _stores(function: Function) -> Iterator[tuple[Node, Node]]:
    """Assignments, and the member initialisers of a constructor."""
    yield from ((target, value.bare) for target, value in assignments(function.node))
    for each in function.node.find("field_initializer"):
        if len(arguments(each)) == 1:
            yield each.children[0], arguments(each)[0].bare


def _product(function: Function, target: Node, value: Node) -> Iterator[Finding]:
    if sum(not is_constant(each) and each.kind != "sizeof_expression" for each in operands(value, "*")) < 2:
        return
    kept, computed = bits(type_of(function, target)), bits(type_of(function, value))
    if (kept, computed) == (64, 32):
        yield PRODUCT.at(function.path, value.line, value.end_line, value=value.text, target=target.text)
    elif (kept, computed) == (32, 64) and (variable := function.variable(target)):
        # That it is widened again shows that large values are expected.
        sinks = (
            each
            for each, source in assignments(function.node)
            if any(source.bare is use for use in variable.uses)
        )
        if any(bits(type_of(function, each)) == 64 for each in sinks):
            yield STORED.at(
                function.path, value.line, value.end_line, value=value.text, bits=kept, target=target.text
            )


def _too_narrow(function: Function, value: Node) -> tuple[str, bool] | None:
    """The type that the value is computed in, and whether only a floating target shows the loss."""
    if value.operator == "/" and value.kind == "binary_expression":
        return (type_, True) if bits(type_ := type_of(function, value)) else None
    if callee(value) in _INT_PARSERS:
        return ("int", False) if callee(value) == "stoi" else None
    if callee(value) == "accumulate" and len(arguments(value)) > 2 and arguments(value)[2].code in ("0", "1"):
        return "int", False
    shifted = value.children[0].bare if value.operator == "-" else value
    if shifted.operator == "<<" and shifted.children[0].code == "1":
        distance = shifted.children[-1].bare
        reaches = integer(distance) or (
            0 if is_constant(distance) or not re.search(r"\b6[34]\b", function.node.text) else 64
        )
        return ("int", False) if reaches > 30 else None
    factors = operands(value, "*")
    scale = max(integer(factor) or 0 for factor in factors)
    scale *= 1000 if sum(factor.code in ("1000", "1024") for factor in factors) > 1 else 1
    if (
        len(factors) > 1
        and scale >= 1_000_000
        and not all(map(is_constant, factors))
        and bits(type_of(function, value)) == 32
    ):
        return "int", False
    return None


def _is_large(function: Function, value: Node, depth: int = 0) -> bool:
    """A file's size or a count of all a tensor's elements, or a sum, multiple or share of one."""
    if _WHOLE.search(last_name(value)) and bits(type_of(function, value)) == 64:
        return True
    if variable := function.variable(value):
        is_wide = variable.type == "auto" or bits(variable.type) == 64
        return (
            is_wide
            and depth < 3
            and variable.value is not None
            and not variable.may_change
            and _is_large(function, variable.value.bare, depth + 1)
        )
    if value.kind == "binary_expression" and value.operator in ("+", "*", "-"):
        return any(_is_large(function, side, depth) for side in sides(value))
    if value.kind == "binary_expression" and value.operator == "/":
        dividend, divisor = sides(value)
        is_share = value.user.operator == "*" or bool(_WORKERS.search(last_name(divisor)))
        return is_share and _is_large(function, dividend, depth)
    if value.kind == "conditional_expression":
        return any(_is_large(function, side.bare, depth) for side in value.children[-2:])
    return callee(value) in _ELEMENT_COUNTS or (callee(value) == "va_arg" and "longlong" in value.code)
