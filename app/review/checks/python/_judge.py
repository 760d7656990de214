"""Which of ty's diagnostics are faults. Without dependencies or trustworthy annotations, most are not."""

import ast
import posixpath
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import definitions
from app.review.checks.python._dynamic import (
    find_module,
    is_built,
    is_defined,
    is_evaluated,
    is_open_ended,
    is_set_from_outside,
    sources_mentioning,
)
from app.review.checks.python._name_rules import BAD_CALL, UNDEFINED
from app.review.checks.python._project import OldestPython, module_stems
from app.review.checks.python._tools import Diagnostic
from app.review.context import ReviewContext
from app.review.source import Source
from app.review.syntax.python import Function, dotted
from app.review.syntax.python_flow import flow_of
from app.review.syntax.python_tree import (
    Module,
    Node,
    is_none,
    parameters,
    quote,
    text,
)
from app.review.triage import is_test

NO_MODULE = Rule(
    "python.missing-module",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` would be part of this repository, but there is no such module.",
        "`{name}` 应是本仓库中的模块，但仓库里没有它。",
    ),
    Phrase("Correct the import, or add the file.", "请更正导入路径，或补上该文件。"),
)
NO_MEMBER = Rule(
    "python.missing-member",
    Priority.P1,
    0.85,
    Phrase(
        "`{owner}` has no `{name}`, and no other code adds one.",
        "`{owner}` 没有 `{name}`，其他代码也没有为它添加。",
    ),
    Phrase("Use the current name, or restore the definition.", "请改用现有的名称，或恢复其定义。"),
)
NOT_IN_LIBRARY = Rule(
    "python.missing-from-library",
    Priority.P1,
    0.8,
    Phrase(
        "`{owner}` has no `{name}` in Python 3.{minor}.", "在 Python 3.{minor} 中，`{owner}` 没有 `{name}`。"
    ),
    Phrase("Use what every supported Python has.", "请改用所有受支持的 Python 版本都具备的接口。"),
)
WRONG_TYPE = Rule(
    "python.type-error",
    Priority.P1,
    0.75,
    Phrase("`{code}` cannot work: {reason}.", "`{code}` 无法正常执行：{reason}。"),
    Phrase("Convert the value, or use what its type supports.", "请转换该值，或改用其类型支持的操作。"),
)
MAYBE_NONE = Rule(
    "python.may-be-none",
    Priority.P2,
    0.6,
    Phrase(
        "`{name}` defaults to None, as line {line} allows for, but nothing rules that out before `{code}`.",
        "`{name}` 的默认值是 None，第 {line} 行也考虑了这种情况，但执行 `{code}` 之前没有排除它。",
    ),
    Phrase("Check for None here too.", "请在此处同样判断 None。"),
)
_CALLS = {
    "missing-argument",
    "unknown-argument",
    "too-many-positional-arguments",
    "parameter-already-assigned",
    "positional-only-parameter-as-kwarg",
}
_OPERATIONS = {
    "not-subscriptable",
    "not-iterable",
    "not-callable",
    "unsupported-operator",
    "index-out-of-bounds",
    "invalid-await",
    "invalid-context-manager",
    "invalid-raise",
    "invalid-exception-caught",
}
_CERTAIN = {
    "unused-coroutine",
    "truthiness-test-of-callable",
    "abstract-class-instantiation",
    "invalid-dataclass-field-order",
    "inconsistent-mro",
    "subclass-of-final-class",
}
_NAMES = {"unresolved-reference", "missing-module-member", "missing-attribute"}
JUDGED = (
    _CALLS
    | _OPERATIONS
    | _CERTAIN
    | _NAMES
    | {"import-not-found", "missing-union-attribute", "invalid-assignment"}
)
_BUILTIN = re.compile(
    r"(Literal|list|dict|set|frozenset|tuple|str|bytes|int|float|bool|dict_\w+|Path|bound method|def|GeneratorType|CoroutineType|map|filter|zip)\b"
)


@dataclass(frozen=True)
class Site:
    diagnostic: Diagnostic
    module: Module
    node: ast.AST

    @property
    def quoted(self) -> list[str]:
        return re.findall(r"`(.+?)`", self.diagnostic.message)

    def report(self, rule: Rule, **values: object) -> Finding:
        reason = self.diagnostic.message.rstrip(".")
        return rule.at(
            self.diagnostic.path, self.diagnostic.line, reason=reason[:1].lower() + reason[1:], **values
        )


@dataclass(frozen=True)
class Judge:
    context: ReviewContext
    roots: list[str]
    oldest: OldestPython | None

    def suspects(self, site: Site) -> bool:
        """The quick part, which spares most changes the run on the base."""
        diagnostic, module, node = site.diagnostic, site.module, site.node
        line = module.source.lines[diagnostic.line - 1]
        if re.search(r"#.*(type: *ignore|noqa|pylint: *disable)", line) or not is_evaluated(module, node):
            return False
        guards = " ".join(map(text, module.conditions(node)))
        if module.expects(node, r"(Attribute|Import|ModuleNotFound|Name|Type)Error") or re.search(
            r"hasattr|version|TYPE_CHECKING", guards, re.IGNORECASE
        ):
            return False
        if diagnostic.rule == "import-not-found":
            return self._is_missing_module(site)
        return diagnostic.rule in _CALLS | _CERTAIN | _NAMES or bool(self._misuse(site))

    def finding(self, site: Site) -> Finding | None:
        rule, module, head = site.diagnostic.rule, site.module, self.context.head
        if rule == "unresolved-reference":
            return (
                None
                if is_open_ended(head, module.source.path, self.roots)
                else site.report(UNDEFINED, name=site.quoted[0])
            )
        if rule == "import-not-found":
            name = _imported_module(site)
            return None if self._is_generated(name.rpartition(".")[2]) else site.report(NO_MODULE, name=name)
        if rule in ("missing-module-member", "missing-attribute"):
            return (
                self._missing_member(site)
                if site.diagnostic.message.startswith("Module")
                else self._missing_attribute(site)
            )
        if rule in _CALLS:
            calls = [outer for outer in module.ancestors(site.node) if isinstance(outer, ast.Call)]
            return site.report(
                BAD_CALL,
                callee=site.quoted[-1]
                if " of " in site.diagnostic.message or " to " in site.diagnostic.message
                else quote(calls[0].func),
            )
        return self._misuse(site) or site.report(WRONG_TYPE, code=quote(module.statement(site.node)))

    def _is_missing_module(self, site: Site) -> bool:
        name, path = _imported_module(site), site.diagnostic.path
        top = name.partition(".")[0]
        snapshots = (self.context.head, self.context.base)
        ours = not top or any(
            posixpath.join(root, top, "__init__.py") in side.tree for root in self.roots for side in snapshots
        )
        was_here = bool(find_module(self.context.base, name, path, self.roots)) if not ours else False
        stems = tuple(f"{stem}{end}" for stem in module_stems(name, path, self.roots) for end in "./")
        return (
            bool(name)
            and (ours or was_here)
            and not any(entry.startswith(stems) for entry in self.context.head.tree)
        )

    def _is_generated(self, name: str) -> bool:
        """A module that the base already imported without having it comes from the build."""
        base = self.context.base
        had_it = any(f"/{name}." in f"/{path}" or f"/{name}/" in f"/{path}" for path in base.tree)
        return not had_it and (
            is_built(self.context.head, name) or bool(base.paths_mentioning([name], ["*.py"]))
        )

    def _missing_member(self, site: Site) -> Finding | None:
        (owner, name), head = site.quoted[:2], self.context.head
        if owner.partition(".")[0] in sys.stdlib_module_names:
            return self._missing_from_library(site, owner, name)
        files = find_module(head, owner, site.diagnostic.path, self.roots)
        if len(files) != 1 or is_open_ended(head, files[0], self.roots):
            return None
        if is_set_from_outside(self._patchers(name, owner), name) or (
            files[0].endswith("__init__.py") and is_built(head, name)
        ):
            return None
        return site.report(NO_MEMBER, owner=owner, name=name)

    def _patchers(self, name: str, owner: str) -> list[Source]:
        sources = sources_mentioning(self.context.head, [name])
        return [source for source in sources if re.search(rf"setattr|patch|\.{name} *=", source.text)]

    def _missing_from_library(self, site: Site, owner: str, name: str) -> Finding | None:
        if name.startswith("_") or not self.oldest or is_set_from_outside(self._patchers(name, owner), name):
            return None
        return site.report(NOT_IN_LIBRARY, owner=owner, name=name, minor=self.oldest.minor)

    def _missing_attribute(self, site: Site) -> Finding | None:
        if " has no attribute " not in site.diagnostic.message:
            return None
        owner, name = site.quoted[:2]
        member = _outer(site, ast.Attribute, lambda node: node.attr == name)
        if not member or name.startswith("__") or "None" in owner or "|" in owner.partition("[")[0]:
            return None
        if _BUILTIN.match(owner):
            known = not owner.startswith(("def", "bound")) and _is_evident(site.module, member.value)
            return site.report(WRONG_TYPE, code=quote(member)) if known else None
        sources = sources_mentioning(self.context.head, [name])
        home = site.module.enclosing(member, ast.ClassDef)
        if home and dotted(member.value) == "self":
            supplied = is_set_from_outside(sources, name) or (
                is_defined(sources, name) and self._is_extended(home, site)
            )
            dynamic = re.search(
                r"setattr\(self|self\.__dict__|register_(buffer|parameter)\([^\"']|add_module", text(home)
            )
            return None if supplied or dynamic else site.report(NO_MEMBER, owner=home.name, name=name)
        owner = owner.removeprefix("<class '").removesuffix("'>")
        ours = any(
            re.search(rf"class {re.escape(owner)}\b", source.text)
            for source in sources_mentioning(self.context.head, [owner])
        )
        return (
            site.report(NO_MEMBER, owner=owner, name=name) if ours and not is_defined(sources, name) else None
        )

    def _is_extended(self, home: ast.ClassDef, site: Site) -> bool:
        """A base class or mixin may count on what its subclasses have."""
        subclass = re.compile(rf"class \w+\([^)]*\b{home.name}\b")
        users = sources_mentioning(self.context.head, [home.name])
        return (
            is_test(site.diagnostic.path)
            or "Mixin" in home.name
            or any(subclass.search(source.text) for source in users)
        )

    def _misuse(self, site: Site) -> Finding | None:
        """An operation that the value does not support, where the code itself shows what the value is."""
        rule, message, module = site.diagnostic.rule, site.diagnostic.message, site.module
        if rule == "missing-union-attribute" or (rule in _OPERATIONS and "None" in message):
            return _unchecked_default(site)
        if rule == "invalid-assignment" and re.match(
            "(Too many|Not enough) values|Cannot assign to read-only", message
        ):
            return site.report(WRONG_TYPE, code=quote(module.statement(site.node)))
        if "|" in re.sub(r"\[.*?\]+|Expected `.*?`", "", message) or not isinstance(site.node, ast.expr):
            return None
        if rule in _OPERATIONS:
            whole = (
                _outer(
                    site,
                    ast.expr,
                    lambda node: isinstance(node, ast.Subscript | ast.BinOp | ast.Compare | ast.Call),
                )
                or site.node
            )
            types = [
                name
                for name in site.quoted
                if re.match(r"\w", name) and name not in ("in", "__getitem__", "Unknown")
            ]
            operands = [child for child in ast.iter_child_nodes(whole) if isinstance(child, ast.expr)] or [
                whole
            ]
            if all(map(_BUILTIN.match, types)) and all(_is_evident(module, operand) for operand in operands):
                return site.report(WRONG_TYPE, code=quote(whole))
        return None


def _imported_module(site: Site) -> str:
    statement = site.module.statement(site.node)
    if isinstance(statement, ast.ImportFrom):
        return "." * statement.level + (statement.module or "")
    return site.quoted[0]


def _outer(site: Site, kind: type[Node], wanted: Callable[[Node], bool]) -> Node | None:
    nodes = (site.node, *site.module.ancestors(site.node))
    return next((node for node in nodes if isinstance(node, kind) and wanted(node)), None)


def _is_evident(module: Module, value: ast.expr) -> bool:
    """Whether the value's type follows from how it is made, and not from an annotation or one of several paths."""
    if isinstance(value, ast.Name):
        scope = module.scope(value)
        flow = flow_of(module, scope) if isinstance(scope, Function) else None
        if flow and flow.reaching.get(value):
            held = flow.only_value(value)
            return held is not None and _is_evident(module, held)
        return True
    if isinstance(value, ast.Attribute):
        return isinstance(definitions_of_self(module, value), Function)
    return not isinstance(value, ast.Subscript | ast.IfExp | ast.BoolOp)


def definitions_of_self(module: Module, member: ast.Attribute) -> ast.AST | None:
    owner = module.enclosing(member, ast.ClassDef)
    return definitions(owner).get(member.attr) if owner and dotted(member.value) == "self" else None


def _unchecked_default(site: Site) -> Finding | None:
    """None is merely possible for most values. Here it is the default, and the function itself expects it."""
    module, read = site.module, site.node
    function = module.scope(read)
    if (
        not isinstance(read, ast.Name)
        or not isinstance(function, Function)
        or not is_none(parameters(function).get(read.id))
    ):
        return None
    if not any(isinstance(origin, ast.arg) for origin in flow_of(module, function).reaching.get(read, ())):
        return None
    checks = [
        test
        for test in module.find(ast.Compare, function)
        if dotted(test.left) == read.id and is_none(test.comparators[0])
    ]
    # A condition that the checks also stand under, or were stored in, may imply them.
    guards = module.names(*module.conditions(read)) - {"self"}
    related = {
        name
        for test in checks
        for name in module.names(
            *module.conditions(test), getattr(module.statement(test), "test", module.statement(test))
        )
    }
    if (
        not checks
        or guards & related
        or any(
            isinstance(module.statement(test), ast.Assert) or module.find(ast.Raise, module.statement(test))
            for test in checks
        )
    ):
        return None
    return site.report(MAYBE_NONE, name=read.id, line=checks[0].lineno, code=quote(module.parents[read]))
