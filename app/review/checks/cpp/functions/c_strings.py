"""A C string treated as if it were a value."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import is_constant, sides
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_types import bits, type_of

ADDRESS = Rule(
    "cpp.string-address",
    Priority.P1,
    0.85,
    Phrase(
        "`{code}` compares the addresses of C strings, not their text, so equal strings do not match.",
        "`{code}` 比较的是 C 字符串的地址而不是内容，内容相同的字符串也不会匹配。",
    ),
    Phrase("Use `std::string` or `strcmp`.", "请改用 `std::string` 或 `strcmp`。"),
)
OFFSET = Rule(
    "cpp.string-plus-number",
    Priority.P1,
    0.9,
    Phrase(
        "`{code}` moves a pointer along the literal. It does not append the number.",
        "`{code}` 是在字面量上做指针偏移，并不会把数字拼接上去。",
    ),
    Phrase(
        "Convert the number first, for example with `std::to_string`.",
        "请先把数字转换成字符串，例如使用 `std::to_string`。",
    ),
)
COMMA = Rule(
    "cpp.missing-comma",
    Priority.P2,
    0.75,
    Phrase(
        "There is no comma after `{text}`, so it is joined with the next string into one element.",
        "`{text}` 后面缺少逗号，它会与下一个字符串拼接成同一个元素。",
    ),
    Phrase("Add the comma.", "请补上逗号。"),
)

_KEYED_BY_POINTER = re.compile(r"(?:unordered_)?(?:set<char\*|map<char\*,[^,]*)>")
_MIN_ELEMENTS = 4


def find(function: Function) -> Iterator[Finding]:
    for variable in function.variables:
        if _KEYED_BY_POINTER.fullmatch(variable.type) and _is_searched(function, variable.name):
            yield ADDRESS.at(function.path, variable.node.line, code=variable.declaration["type"].text)
    for node in function.node.find("binary_expression"):
        left, right = sides(node)
        if (
            node.operator in ("==", "!=")
            and right.kind == "string_literal"
            and type_of(function, left) in ("char*", "char[]")
        ):
            yield ADDRESS.at(function.path, node.line, code=node.text)
        elif (
            node.operator == "+"
            and left.kind == "string_literal"
            and not function.is_c
            and not is_constant(right)
            and bits(type_of(function, right)) > 8
        ):
            yield OFFSET.at(function.path, node.line, code=node.text)
    for table in function.node.find("initializer_list"):
        joined = [each for each in table.children if each.kind == "concatenated_string"]
        if (
            len(joined) == 1
            and sum(each.kind == "string_literal" for each in table.children) >= _MIN_ELEMENTS
        ):
            first, second = joined[0].children[0], joined[0].children[-1]
            is_whole = not first.code.endswith((' "', '\\n"', ',"', ';"')) and not second.code.startswith(
                '" '
            )
            if is_whole and second.line == first.line + 1 and first.kind == second.kind:
                yield COMMA.at(
                    function.path,
                    first.line,
                    first.line,
                    function.with_replacement(first, f"{function.written(first)},"),
                    text=first.text,
                )


def _is_searched(function: Function, name: str) -> bool:
    return re.search(rf"\b{name}(?:\.(?:find|count|at|contains)\(|\[)", function.unit.text) is not None
