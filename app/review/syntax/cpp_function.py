"""A C or C++ function with its variables: what a check of one function looks at."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from app.review.syntax.cpp import Definition, Unit
from app.review.syntax.cpp_expressions import LOOPS, call_taking, last_name
from app.review.syntax.cpp_headers import Declarations, plain_type
from app.review.syntax.cpp_tree import Node, build

_DECLARATIONS = ("declaration", "parameter_declaration", "optional_parameter_declaration", "for_range_loop")
_SCOPES = (
    *LOOPS,
    *("compound_statement", "if_statement", "switch_statement", "catch_clause"),
    *("function_definition", "lambda_expression"),
)
_CONSTANT_OR_STATIC = re.compile(r"\b(?:static|extern|thread_local|constexpr)\b")
_MARKS = {"pointer_declarator": "*", "array_declarator": "[]", "reference_declarator": "&"}


@dataclass(eq=False)
class Variable:
    node: Node
    declaration: Node
    scope: Node
    # Without const or &, and with a * for each pointer and [] for each dimension.
    type: str
    value: Node | None
    is_reference: bool
    # Of an array.
    length: Node | None
    uses: list[Node] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.node.code

    @property
    def is_parameter(self) -> bool:
        return self.declaration.kind.endswith("parameter_declaration")

    @property
    def is_automatic(self) -> bool:
        """A local that ends with its block and is no alias."""
        return (
            self.declaration.kind == "declaration"
            and self.declaration.parent is not None
            and not self.is_reference
            and not _CONSTANT_OR_STATIC.search(self.declaration.text.partition("=")[0])
        )

    @property
    def may_change(self) -> bool:
        return any(may_write(use) for use in self.uses)


def is_written(node: Node) -> bool:
    user = node.user
    return user.kind == "update_expression" or (
        user.kind == "assignment_expression" and user.children[0].bare is node
    )


def is_overwritten(node: Node) -> bool:
    """Written without being read."""
    return node.user.operator == "=" and is_written(node)


def may_write(node: Node) -> bool:
    return is_written(node) or (node.user.kind == "pointer_expression" and node.user.operator == "&")


class Function:
    """Also stands for the initialiser of a variable outside any function."""

    def __init__(self, unit: Unit, definition: Definition, declarations: Declarations) -> None:
        self.unit = unit
        self.definition = definition
        self.declarations = declarations
        self.path = unit.source.path
        self.is_c = self.path.endswith(".c")
        self.node = _tree(unit, definition)
        self.body = self.node["body"]
        self.calls = self.node.find("call_expression")
        self.returns = plain_type(definition.returns)
        # The class of a method.
        self.owner = definition.name.rpartition("::")[0]

    @cached_property
    def parsed(self) -> bool:
        return not self.node.find("ERROR")

    @cached_property
    def variables(self) -> list[Variable]:
        found = [each for declaration in self.node.find(*_DECLARATIONS) for each in _declared(declaration)]
        by_name = defaultdict(list)
        for variable in found:
            by_name[variable.name].append(variable)
        # `T x(a)` parses as a prototype, and `f<a>()` as taking a type, so both hide a use of `a`.
        for node in self.node.find("identifier", "type_identifier"):
            for variable in (
                reversed(by_name.get(node.code, ())) if node.user.kind != "preproc_params" else ()
            ):
                if variable.node.start <= node.start and variable.scope.contains(node):
                    variable.uses += [] if node is variable.node else [node]
                    break
        return found

    @cached_property
    def parameters(self) -> list[Variable]:
        return [each for each in self.variables if each.is_parameter and each.scope is self.node]

    @cached_property
    def _variables_by_node(self) -> dict[Node, Variable]:
        return {node: variable for variable in self.variables for node in (variable.node, *variable.uses)}

    def variable(self, node: Node) -> Variable | None:
        return self._variables_by_node.get(node.bare)

    def may_change_through(self, node: Node) -> bool:
        """In C++ any argument may be taken by reference, and in C any argument of a macro."""
        call = call_taking(node)
        return may_write(node) or bool(call and (not self.is_c or last_name(call.children[0]).isupper()))

    def written(self, node: Node) -> str:
        """The node as its author wrote it, with its comments and blanked words."""
        return self.unit.source.text[node.start : node.end]

    def with_replacement(self, node: Node, text: str) -> str:
        """The node's whole lines, with `text` in its place."""
        source = self.unit.source.text
        start = source.rfind("\n", 0, node.start) + 1
        return source[start : node.start] + text + source[node.end :].partition("\n")[0]

    def is_conditional(self, start: int, end: int) -> bool:
        """Whether a preprocessor line lies between two positions."""
        return re.search(r"\n[ \t]*#", self.unit.text[start:end]) is not None


@lru_cache(maxsize=1024)
def _tree(unit: Unit, definition: Definition) -> Node:
    return build(definition.raw, unit.text)


def _declared(declaration: Node) -> list[Variable]:
    first = declaration.get("declarator")
    if not first or not declaration.get("type") or _is_in_prototype(declaration):
        return []
    has_several = declaration.kind == "declaration" and not declaration.get("value")
    declarators = [first, *first.following()] if has_several else [first]
    return [variable for each in declarators if (variable := _variable(declaration, each))]


def _is_in_prototype(declaration: Node) -> bool:
    """The parameters of a local prototype, or of a pointer to a function, declare nothing."""
    if "parameter" not in declaration.kind or not declaration.enclosing("declaration", "compound_statement"):
        return False
    owner = declaration.enclosing("function_declarator", "lambda_expression", "catch_clause")
    return not owner or owner.kind == "function_declarator"


def _variable(declaration: Node, node: Node) -> Variable | None:
    marks, value, length = "", declaration.get("value"), None
    while node.kind.endswith("_declarator") and node.children:
        value = node.children[-1] if node.kind in ("init_declarator", "function_declarator") else value
        length = node.get("size") or length
        marks += _MARKS.get(node.kind, "")
        node = node.get("declarator") or node.children[-1]
    if node.kind != "identifier":
        return None
    scope = declaration if declaration.kind == "for_range_loop" else declaration.enclosing(*_SCOPES)
    type_ = plain_type(declaration["type"].text + marks)
    return Variable(node, declaration, scope or declaration, type_, value, "&" in marks, length)
