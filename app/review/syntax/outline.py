"""Symbols of the languages that have no checks of their own: Go, Java, JavaScript, TypeScript and Rust."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode, SgRoot

from app.review.source import Source
from app.review.syntax.symbols import Kind, Symbol

_NODES: dict[Kind, str] = {
    "function": "function_declaration generator_function_declaration function_item function_signature_item",
    "method": "method_declaration constructor_declaration method_definition abstract_method_signature",
    "class": "class_declaration abstract_class_declaration",
    "type": "type_spec type_alias interface_declaration enum_declaration record_declaration "
    "type_alias_declaration struct_item enum_item union_item trait_item type_item",
    "macro": "macro_definition",
    "variable": "const_spec var_spec const_item static_item variable_declarator",
}
_KINDS = {node: kind for kind, nodes in _NODES.items() for node in nodes.split()}
# Nodes that hold definitions without being one.
_WRAPPERS = re.compile(
    r"export_statement|(lexical|variable|type|const|var)_declaration|var_spec_list|expression_statement"
    r"|enum_body_declarations|mod_item|declaration_list|internal_module|statement_block"
)
_FUNCTION_VALUES = ("arrow_function", "function_expression")
_TEST_MARK = re.compile(r"@(Parameterized)?Test\b|#\[(\w+::)?test\b")


def symbols(source: Source) -> list[Symbol]:
    language = source.language or ""
    return list(_walk(SgRoot(source.text, language).root(), "", "::" if language == "rust" else "."))


def _walk(parent: SgNode, owner: str, separator: str) -> Iterator[Symbol]:
    for node in parent.children():
        if node.kind() == "impl_item":
            if (body := node.field("body")) and (subject := node.field("type")):
                yield from _walk(body, subject.text().partition("<")[0] + separator, separator)
        elif node.kind() == "call_expression":
            yield from _javascript_tests(node)
        elif _WRAPPERS.fullmatch(node.kind()):
            yield from _walk(node, owner, separator)
        elif node.kind() in _KINDS and (name := node.field("name")) and "identifier" in name.kind():
            symbol = _symbol(node, name.text(), owner)
            yield symbol
            if symbol.kind in ("class", "type") and (body := node.field("body")):
                yield from _walk(body, symbol.name + separator, separator)


def _symbol(node: SgNode, name: str, owner: str) -> Symbol:
    kind, callable_ = _KINDS[node.kind()], node
    if (value := node.field("value")) and value.kind() in _FUNCTION_VALUES:
        kind, callable_ = "function", value
    if (receiver := node.field("receiver")) and (subject := receiver.find(kind="type_identifier")):
        owner = f"{subject.text()}."
    if kind in ("function", "method"):
        kind = "test" if _is_test(node, name) else "method" if owner else "function"
    return Symbol(owner + name, kind, *_lines(node), _signature(callable_) if kind != "variable" else "")


def _signature(node: SgNode) -> str:
    parameters = node.field("parameters") or node.field("parameter")
    if not parameters:
        return ""
    result = node.field("result") or node.field("return_type") or node.field("type")
    returns = f" -> {result.text().lstrip(': ')}" if result else ""
    return " ".join(f"{parameters.text()}{returns}".split())


def _is_test(node: SgNode, name: str) -> bool:
    marks = [node.child(0), *node.prev_all()[:1]]
    if any(
        mark and mark.kind() in ("modifiers", "attribute_item") and _TEST_MARK.search(mark.text())
        for mark in marks
    ):
        return True
    return name.startswith(("Test", "Benchmark", "Fuzz")) and "*testing." in _signature(node)


def _javascript_tests(call: SgNode) -> Iterator[Symbol]:
    for test in call.find_all(any=[{"pattern": "it($NAME, $$$)"}, {"pattern": "test($NAME, $$$)"}]):
        yield Symbol(test["NAME"].text().strip("'\"`"), "test", *_lines(test))


def _lines(node: SgNode) -> tuple[int, int]:
    span = node.range()
    return span.start.line + 1, span.end.line + 1
