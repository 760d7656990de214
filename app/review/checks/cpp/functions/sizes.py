"""A size or an index that does not match its buffer."""

import re
from collections.abc import Iterator
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import (
    COMPARISONS,
    arguments,
    assignments,
    callee,
    integer,
    is_unevaluated,
    operands,
    string_value,
    uncast,
)
from app.review.syntax.cpp_function import Function, Variable, is_overwritten
from app.review.syntax.cpp_headers import plain_type
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import bits, type_of

POINTER = Rule(
    "cpp.sizeof-pointer",
    Priority.P1,
    0.85,
    Phrase(
        "`{size}` is the size of a pointer, not of what `{buffer}` points to.",
        "`{size}` 是指针本身的大小，而不是 `{buffer}` 所指内容的大小。",
    ),
    Phrase(
        "Use the size of the data, such as `sizeof(*{buffer})` or its length.",
        "请使用数据本身的大小，例如 `sizeof(*{buffer})` 或其长度。",
    ),
)
ELEMENT = Rule(
    "cpp.sizeof-element",
    Priority.P1,
    0.8,
    Phrase(
        "`{buffer}` points to `{element}`, but its memory is measured with `{size}`.",
        "`{buffer}` 指向 `{element}`，分配内存时使用的却是 `{size}`。",
    ),
    Phrase("Use `sizeof(*{buffer})`.", "请使用 `sizeof(*{buffer})`。"),
)
OVERRUN = Rule(
    "cpp.out-of-bounds",
    Priority.P1,
    0.85,
    Phrase(
        "`{buffer}` has room for `{length}`, and `{use}` goes beyond that.",
        "`{buffer}` 的容量是 `{length}`，而 `{use}` 超出了这个范围。",
    ),
    Phrase(
        "Keep within the buffer, leaving room for the terminator of a string.",
        "请不要超出缓冲区范围，字符串还需为结束符留出位置。",
    ),
)
WIDE = Rule(
    "cpp.sizeof-wide",
    Priority.P1,
    0.75,
    Phrase(
        "`{size}` counts bytes, but `{callee}` counts `{type}` characters, so it may write past the buffer.",
        "`{size}` 得到的是字节数，而 `{callee}` 按 `{type}` 字符计数，因此可能写出缓冲区。",
    ),
    Phrase("Pass the number of elements.", "请改为传入元素个数。"),
)
LITERAL = Rule(
    "cpp.literal-length",
    Priority.P2,
    0.8,
    Phrase(
        "`{literal}` has {actual} characters, but `{callee}` is given the length {given}.",
        "`{literal}` 有 {actual} 个字符，传给 `{callee}` 的长度却是 {given}。",
    ),
    Phrase("Pass {actual}, or derive the length with `sizeof`.", "请传入 {actual}，或用 `sizeof` 求出长度。"),
)

_FILLS = re.compile(
    r"mem(?:set|cpy|move|cmp)(?:_s)?|v?snprintf(?:_s)?|str[nl]c(?:py|at)(?:_s)?|fgets|read|recv|bzero"
)
_COUNTED = re.compile(
    r"(?i).*(?:strn(?:case)?cmp|memcmp|memcpy|catlen|newlen|StringObject|CreateString|write)"
)


def find(function: Function) -> Iterator[Finding]:
    for call in function.calls:
        yield from _filled(function, call) if _FILLS.fullmatch(callee(call)) else ()
        yield from _literal_length(function, call) if _COUNTED.fullmatch(callee(call)) else ()
    yield from _wide_buffers(function)
    for target, value in assignments(function.node):
        if callee(call := uncast(value)).endswith("alloc") and arguments(call):
            yield from _allocated(function, target, call)
    for use in function.node.find("subscript_expression"):
        array = function.variable(use.children[0])
        if (
            array
            and array.length
            and array.type.count("[]") == 1
            and not array.is_parameter
            and use.user.operator != "&"
            and not is_unevaluated(use)
            and _is_past_end(function, use, array)
        ):
            yield OVERRUN.at(
                function.path, use.line, buffer=array.name, length=array.length.text, use=use.text
            )


def _measured(size: Node) -> str:
    return size.children[0].bare.code if size.kind == "sizeof_expression" else ""


def _filled(function: Function, call: Node) -> Iterator[Finding]:
    given = [uncast(each) for each in arguments(call)]
    for buffer, size in ((one, other) for one in given for other in given):
        variable = function.variable(buffer)
        if (
            variable
            and _measured(size) == buffer.code
            and (variable.type.endswith("*") or (variable.is_parameter and variable.type.endswith("[]")))
        ):
            yield POINTER.at(function.path, size.line, size=size.text, buffer=buffer.text)
    array = function.variable(given[0]) if given else None
    if (
        array
        and array.length
        and array.type == "char[]"
        and (room := integer(array.length))
        and "printf" not in callee(call)
        and (integer(given[-1]) or 0) > room
    ):
        yield OVERRUN.at(function.path, call.line, buffer=array.name, length=room, use=call.text)


def _wide_buffers(function: Function) -> Iterator[Finding]:
    """Wide-character functions count characters, and `sizeof` counts bytes."""
    for call in (
        each for each in function.calls if re.fullmatch(r"\w+[a-z]W|_?wcsn\w+|_?swprintf\w*", callee(each))
    ):
        for buffer, size in pairwise(arguments(call)):
            if (
                _measured(size) == buffer.code
                and (type_ := type_of(function, buffer)) in ("WCHAR[]", "wchar_t[]")
                and "Reg" not in callee(call)
            ):
                yield WIDE.at(function.path, size.line, size=size.text, callee=callee(call), type=type_[:-2])


def _literal_length(function: Function, call: Node) -> Iterator[Finding]:
    for literal, length in pairwise(arguments(call)):
        text, given = string_value(literal), integer(length)
        if literal.kind == "string_literal" and given and text.isascii() and not re.search(r"\\[^rnt]", text):
            actual = len(text) - text.count("\\")
            if (given < actual and "cmp" in callee(call)) or (
                given > actual + 1 and "strn" not in callee(call)
            ):
                yield LITERAL.at(
                    function.path,
                    length.line,
                    literal=literal.text,
                    actual=actual,
                    callee=callee(call),
                    given=given,
                )


def _allocated(function: Function, target: Node, call: Node) -> Iterator[Finding]:
    type_ = type_of(function, target)
    for size in (factor for each in arguments(call) for factor in operands(each, "*")):
        measured, element = _measured(size), type_.removesuffix("*")
        if not measured or not type_.endswith("*") or element in ("void", "char", "uint8_t", "unsigned char"):
            continue
        if measured == target.code and not element.endswith("*"):
            yield POINTER.at(function.path, size.line, size=size.text, buffer=target.text)
        elif (measured == f"**{target.code}" and element.endswith("*")) or 0 < bits(
            plain_type(size.children[0].bare.text)
        ) < bits(element):
            yield ELEMENT.at(function.path, size.line, buffer=target.text, element=element, size=size.text)
    size = arguments(call)[-1].bare
    copies = any(
        callee(each) == "strcpy" and arguments(each)[0].code == target.code
        for each in function.calls
        if arguments(each)
    )
    if callee(size) == "strlen" and copies:
        yield OVERRUN.at(function.path, call.line, buffer=target.text, length=size.text, use="strcpy")


def _is_past_end(function: Function, use: Node, array: Variable) -> bool:
    index = (
        use.children[-1].children[0]
        if use.children[-1].kind == "subscript_argument_list" and use.children[-1].children
        else use.children[-1]
    )
    ends = (array.length.code if array.length else "", f"sizeof({array.name})")
    if index.code in ends or (ends[0].isdigit() and (integer(index) or 0) >= int(ends[0]) > 0):
        return True
    # The index was clamped to the size, or is a count that can fill the buffer.
    values = [
        value.bare
        for target, value in assignments(function.node)
        if target.code == index.code and value.end < use.start
    ]
    if not values or not is_overwritten(use):
        return False
    last = values[-1]
    is_full_read = callee(last) in ("read", "recv", "readlink") and any(
        each.code in ends for each in arguments(last)
    )
    guarded = any(
        index.code in each.code and any(end in each.code for end in ends)
        for each in function.node.find("binary_expression")
        if each.operator in COMPARISONS
    )
    is_clamped = (
        last.code in ends
        and last.user.kind == "assignment_expression"
        and last.enclosing("if_statement") is not None
    )
    return is_clamped or (is_full_read and not guarded)
