"""A pointer, view or reference that outlives what it refers to."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import JUMPS, LOOPS, arguments, assignments, callee, receiver
from app.review.syntax.cpp_function import Function, Variable, is_overwritten
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import type_of

TEMPORARY = Rule(
    "cpp.dangling-temporary",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` refers into the temporary made by `{source}`, which is destroyed at the end of this "
        "statement.",
        "`{name}` 指向 `{source}` 产生的临时对象，该对象在这条语句结束时就已销毁。",
    ),
    Phrase(
        "Keep the temporary in a variable of its own for as long as `{name}` is used.",
        "请把临时对象保存到单独的变量中，使其在 `{name}` 使用期间一直有效。",
    ),
)
LOCAL = Rule(
    "cpp.dangling-local",
    Priority.P1,
    0.85,
    Phrase(
        "`{code}` refers to the local `{name}`, which is destroyed while the result is still in use.",
        "`{code}` 指向局部变量 `{name}`，而该变量销毁之后结果仍会被使用。",
    ),
    Phrase("Pass on a copy, or give `{name}` a longer life.", "请传递副本，或延长 `{name}` 的生命周期。"),
)
ERASED = Rule(
    "cpp.erased-while-iterating",
    Priority.P1,
    0.8,
    Phrase(
        "`{code}` invalidates the loop's position in `{container}`, and the loop goes on with it.",
        "`{code}` 会使循环在 `{container}` 中的迭代器失效，而循环仍会继续使用它。",
    ),
    Phrase(
        "Continue from the iterator that `erase` returns, or leave the loop.",
        "请改用 `erase` 返回的迭代器继续遍历，或立即退出循环。",
    ),
)

_VIEW = re.compile(r"(?:\w+::)*(?:string_view|span<.*|\w*ArrayRef(?:<.*)?|TensorList|Slice)")
_OWNER = re.compile(r"(?:\w+::)*(?:string|(?:vector|SmallVector|array)<.*>|DimVector)")


def find(function: Function) -> Iterator[Finding]:
    for target, value in assignments(function.node):
        source, variable = _viewed(value.bare), function.variable(target)
        if variable and (listed := _viewed_list(variable, source)):
            yield TEMPORARY.at(
                function.path, value.line, value.end_line, name=target.text, source=listed.text
            )
        type_ = variable.type if variable else type_of(function, target) if source is not value.bare else ""
        if not (_VIEW.fullmatch(type_) or (source is not value.bare and type_.endswith(("*", "auto")))):
            continue
        if source.kind in ("call_expression", "binary_expression") and _makes_owner(function, source):
            yield TEMPORARY.at(
                function.path, value.line, value.end_line, name=target.text, source=source.text
            )
        elif (
            (local := _local_owner(function, source))
            and (outer := function.variable(target))
            and _is_read_after(outer, local.scope)
        ):
            yield LOCAL.at(function.path, value.line, code=value.user.text, name=local.name)
    for leave in function.node.find("return_statement"):
        if (
            leave.children
            and not leave.enclosing("lambda_expression")
            and (local := _escaping(function, leave.children[0].bare))
        ):
            yield LOCAL.at(function.path, leave.line, code=leave.text, name=local.name)
    yield from _erasures(function)


def _viewed(value: Node) -> Node:
    owner = receiver(value)
    return owner.bare if owner and callee(value) in ("c_str", "data") else value


def _viewed_list(variable: Variable, value: Node) -> Node | None:
    """The braced list in `ArrayRef({1, 2})`, which ends with the statement, as a fallback value too."""
    made = arguments(value)[0] if callee(value) == "value_or" and arguments(value) else value
    is_view = callee(made).endswith("ArrayRef") and (
        variable.type == "auto" or _VIEW.fullmatch(variable.type)
    )
    lists = [each for each in arguments(made) if each.kind == "initializer_list"] if is_view else []
    return lists[0] if lists and lists[0].children else None


def _makes_owner(function: Function, source: Node) -> bool:
    if callee(source) == "vec":
        return True
    by_reference = callee(source) and function.declarations.returns_reference(callee(source))
    return bool(_OWNER.fullmatch(type_of(function, source))) and not by_reference


def _local_owner(function: Function, node: Node) -> Variable | None:
    variable = function.variable(node)
    is_owner = (
        variable
        and variable.is_automatic
        and (_OWNER.fullmatch(variable.type) or variable.type.endswith("[]"))
    )
    return variable if is_owner else None


def _is_read_after(variable: Variable, scope: Node) -> bool:
    later = [use for use in variable.uses if use.start > scope.end]
    return bool(later) and not is_overwritten(later[0])


def _escaping(function: Function, value: Node) -> Variable | None:
    if function.returns.endswith("*") and value.operator == "&" and value.kind == "pointer_expression":
        variable = function.variable(value.children[0])
        return variable if variable and variable.is_automatic else None
    if (
        function.returns.endswith("*")
        or _VIEW.fullmatch(function.returns)
        or function.definition.returns.endswith("&")
    ):
        return _local_owner(function, _viewed(value))
    return None


def _erasures(function: Function) -> Iterator[Finding]:
    for call in function.calls:
        loop, container = call.enclosing(*LOOPS), receiver(call)
        if (
            callee(call) != "erase"
            or not loop
            or not container
            or call.user.kind != "expression_statement"
            or any(each.kind in JUMPS and each.kind != "continue_statement" for each in call.user.following())
        ):
            continue
        is_range = loop.kind == "for_range_loop" and loop["right"].code == container.code
        update = loop.get("update")
        if is_range or (
            update
            and update.kind == "update_expression"
            and [each.code for each in arguments(call)] == [update.children[0].code]
            and "begin" in loop["initializer"].code
        ):
            yield ERASED.at(function.path, call.line, code=call.text, container=container.text)
