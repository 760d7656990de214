"""A printf format that does not fit its arguments, in the C library's functions and the project's own."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import STRINGS, arguments, callee, is_macro, string_value
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_text import UNKNOWN_TEXT
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import FLOATS, bits, is_container, is_scalar, is_status, type_of

COUNT = Rule(
    "cpp.format-arguments",
    Priority.P1,
    0.9,
    Phrase(
        "The format given to `{callee}` has {wanted} conversion(s), but {given} argument(s) follow it. "
        "The call reads a value that was never passed.",
        "传给 `{callee}` 的格式串有 {wanted} 个转换说明，但其后只有 {given} 个参数，调用会读取并未传入的值。",
    ),
    Phrase("Give each conversion exactly one argument.", "请让每个转换说明恰好对应一个参数。"),
)
SURPLUS = Rule(
    "cpp.format-surplus",
    Priority.P3,
    0.9,
    Phrase(
        "The format given to `{callee}` has {wanted} conversion(s), but {given} argument(s) follow it, "
        "so `{last}` is never printed.",
        "传给 `{callee}` 的格式串有 {wanted} 个转换说明，但其后有 {given} 个参数，`{last}` 不会被输出。",
    ),
    Phrase("Add the missing conversion, or remove the argument.", "请补上缺少的转换说明，或删除多余的参数。"),
)
TYPE = Rule(
    "cpp.format-type",
    Priority.P1,
    0.85,
    Phrase(
        "`{argument}` has type `{type}`, but `{callee}` takes it as `{conversion}`. That is undefined "
        "behaviour: garbage or a crash.",
        "`{argument}` 的类型是 `{type}`，而 `{callee}` 按 `{conversion}` 处理它，属于未定义行为，"
        "会得到乱码或导致崩溃。",
    ),
    Phrase(
        "Use the conversion for that type, or convert the argument (`.c_str()` for a `std::string`).",
        "请改用与该类型匹配的转换说明，或转换参数（`std::string` 请使用 `.c_str()`）。",
    ),
)
WIDTH = Rule(
    "cpp.format-width",
    Priority.P3,
    0.8,
    Phrase(
        "`{argument}` is a 64-bit `{type}`, but `{callee}` reads it as the 32-bit `{conversion}`, so "
        "large values are printed wrongly.",
        "`{argument}` 是 64 位的 `{type}`，而 `{callee}` 按 32 位的 `{conversion}` 读取它，"
        "较大的值会被错误地输出。",
    ),
    Phrase(
        "Use a 64-bit conversion, such as `PRId64` or `%zu`.",
        "请改用 64 位的转换说明，如 `PRId64` 或 `%zu`。",
    ),
)

_NARROW = re.compile(r"%[^a-zA-Z]*[diuxX]")
_CONVERSION = re.compile(r"%(?:%|[-+#0']*(\*|\d*)(?:\.(\*|\d*))?(hh|ll|[hlLjzt]|I64|)([diuoxXfFeEgGcsp]))")
_LIBRARY = re.compile(r"_?(?:f|s|sn|d|as)?printf(?:_s)?")
_LIKE_PRINTF = re.compile(
    r"(?i).*(?:printf|log[diwe]?$|log_(?:[diwe]|print|debug|info|warn(?:ing)?|error)$|format(?:string)?$)"
)
_SCANNED = {"f": "float", "lf": "double", "Lf": "long double"}
# So many other calls in the file must fit their formats before an unknown function counts as printf.
_EVIDENCE = 2


def find(function: Function) -> Iterator[Finding]:
    for call in function.calls:
        name, given = callee(call), arguments(call)
        at = next((i for i, each in enumerate(given) if each.kind in STRINGS and "%" in each.code), None)
        if (
            at is None
            or call.find("ERROR", "parameter_pack_expansion")
            or function.is_conditional(call.start, call.end)
        ):
            continue
        text, values = string_value(given[at]), given[at + 1 :]
        if (
            UNKNOWN_TEXT in text
            or any(each.kind in STRINGS and "%" in each.code for each in values)
            or "%" in _CONVERSION.sub("", text)
        ):
            continue
        if name in ("scanf", "sscanf", "fscanf"):
            yield from _scanned(function, name, text, values) if "*" not in text else ()
        elif faults := list(_printed(function, call, text, values)):
            yield from faults if _takes_format(function, name) else ()


def _conversions(text: str) -> list[str]:
    """One for each argument taken, which includes a width given as `*`."""
    found = (each for each in _CONVERSION.finditer(text) if each[4])
    return [taken for each in found for taken in (*["%d"] * each[0].count("*"), each[0])]


def _printed(function: Function, call: Node, text: str, values: list[Node]) -> Iterator[Finding]:
    wanted, name = _conversions(text), callee(call)
    # A macro may stand for several arguments, and a va_list for all of them.
    if any(is_macro(callee(each)) or type_of(function, each) == "va_list" for each in values) and len(
        wanted
    ) > len(values):
        return
    if len(wanted) != len(values):
        rule = COUNT if len(wanted) > len(values) else SURPLUS
        last = values[-1].text if values else ""
        yield rule.at(
            function.path,
            call.line,
            call.end_line,
            callee=name,
            wanted=len(wanted),
            given=len(values),
            last=last,
        )
        return
    typed = [(each, value, type_of(function, value)) for each, value in zip(wanted, values, strict=True)]
    truncated = [each for each in typed if bits(each[2]) == 64 and _NARROW.fullmatch(each[0])]
    for conversion, value, type_ in truncated[:1]:
        yield WIDTH.at(
            function.path,
            call.line,
            call.end_line,
            argument=value.text,
            type=type_,
            callee=name,
            conversion=conversion,
        )
    for conversion, value, type_ in typed:
        if _misfits(conversion[-1], type_):
            is_certain = type_ == "string" and conversion[-1] == "s" and value.kind != "binary_expression"
            fixed = (
                function.with_replacement(value, f"{function.written(value)}.c_str()") if is_certain else None
            )
            yield TYPE.at(
                function.path,
                value.line,
                value.end_line,
                fixed,
                argument=value.text,
                type=type_,
                callee=name,
                conversion=conversion,
            )


def _misfits(letter: str, type_: str) -> bool:
    if is_container(type_):
        return True
    if letter == "s":
        return (is_scalar(type_) or is_status(type_)) and not type_.endswith("*")
    if letter in "fFeEgG":
        return bool(bits(type_)) or type_ == "char*"
    return letter in "diuc" and type_ in (*FLOATS, "char*")


def _scanned(function: Function, name: str, text: str, values: list[Node]) -> Iterator[Finding]:
    for found, value in zip((each for each in _CONVERSION.finditer(text) if each[4]), values, strict=False):
        type_, size, letter = type_of(function, value), found[3], found[4]
        target = type_.removesuffix("*")
        width = {"": 32, "h": 16, "hh": 8}.get(size, 64)
        if (target in FLOATS and target != _SCANNED.get(size + letter, target)) or (
            letter in "diux" and bits(target) not in (0, width)
        ):
            yield TYPE.at(
                function.path, value.line, argument=value.text, type=type_, callee=name, conversion=found[0]
            )


def _takes_format(function: Function, name: str) -> bool:
    """The project's own logging macros are known by their names, or by how the file calls them elsewhere."""
    if _LIBRARY.fullmatch(name) or _LIKE_PRINTF.match(name):
        return not name.startswith("v")
    calls = (
        re.findall(rf'\b{re.escape(name)}\s*\([^;"]*"((?:[^"\\]|\\.)*%[^"]*)"\s*([,)])', function.unit.text)
        if name
        else []
    )
    fitting = sum(bool(_conversions(text)) and after == "," for text, after in calls)
    return fitting > _EVIDENCE and fitting >= len(calls) - 1
