"""Whether a value is really used in a way that its type forbids. Annotations alone are not trusted."""

import ast
import re
import sys

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import definitions
from app.review.checks.python._name_rules import BAD_CALL
from app.review.checks.python._site import Site
from app.review.syntax.python import Function, dotted
from app.review.syntax.python_flow import flow_of
from app.review.syntax.python_tree import Module, is_none, parameters, quote

WRONG_TYPE = Rule(
    "python.type-error",
    Priority.P1,
    0.75,
    Phrase("`{code}` cannot work: {reason}.", "`{code}` 无法正常执行：{reason_zh}。"),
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
_CERTAIN = {
    "unused-coroutine",
    "abstract-class-instantiation",
    "invalid-dataclass-field-order",
    "inconsistent-mro",
    "invalid-super-argument",
}
# These hold if the types of the operands do.
_OPERATIONS = {
    "not-subscriptable",
    "not-iterable",
    "not-callable",
    "unsupported-operator",
    "index-out-of-bounds",
    "invalid-await",
    "invalid-context-manager",
    "invalid-raise",
    "missing-attribute",
    "truthiness-test-of-callable",
}
MISUSE_RULES = (
    _CALLS
    | _CERTAIN
    | _OPERATIONS
    | {"missing-union-attribute", "invalid-assignment", "invalid-argument-type"}
)
_STRICT_BUILTINS = {"len", "range", "open", "hasattr", "getattr", "isinstance", "sum", "int", "float"}
_BUILTIN = re.compile(
    r"(Literal|list|dict|set|frozenset|tuple|str|bytes|int|float|bool|dict_\w+|Path"
    r"|bound method|def|GeneratorType|CoroutineType|map|filter|zip)\b"
)


def misuse(site: Site) -> Finding | None:
    rule, message, module, node = site.diagnostic.rule, site.diagnostic.message, site.module, site.node
    if rule in _CALLS:
        call = (
            node
            if isinstance(node, ast.Call) and rule == "missing-argument"
            else module.enclosing(node, ast.Call)
        )
        return site.report(BAD_CALL, callee=quote(call.func)) if call and _is_resolved(site, call) else None
    if rule == "missing-union-attribute" or (rule in _OPERATIONS and "`None`" in message):
        return _unchecked_default(site)
    if rule == "invalid-assignment":
        wrong = bool(
            re.match(r"Cannot assign to read-only|.* `(int|bool|Literal\[\d+\])` on .*`_Environ", message)
        )
    elif rule == "invalid-argument-type":
        wrong = (
            _is_library_argument(module, node) and _is_builtin(site.quoted[-1]) and _is_evident(module, node)
        )
    elif rule in _OPERATIONS:
        types = [name for name in re.findall(r"(?:type|and) `(.+?)`", message) if name != "Unknown"]
        wrong = all(map(_is_builtin, types)) and all(_is_evident(module, each) for each in _operands(site))
        if rule == "missing-attribute":
            # Functions take any attribute, and a message with no type is about a module.
            wrong = wrong and bool(types) and not types[0].startswith(("def", "bound"))
    else:
        wrong = rule in _CERTAIN
    return site.report(WRONG_TYPE, code=quote(node)) if wrong else None


def _operands(site: Site) -> list[ast.AST]:
    """The values whose types the diagnostic depends on."""
    match site.diagnostic.rule, site.node:
        case "unsupported-operator", node:
            return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        case "not-subscriptable" | "missing-attribute" | "index-out-of-bounds", ast.Subscript(
            value
        ) | ast.Attribute(value):
            return [value]
        case "not-callable", ast.Call(function):
            return [function]
    return [site.node]


def _is_resolved(site: Site, call: ast.Call) -> bool:
    """False if the callee is one of several, or a constructor that ty has only partly understood."""
    module, message = site.module, site.diagnostic.message
    if "object.__init__" in message:
        return False
    # With no function named, it is a dataclass, to which a base that ty cannot see may add fields.
    if not re.search(r"function|method|__init__", message) and site.diagnostic.rule != "missing-argument":
        made = definitions(module.tree).get(dotted(call.func))
        return isinstance(made, ast.ClassDef) and not made.bases
    owner = module.enclosing(call, ast.ClassDef)
    if isinstance(call.func, ast.Name):
        return _is_evident(module, call.func)
    return not owner or dotted(call.func) not in module.stored(owner)


def _is_builtin(name: str) -> bool:
    """One built-in type, and not a choice of several."""
    return (
        bool(_BUILTIN.match(name))
        and not re.search(r"[|&]", re.sub(r"[\[(].*[\])]", "", name))
        and "] |" not in name
    )


def _is_library_argument(module: Module, node: ast.AST) -> bool:
    """The standard library's annotations are right; the repository's own often are not."""
    call = module.parents[node]
    name = dotted(call.func).partition(".")[0] if isinstance(call, ast.Call) else ""
    imported = (alias.name for each in module.every(ast.Import) for alias in each.names)
    return name in _STRICT_BUILTINS or (name in sys.stdlib_module_names and name in imported)


def _is_evident(module: Module, value: ast.AST) -> bool:
    """Whether the value's type follows from how it is made, on the only path that leads here."""
    if isinstance(value, ast.Name):
        scope = module.scope(value)
        flow = flow_of(module, scope) if isinstance(scope, Function) else None
        if isinstance(scope, Function) and flow and (origins := flow.reaching.get(value)):
            if all(isinstance(origin, ast.alias | Function) for origin in origins):
                return len(origins) == 1
            held = flow.only_value(value)
            # For a parameter that is given another type, ty goes on believing the annotation.
            return held is not None and value.id not in parameters(scope) and _is_evident(module, held)
        return True
    if isinstance(value, ast.Attribute):
        owner = module.enclosing(value, ast.ClassDef)
        method = definitions(owner).get(value.attr) if owner and dotted(value.value) == "self" else None
        return isinstance(method, Function) and not method.decorator_list
    return not isinstance(value, ast.Subscript | ast.IfExp | ast.BoolOp)


def _unchecked_default(site: Site) -> Finding | None:
    """None is merely possible for most values. Here it is the default, and the function itself expects it."""
    module, read = site.module, getattr(site.node, "value", None)
    function = module.scope(site.node)
    if (
        not isinstance(read, ast.Name)
        or not isinstance(function, Function)
        or not is_none(parameters(function).get(read.id))
    ):
        return None
    if not any(isinstance(origin, ast.arg) for origin in flow_of(module, function).reaching.get(read, ())):
        return None
    comparisons = module.find(ast.Compare, function)
    checks = [test for test in comparisons if dotted(test.left) == read.id and is_none(test.comparators[0])]
    checking = [module.statement(test) for test in checks]
    # A condition that a check stands under, or was stored in, may imply it.
    related = module.names(
        *(getattr(each, "test", each) for each in checking),
        *(outer for test in checks for outer in module.conditions(test)),
    )
    guards = module.names(*module.conditions(read)) - {"self"}
    refuses = any(isinstance(each, ast.Assert) or module.find(ast.Raise, each) for each in checking)
    if not checks or guards & related or refuses:
        return None
    return site.report(MAYBE_NONE, name=read.id, line=checks[0].lineno, code=quote(site.node))
