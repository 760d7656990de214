"""A loop that counts with one variable and works with another, or that runs past its end."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.syntax.cpp_expressions import COMPARISONS, assignments, integer, receiver, uncast
from app.review.syntax.cpp_function import Function, is_overwritten, is_written, may_write
from app.review.syntax.cpp_tree import Node

HEADER = Rule(
    "cpp.loop-variable",
    Priority.P1,
    0.85,
    Phrase(
        "This loop starts `{counter}` but {part} `{other}`.",
        "该循环初始化的是 `{counter}`，循环头中却使用了 `{other}`。",
    ),
    Phrase("Use `{counter}` in all three parts of the loop.", "请在循环头的三个部分中都使用 `{counter}`。"),
)
INDEX = Rule(
    "cpp.loop-index",
    Priority.P2,
    0.75,
    Phrase(
        "The body never uses the counter `{counter}`, and `{use}` is the same element on every pass.",
        "循环体从未使用计数器 `{counter}`，每次迭代访问的 `{use}` 都是同一个元素。",
    ),
    Phrase("Index with `{counter}`.", "请改用 `{counter}` 作为下标。"),
)
STALE = Rule(
    "cpp.stale-loop-variable",
    Priority.P2,
    0.75,
    Phrase(
        "`{use}` indexes with `{stale}`, left over from the loop that ended at line {line}. This loop "
        "counts with `{counter}`.",
        "`{use}` 使用的下标 `{stale}` 是第 {line} 行结束的循环遗留下来的，而当前循环的计数器是 `{counter}`。",
    ),
    Phrase("Index with `{counter}`.", "请改用 `{counter}` 作为下标。"),
)
REUSED = Rule(
    "cpp.reused-loop-variable",
    Priority.P1,
    0.8,
    Phrase(
        "The inner loop restarts `{counter}`, which the loop at line {line} is still counting with.",
        "内层循环重置了 `{counter}`，而第 {line} 行的外层循环仍在用它计数。",
    ),
    Phrase("Give the inner loop a counter of its own.", "请为内层循环使用单独的计数器。"),
)
AFTER = Rule(
    "cpp.counter-after-loop",
    Priority.P2,
    0.7,
    Phrase(
        "The loop at line {line} has left `{counter}` at its limit, so `{use}` is past the elements that "
        "it visited.",
        "第 {line} 行的循环结束后 `{counter}` 已等于上限，`{use}` 超出了循环访问过的元素范围。",
    ),
    Phrase(
        "Use the index that was meant, or move this into the loop.",
        "请改用正确的下标，或把这段代码移入循环。",
    ),
)
BOUND = Rule(
    "cpp.loop-bound",
    Priority.P1,
    0.8,
    Phrase(
        "With `{condition}`, the loop runs past the end of its range.",
        "循环条件 `{condition}` 会使循环越过其范围的边界。",
    ),
    Phrase("Correct the comparison, or the direction of the step.", "请修正比较条件或步进方向。"),
)


@dataclass(frozen=True)
class _Loop:
    node: Node
    counter: Node
    first: Node
    condition: Node
    update: Node

    @property
    def body(self) -> Node:
        return self.node["body"]


def find(function: Function) -> Iterator[Finding]:
    loops = [loop for node in function.node.find("for_statement") if (loop := _counting(node))]
    for loop in loops:
        name, line = loop.counter.code, loop.node.line
        stepped, compared = loop.update.children[0].code, loop.condition.children[0].code
        is_local = loop.node["initializer"].kind == "declaration"
        used = name in _names(loop.body)
        written = any(
            each.code in (name, compared) and may_write(each) for each in loop.body.find("identifier")
        )
        counters = {other.counter.code for other in loops}
        if stepped != name and stepped in counters and name in _names(loop.condition) and not written:
            yield HEADER.at(function.path, line, counter=name, part="steps", other=stepped)
        elif stepped == name and compared in counters and name not in _names(loop.condition) and not written:
            yield HEADER.at(function.path, line, counter=name, part="tests", other=compared)
        elif stepped == name == compared:
            yield from _used_afterwards(function, loop) if not is_local else ()
            if _overruns(function, loop):
                yield BOUND.at(function.path, line, condition=loop.condition.text)
            for outer in loops if not is_local else ():
                if (
                    outer.counter.code == name
                    and outer.body.contains(loop.node)
                    and integer(loop.first) is not None
                    and not outer.body.find("break_statement", "return_statement", "goto_statement")
                ):
                    yield REUSED.at(function.path, line, counter=name, line=outer.node.line)
            yield from () if used else _wrong_index(function, loop, loops)


def _used_afterwards(function: Function, loop: _Loop) -> Iterator[Finding]:
    """A loop with no early exit leaves its counter one past the last element that it visited."""
    name = loop.counter.code
    if loop.condition.operator != "<" or loop.body.find("break_statement", "goto_statement"):
        return
    visited = {use.code for use in _indexed(loop.body, name)}
    for statement in loop.node.following():
        if any(each.code == name and may_write(each) for each in statement.find("identifier")):
            return
        for use in _indexed(statement, name):
            if (
                use.code in visited
                and not is_overwritten(use)
                and use.user.operator != "&"
                and not is_written(use.user)
            ):
                yield AFTER.at(function.path, use.line, use=use.text, counter=name, line=loop.node.line)
                return


def _counting(node: Node) -> _Loop | None:
    start, condition, update = (node.get(part) for part in ("initializer", "condition", "update"))
    if not (start and condition and update) or len(started := assignments(start)) != 1:
        return None
    if condition.bare.operator not in COMPARISONS or update.kind not in (
        "update_expression",
        "assignment_expression",
    ):
        return None
    return _Loop(node, *started[0], condition.bare, update) if started[0][0].kind == "identifier" else None


def _names(node: Node) -> set[str]:
    return {each.code for each in node.find("identifier", "type_identifier")}


def _indexed(root: Node, index: str) -> list[Node]:
    return [each for each in root.find("subscript_expression") if each.children[-1].code.strip("[]") == index]


def _overruns(function: Function, loop: _Loop) -> bool:
    operator, step, bound = loop.condition.operator, loop.update.operator, uncast(loop.condition.children[-1])
    if (operator, step) in (("<", "--"), ("<=", "--")):
        return integer(loop.first) == 0
    if (operator, step) in ((">", "++"), (">=", "++")):
        return integer(bound) == 0
    if operator != "<=" or loop.body.find("if_statement", "conditional_expression"):
        return False
    for use in _indexed(loop.body, loop.counter.code):
        array = function.variable(use.children[0])
        sizes = {f"{use.children[0].code}.size()", array.length.code if array and array.length else None}
        if bound.code in sizes:
            return True
    return False


def _wrong_index(function: Function, loop: _Loop, loops: list[_Loop]) -> Iterator[Finding]:
    name, bound = loop.counter.code, loop.condition.children[-1].code
    changing = {each.code for each in loop.body.find("identifier") if may_write(each)}
    for use in _indexed(loop.body, bound)[:1] if bound not in changing and not bound.isdigit() else ():
        yield INDEX.at(function.path, use.line, counter=name, use=use.text)
    if (owner := receiver(uncast(loop.condition.children[-1]))) and integer(loop.first) == 0:
        for use in loop.body.find("subscript_expression"):
            if (
                use.children[0].code == owner.code
                and changing.isdisjoint(_names(use))
                and not (
                    function.variable(use.children[-1].children[0] if use.children[-1].children else use)
                    and "push_back" in loop.body.code
                )
                and use.children[-1].code != "[0]"
            ):
                yield INDEX.at(function.path, use.line, counter=name, use=use.text)
                break
    for other in loops:
        stale = other.counter.code
        is_live = any(
            each.counter.code == stale and (each.body.contains(loop.node) or loop.body.contains(each.node))
            for each in loops
        )
        if (
            other.node.end <= loop.node.start
            and not is_live
            and stale not in changing
            and not other.body.find("break_statement")
        ):
            for use in _indexed(loop.body, stale)[:1]:
                if function.variable(use.children[-1].find("identifier")[0]) is function.variable(
                    other.counter
                ):
                    yield STALE.at(
                        function.path,
                        use.line,
                        use=use.text,
                        stale=stale,
                        counter=name,
                        line=other.node.end_line,
                    )
