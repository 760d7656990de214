"""A local that some path reads before any has written it."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import LOOPS, call_taking, callee, is_macro, is_unevaluated
from app.review.syntax.cpp_flow import flow_of
from app.review.syntax.cpp_function import Function, Variable, is_overwritten, is_written
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import is_scalar

RULE = Rule(
    "cpp.uninitialised",
    Priority.P1,
    0.75,
    Phrase(
        "`{name}` is declared without a value at line {line}, and a path leads from there to this read "
        "without assigning it.",
        "`{name}` 在第 {line} 行声明时没有初值，而从那里存在一条未对其赋值就到达此处读取的路径。",
    ),
    Phrase(
        "Give it a value where it is declared, or on every path.",
        "请在声明时赋初值，或确保每条路径都为它赋值。",
    ),
)
_COVERING = (*LOOPS, "switch_statement", "preproc_if", "preproc_ifdef")


def find(function: Function) -> Iterator[Finding]:
    for variable in function.variables if function.parsed else ():
        if (
            variable.is_automatic
            and not variable.value
            and is_scalar(variable.type)
            and (use := _early_read(function, variable))
        ):
            yield RULE.at(function.path, use.line, name=variable.name, line=variable.node.line)


def _early_read(function: Function, variable: Variable) -> Node | None:
    writes = [use for use in variable.uses if _may_initialise(function, use)]
    reads = [
        use
        for use in variable.uses
        if use not in writes and not is_unevaluated(use) and use.user.code[:6] != "(void)"
    ]
    if not reads or any(use.enclosing("lambda_expression", "gnu_asm_expression") for use in variable.uses):
        return None
    # A macro may assign it by name, and a loop or an if-else chain usually does so on the paths that matter.
    covering = [
        *writes,
        *(call for call in function.calls if is_macro(callee(call)) and not writes),
        *(each for use in writes for each in _presumed_to_cover(use, reads)),
    ]
    flow = flow_of(function)
    start = flow.step_of(variable.declaration)

    def assigns(node: Node) -> bool:
        return not variable.scope.contains(node) or any(map(node.contains, covering))

    for step in flow.after(start, assigns) if start else ():
        if step.node and not assigns(step.node):
            for use in reads:
                if step.node.contains(use) and not _is_guarded(use, writes):
                    return use
    return None


def _may_initialise(function: Function, use: Node) -> bool:
    if is_written(use):
        return is_overwritten(use)
    if function.may_change_through(use) or use.kind == "type_identifier" or use.user.operator == ">>":
        return True
    if call := call_taking(use):
        return "each" in callee(call).lower() or function.declarations.defines_macro(callee(call))
    # A reference may be bound to it.
    return not function.is_c and use.user.kind in ("argument_list", "init_declarator", "initializer_list")


def _presumed_to_cover(write: Node, reads: list[Node]) -> Iterator[Node]:
    for each in write.ancestors():
        other = each.get("alternative") if each.kind == "if_statement" else None
        is_chain = (other and other.children[0].kind == "if_statement") or (
            each.kind == "if_statement" and each.text.startswith("if constexpr")
        )
        if (is_chain or each.kind in _COVERING) and not all(each.contains(read) for read in reads):
            yield each.get("condition") or each.get("right") or each.children[0]


def _is_guarded(read: Node, writes: list[Node]) -> bool:
    """A read under a condition of its own is usually tied to the write's by something that we cannot see."""
    if {read.user.operator, read.user.user.operator} & {"&&", "||"}:
        return True
    earlier = [write for write in writes if write.start < read.start]
    return bool(earlier) and any(
        guard.kind in (*LOOPS, "conditional_expression", "if_statement", "switch_statement")
        and not guard.children[0].contains(read)
        and not any(guard.contains(write) for write in earlier)
        for guard in read.ancestors()
    )
