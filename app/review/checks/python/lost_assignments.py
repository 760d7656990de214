"""An assignment that makes a local variable where an attribute or a global was meant."""

import ast
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import Function, dotted
from app.review.syntax.python_tree import parameters

NO_SELF = Rule(
    "python.missing-self",
    Priority.P2,
    0.7,
    Phrase(
        "`{name}` is a local variable that nothing reads, while the class keeps this value in `self.{name}`.",
        "`{name}` 是无人读取的局部变量，而该类把这个值保存在 `self.{name}` 中。",
    ),
    Phrase("Assign to `self.{name}`.", "请改为给 `self.{name}` 赋值。"),
)
NO_GLOBAL = Rule(
    "python.missing-global",
    Priority.P2,
    0.75,
    Phrase(
        "This makes a local `{name}` that nothing reads. The `{name}` of the enclosing scope does not "
        "change.",
        "此处创建的是无人读取的局部变量 `{name}`，外层作用域的 `{name}` 并不会改变。",
    ),
    Phrase("Declare `{keyword} {name}` first.", "请先声明 `{keyword} {name}`。"),
)


@code_check("python.lost-assignments")
def lost_assignments(code: Code) -> Iterator[Finding]:
    module = code.module
    for function in code.functions if not code.is_test else ():
        flow, outer = code.flow(function), module.scope(function)
        read = {node.id for node in flow.reaching} | flow.shared | {"_", *parameters(function)}
        for name, target in flow.bindings:
            if (
                name in read
                or not isinstance(target, ast.Name)
                or not isinstance(module.parents[target], ast.Assign)
            ):
                continue
            member = f"self.{name}"
            if isinstance(outer, ast.ClassDef) and member in module.stored(outer):
                if member not in map(dotted, module.find(ast.Attribute, function)):
                    yield code.report(NO_SELF, target, name=name)
            elif isinstance(outer, Function) and _is_flag(outer.body, name):
                yield code.report(NO_GLOBAL, target, name=name, keyword="nonlocal")
            elif _is_flag(module.tree.body, name):
                yield code.report(NO_GLOBAL, target, name=name, keyword="global")


def _is_flag(body: list[ast.stmt], name: str) -> bool:
    """Whether the scope starts the name off with a constant, for other code to change."""
    for statement in body:
        match statement:
            case ast.Assign([target], ast.Constant()) | ast.AnnAssign(target, _, ast.Constant()):
                if dotted(target) == name:
                    return True
    return False
