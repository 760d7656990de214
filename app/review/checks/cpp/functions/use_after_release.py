"""Memory or a handle that is used, or released again, after its release."""

from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.cpp._resources import freed_by, released_by
from app.review.syntax.cpp_expressions import (
    JUMPS,
    LOOPS,
    arguments,
    assignments,
    call_taking,
    has_effects,
    is_unevaluated,
    last_name,
)
from app.review.syntax.cpp_flow import flow_of
from app.review.syntax.cpp_function import Function, Variable, may_write
from app.review.syntax.cpp_tree import Node
from app.review.syntax.cpp_types import is_scalar, type_of

RULE = Rule(
    "cpp.use-after-release",
    Priority.P1,
    0.8,
    Phrase(
        "`{name}` is released at line {line}, and a path leads from there to this use of it.",
        "`{name}` 已在第 {line} 行释放，而从那里存在一条路径会执行到此处对它的使用。",
    ),
    Phrase(
        "Release it after its last use, and only once on each path.",
        "请在最后一次使用之后再释放，并保证每条路径只释放一次。",
    ),
)
MOVED = Rule(
    "cpp.use-after-move",
    Priority.P2,
    0.75,
    Phrase(
        "`{name}` was moved from at line {line}, so its contents are gone here.",
        "`{name}` 已在第 {line} 行被移走，此处它的内容已不存在。",
    ),
    Phrase(
        "Read it before the move, or use the object that it was moved into.",
        "请在移动之前读取，或改用接收它的对象。",
    ),
)

_REFILLS = ("clear", "reset", "assign", "resize", "swap")


def find(function: Function) -> Iterator[Finding]:
    for node in function.node.find("call_expression", "delete_expression") if function.parsed else ():
        is_move = node.children[0].code == "std::move" and len(arguments(node)) == 1
        subject = arguments(node)[0] if is_move else freed_by(function, node)
        if (
            subject
            and subject.kind in ("identifier", "field_expression")
            and not has_effects(subject)
            and (use := _later_use(function, node, subject, is_move))
        ):
            yield (MOVED if is_move else RULE).at(function.path, use.line, name=subject.text, line=node.line)


def _later_use(function: Function, release: Node, subject: Node, is_move: bool) -> Node | None:
    variable, code = function.variable(subject), subject.code
    if is_move and (not variable or is_scalar(type_of(function, subject))):
        return None
    if not is_move and release.enclosing("argument_list"):
        return None  # a macro decides whether it runs
    branch = release.enclosing("if_statement")
    # Which side of an `||` held is not tracked, and later tests often depend on it.
    if branch and branch["condition"].bare.operator == "||" and not branch["consequence"].find(*JUMPS):
        return None
    flow = flow_of(function)
    parts = {each.code for each in subject.find("identifier", "field_expression")}
    loop = release.enclosing("for_range_loop", "function_definition")

    def renews(node: Node) -> bool:
        mentions = [each for each in node.find("identifier", "field_expression") if each.code in parts]
        if any(
            may_write(each)
            or each.user.kind.endswith(("declarator", "declaration"))
            or last_name(each.user) in _REFILLS
            for each in mentions
        ):
            return True
        # Another function may give a field, or a variable taken by reference, a new value.
        return any(call_taking(each) and each.code != code for each in mentions) or (
            not variable and any(not released_by(call) for call in node.find("call_expression"))
        )

    start = flow.step_of(release)
    if (
        not start
        or not start.node
        or len(start.next) != 1
        or any(target.code in parts for target, _ in assignments(start.node))
    ):
        return None
    for step in flow.after(start, renews):
        # A range loop, or a macro that loops, gives its variable a new value on each pass.
        if (
            step.node
            and not renews(step.node)
            and (loop is function.node or step.node.start > release.start)
            and not _is_redeclared(variable, release, step.node)
        ):
            for use in step.node.find(subject.kind):
                if (
                    use.code == code
                    and function.variable(use) is variable
                    and _is_harmful(function, use, is_move)
                ):
                    return use
    return None


def _is_redeclared(variable: Variable | None, release: Node, later: Node) -> bool:
    """Going round a loop that holds the declaration makes a new variable."""
    return bool(variable and later.start <= release.start and variable.scope.enclosing(*LOOPS))


def _is_harmful(function: Function, use: Node, is_move: bool) -> bool:
    """Comparing or printing a stale pointer does no harm."""
    user, call = use.user, call_taking(use)
    if is_unevaluated(use):
        return False
    if user.kind in ("field_expression", "subscript_expression", "pointer_expression"):
        return user.children[0].bare is use
    return not is_move and (
        user.kind in ("return_statement", "delete_expression") or bool(call and freed_by(function, call))
    )
