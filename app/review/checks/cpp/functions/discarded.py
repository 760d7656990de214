"""A statement that builds something and drops it."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import callee, expression_of, is_constant, receiver
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import is_container, type_of

RULE = Rule(
    "cpp.discarded-result",
    Priority.P1,
    0.85,
    Phrase(
        "`{code}` makes a value and discards it at once, so the statement has no effect.",
        "`{code}` 生成了一个值却立即丢弃，这条语句不起任何作用。",
    ),
    Phrase(
        "Keep the result: assign it, return it, throw it or give the guard a name.",
        "请保留其结果：赋值、返回、抛出，或为守卫对象命名。",
    ),
)
ERROR_CODE = Rule(
    "cpp.missing-return",
    Priority.P1,
    0.85,
    Phrase(
        "`{code}` stands alone as a statement, so the function carries on.",
        "`{code}` 单独成为一条语句，函数会继续往下执行。",
    ),
    Phrase("Put `return` before it.", "请在它前面加上 `return`。"),
)

_TEMPORARY = re.compile(
    r"(?:std::)?(?:runtime_error|logic_error|invalid_argument|out_of_range|lock_guard<.*|unique_lock<.*)|std::(?:min|max|abs|move|remove_if|unique)"
)
_PURE_METHODS = ("empty", "substr", "size", "c_str")
_PURE_TENSOR_METHODS = {
    "to",
    "contiguous",
    "view",
    "reshape",
    "transpose",
    "permute",
    "squeeze",
    "unsqueeze",
    "expand",
    "clone",
    "add",
    "sub",
    "mul",
    "div",
}


def find(function: Function) -> Iterator[Finding]:
    for statement in function.node.find("expression_statement") if function.parsed else ():
        node = expression_of(statement)
        if statement.enclosing("parenthesized_expression", "argument_list"):
            continue
        if node.kind == "qualified_identifier" and is_constant(node) and function.returns != "void":
            yield ERROR_CODE.at(
                function.path,
                node.line,
                node.line,
                function.with_replacement(node, f"return {node.text}"),
                code=node.text,
            )
        elif _has_no_effect(function, node):
            yield RULE.at(function.path, node.line, node.end_line, code=node.text)


def _has_no_effect(function: Function, node: Node) -> bool:
    if node.kind == "binary_expression":
        return node.operator in ("+", "-", "/", "|", "!=") and function.variable(node.children[0]) is not None
    if node.kind != "call_expression":
        return False
    if not (owner := receiver(node)):
        return bool(_TEMPORARY.fullmatch(node.children[0].code))
    if callee(node) in _PURE_METHODS:
        return is_container(type_of(function, owner))
    return callee(node) in _PURE_TENSOR_METHODS and type_of(function, owner) in (
        "at::Tensor",
        "torch::Tensor",
    )
