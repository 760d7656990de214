"""Ruff's bug rules, on both sides of the change."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.python._dynamic import is_evaluated, makes_names
from app.review.checks.python._introduced import introduced
from app.review.checks.python._name_rules import UNDEFINED
from app.review.checks.python._tools import Diagnostic, run_ruff
from app.review.context import ChangedFile, ReviewContext
from app.review.syntax.python import Function, has_plain_lines
from app.review.syntax.python_tree import Module, module_of, quote
from app.review.triage import is_test

DUPLICATE = Rule(
    "python.duplicate-definition",
    Priority.P2,
    0.85,
    Phrase(
        "`{name}` is defined again here, so the earlier definition is lost.",
        "`{name}` 在此处被再次定义，前一个定义随之失效。",
    ),
    Phrase("Rename one of the two, or remove it.", "请重命名或删除其中一个。"),
)
FORMAT = Rule(
    "python.format-string",
    Priority.P1,
    0.9,
    Phrase("The format string does not fit its arguments: {detail}.", "格式字符串与参数不匹配：{detail}。"),
    Phrase("Give each value exactly one placeholder.", "请让占位符与参数一一对应。"),
)
FAILS = Rule(
    "python.fails-when-run",
    Priority.P1,
    0.9,
    Phrase("This fails as soon as it runs: {detail}.", "这段代码一执行就会出错：{detail}。"),
    Phrase("Correct it, and cover the line with a test.", "请修正，并补充覆盖这一行的测试。"),
)
NO_EFFECT = Rule(
    "python.no-effect",
    Priority.P2,
    0.8,
    Phrase("`{code}` is evaluated, and nothing is done with it.", "`{code}` 求值之后没有任何作用。"),
    Phrase(
        "An `assert`, `return`, call or assignment may be missing.",
        "可能漏写了 `assert`、`return`、调用括号或赋值。",
    ),
)
MISLEADING = Rule(
    "python.misleading-code",
    Priority.P2,
    0.8,
    Phrase("This does not do what it seems to: {detail}.", "这段代码的实际行为与字面意思不符：{detail}。"),
    Phrase("Rewrite it to say what is meant.", "请按本意改写。"),
)
DEBUGGER = Rule(
    "python.debugger",
    Priority.P1,
    0.9,
    Phrase("`{name}` stops the program and waits for a debugger.", "`{name}` 会让程序停下来等待调试器。"),
    Phrase("Remove it.", "请删除。"),
)
# Logging calls are left to the check of formats, which also knows a repository's own loggers.
_CODES = (
    (UNDEFINED, "F821"),
    (DUPLICATE, "F811 F601 F602 PIE794"),
    (FORMAT, "F50 F52 PLE1300 PLE1307"),
    (
        FAILS,
        "F62 F70 F822 F823 F901 B016 B030 PLE01 PLE0237 PLE0241 PLE030 PLE060 PLE0643 PLE1132 PLE1142 "
        "PLE1507 PLE1700 PLW0245 PLW1501 RUF008 RUF016 TC004",
    ),
    (NO_EFFECT, "B015 B018 B032"),
    (
        MISLEADING,
        "F631 F632 F634 B002 B003 B012 B025 B029 B031 B035 PLW0128 PLW0129 PLW0177 PLW0711 PLW2101 "
        "PGH005 RUF024 RUF026 RUF030 RUF064 YTT10 YTT30",
    ),
    (DEBUGGER, "T100"),
)
# One missing import can fail on a hundred lines.
MAX_REPEATS = 3
_RULES = {code: rule for rule, codes in _CODES for code in codes.split()}


@check("python.ruff", "python")
def lint(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    new = {file.path: file.new for file in files if file.new and file.path.endswith(".py")}
    found = run_ruff([source for source in new.values() if has_plain_lines(source)], _RULES)
    broken = {diagnostic.path for diagnostic in found if diagnostic.rule == "invalid-syntax"}
    found = [diagnostic for diagnostic in found if diagnostic.path not in broken]
    if not found:
        return
    # Files that lost lines count too: the fault may have moved from one of them.
    flagged = {diagnostic.path for diagnostic in found}
    moved = {new[each.path].lines[each.line - 1].strip() for each in found}
    old = {
        file.old.path: file.old
        for file in files
        if file.old
        and (
            file.path in flagged
            or any(file.old.lines[line - 1].strip() in moved for line in file.diff.removed_lines)
        )
    }
    told: Counter[tuple[str, str]] = Counter()
    for diagnostic in introduced(found, new, run_ruff(list(old.values()), _RULES), old):
        told[diagnostic.path, diagnostic.message] += 1
        if told[diagnostic.path, diagnostic.message] > MAX_REPEATS:
            continue
        rule = next(rule for code, rule in _RULES.items() if diagnostic.rule.startswith(code))
        module = module_of(new[diagnostic.path])
        node = module.node_at(diagnostic.start, diagnostic.end) if module else None
        if module and node and not _matters(module, node, rule, diagnostic):
            continue
        names = re.findall(r"`(.+?)`", diagnostic.message) or [""]
        shown = quote(module.statement(node)) if module and node and rule is NO_EFFECT else "…"
        yield rule.at(
            diagnostic.path, diagnostic.line, name=names[0], code=shown, detail=diagnostic.message.rstrip(".")
        )


def _matters(module: Module, node: ast.AST, rule: Rule, diagnostic: Diagnostic) -> bool:
    if rule is UNDEFINED:
        return (
            not isinstance(node, ast.Constant)
            and is_evaluated(module, node)
            and not module.expects(node, "NameError")
            and not makes_names(module)
        )
    if rule is NO_EFFECT:
        # An attribute may be a property that is read for what it does; a test may want it to raise.
        value = getattr(module.statement(node), "value", None)
        is_probe = isinstance(value, ast.Attribute | ast.Name | ast.BinOp | ast.Subscript) and is_test(
            diagnostic.path
        )
        return (
            not is_probe and not module.in_try(node) and not isinstance(value, ast.Constant | ast.JoinedStr)
        )
    if diagnostic.rule == "F822":
        return "__getattr__" not in module.source.text and not diagnostic.path.endswith("__init__.py")
    if diagnostic.rule == "F811":
        # A second import is harmless, and a decorator may have registered the first definition.
        return isinstance(node, Function | ast.ClassDef) and (
            not node.decorator_list or node.name.startswith("test")
        )
    return not module.in_try(node)
