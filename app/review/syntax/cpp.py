"""The functions and other definitions of a C or C++ file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ast_grep_py import SgNode, SgRoot

from app.review.source import Source
from app.review.syntax.cpp_text import parsable
from app.review.syntax.symbols import Kind, Symbol

RECORDS = ("class_specifier", "struct_specifier", "union_specifier")
_CONTAINERS = {
    *RECORDS,
    *("ERROR", "declaration", "declaration_list", "field_declaration", "field_declaration_list"),
    *("linkage_specification", "namespace_definition", "template_declaration", "type_definition"),
    *("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef"),
}
_SPECIFIERS = ("storage_class_specifier", "type_qualifier")
_MAX_ARGUMENTS = 128
_TEST = re.compile(r"(?:TYPED_)?TEST(?:_[FP]|_IMPL|_CASE)?\s*\(\s*(\w+)\s*(?:,\s*(\w+)\s*)?\)\s*\{")
_TEMPLATE_ARGUMENTS = re.compile(r"(?<!operator)(?<!operator<)<.*>(?=::|$)")


@dataclass(frozen=True, eq=False)
class Definition:
    """Anything outside a function's body that has a name, prototypes included."""

    raw: SgNode
    # As `Class::method`, with no namespace and no template arguments.
    name: str
    kind: Kind
    namespace: tuple[str, ...]
    # The part that holds a function's parameters.
    declarator: SgNode | None = None

    @cached_property
    def line(self) -> int:
        return self.raw.range().start.line + 1

    @cached_property
    def end_line(self) -> int:
        end = self.raw.range().end
        return end.line + bool(end.column)

    @property
    def short_name(self) -> str:
        return self.name.rpartition("::")[2]

    @cached_property
    def has_body(self) -> bool:
        return self.raw.kind() == "function_definition" and self.raw.field("body") is not None

    @cached_property
    def is_internal(self) -> bool:
        """Invisible to other files, or free to be defined in each."""
        specifiers = (each.text() for each in self.raw.children() if each.kind() in _SPECIFIERS)
        return "" in self.namespace or not {"static", "inline", "constexpr"}.isdisjoint(specifiers)

    @cached_property
    def arity(self) -> range:
        """How many arguments a call may pass."""
        listed = self.declarator.field("parameters") if self.declarator else None
        kinds = [each.kind() for each in listed.named_children() if each.text() != "void"] if listed else []
        is_open = listed is None or "..." in listed.text() or "ERROR" in kinds
        return range(kinds.count("parameter_declaration"), _MAX_ARGUMENTS if is_open else len(kinds) + 1)

    @cached_property
    def returns(self) -> str:
        kind, outer = self.raw.field("type"), self.raw.field("declarator")
        if not (kind and outer and self.declarator):
            return ""
        marks = outer.text()[: self.declarator.range().start.index - outer.range().start.index]
        return _one_line(kind.text()) + "".join(marks.split())

    @property
    def signature(self) -> str:
        parameters = (self.declarator or self.raw).field("parameters")
        if not parameters or self.kind == "test":
            return ""
        return _one_line(parameters.text()) + (f" -> {self.returns}" if self.returns else "")


@dataclass(frozen=True, eq=False)
class Unit:
    """A parsed file. Its `text` has no comments, and is as long as the source's."""

    source: Source
    text: str
    root: SgNode

    @cached_property
    def definitions(self) -> list[Definition]:
        return list(_definitions(self.root))

    @cached_property
    def functions(self) -> list[Definition]:
        return [definition for definition in self.definitions if definition.has_body]


@lru_cache(maxsize=1024)
def parse(source: Source) -> Unit:
    text = parsable(source.text)
    return Unit(source, text, SgRoot(text, "c" if source.path.endswith(".c") else "cpp").root())


def symbols(source: Source) -> list[Symbol]:
    """A prototype counts only where the file does not define the function too."""
    unit = parse(source)
    defined = {function.name for function in unit.functions}
    return [
        Symbol(each.name, each.kind, each.line, each.end_line, each.signature)
        for each in unit.definitions
        if each.has_body or not (each.declarator and each.name in defined)
        if each.kind != "macro" or each.raw.field("value")
    ]


def _definitions(root: SgNode) -> Iterator[Definition]:
    stack: list[tuple[SgNode, tuple[str, ...], str]] = [(root, (), "")]
    while stack:
        node, namespace, owner = stack.pop()
        kind = node.kind()
        yield from _named_by(node, namespace, owner)
        if node is root or kind in _CONTAINERS:
            if kind == "namespace_definition":
                namespace = (*namespace, *_name(node.field("name")).split("::"))
            elif kind in RECORDS and (name := _name(node.field("name"))):
                owner = f"{owner}{name}::"
            stack += [(child, namespace, owner) for child in reversed(node.named_children())]


def _named_by(node: SgNode, namespace: tuple[str, ...], owner: str) -> Iterator[Definition]:
    kind = node.kind()
    if kind in ("preproc_def", "preproc_function_def"):
        yield Definition(node, _name(node.field("name")), "macro", ())
    elif kind == "alias_declaration" or (kind in (*RECORDS, "enum_specifier") and node.field("body")):
        if name := _name(node.field("name")):
            yield Definition(node, owner + name, "class" if kind in RECORDS else "type", namespace)
    elif kind == "function_definition" and (test := _TEST.match(node.text())):
        yield Definition(node, ".".join(filter(None, test.groups())), "test", namespace)
    elif kind in ("function_definition", "declaration", "field_declaration", "type_definition"):
        for declarator in node.field_children("declarator"):
            name, function = _declared(declarator)
            if not name:
                continue
            name = owner + name
            if kind == "type_definition":
                yield Definition(node, name, "type", namespace)
            elif function:
                yield Definition(node, name, "method" if "::" in name else "function", namespace, function)
            elif kind != "function_definition":
                yield Definition(node, name, "property" if owner else "variable", namespace)


def _declared(declarator: SgNode) -> tuple[str, SgNode | None]:
    """The name, and the function declarator if that name is a function's and not a pointer's."""
    node, function = declarator, None
    while node.kind().endswith("_declarator") and node.named_children():
        if node.kind() != "parenthesized_declarator":
            function = node if node.kind() == "function_declarator" else None
        node = node.field("declarator") or node.named_children()[-1]
    return _name(node), function


def _name(node: SgNode | None) -> str:
    return _TEMPLATE_ARGUMENTS.sub("", "".join(node.text().split())) if node else ""


def _one_line(text: str) -> str:
    return " ".join(text.split()).replace("( ", "(").replace(" )", ")")
