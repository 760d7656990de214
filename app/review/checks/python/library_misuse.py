"""Calls to the standard library that run, but do not do what they seem to."""

import ast
import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._code import Code, code_check
from app.review.syntax.python import dotted
from app.review.syntax.python_tree import Module, string_of, text

TEXT_AS_FLAG = Rule(
    "python.text-as-flag",
    Priority.P3,
    0.8,
    Phrase(
        "`{code}` turns any text but the empty one into True, even `False` and `0`.",
        "`{code}` 会把任何非空文本都当作 True，包括 `False` 和 `0`。",
    ),
    Phrase(
        'Compare the text, or use `action="store_true"` for an option.',
        '请比较文本内容；命令行选项可改用 `action="store_true"`。',
    ),
)
TEXT_AS_NUMBER = Rule(
    "python.environment-is-text",
    Priority.P1,
    0.85,
    Phrase(
        "`{read}` gives text when the variable is set, and here it is treated as a number.",
        "环境变量存在时 `{read}` 得到的是字符串，此处却被当作数字使用。",
    ),
    Phrase("Convert it with `int(...)` first.", "请先用 `int(...)` 转换。"),
)
DEAD_OPTION = Rule(
    "python.option-has-no-effect",
    Priority.P2,
    0.7,
    Phrase(
        "`{option}` stores the value that is already its default, so giving it changes nothing.",
        "`{option}` 存入的值与默认值相同，传不传都没有区别。",
    ),
    Phrase("Change the default or the action.", "请修改默认值或 action。"),
)
BAD_ATTRIBUTE = Rule(
    "python.bad-attribute-name",
    Priority.P1,
    0.85,
    Phrase(
        "`{call}` looks for an attribute whose name is `{name}`, which no object has.",
        "`{call}` 查找的属性名是 `{name}`，任何对象都不会有这个属性。",
    ),
    Phrase("Pass the object first, and then one plain name.", "请先传对象，再传一个不含点号和括号的属性名。"),
)
STRIP = Rule(
    "python.strip-is-not-a-suffix",
    Priority.P2,
    0.8,
    Phrase(
        "`{call}` removes any run of those characters, so it can take more than that word.",
        "`{call}` 删除的是这些字符的任意组合，可能多删内容。",
    ),
    Phrase("Use `removeprefix` or `removesuffix`.", "请改用 `removeprefix` 或 `removesuffix`。"),
)
NOT_CALLED = Rule(
    "python.method-not-called",
    Priority.P1,
    0.8,
    Phrase(
        "`{method}` is a function and is not called here, so the test does not depend on its result.",
        "`{method}` 是函数，此处没有调用，判断结果与其返回值无关。",
    ),
    Phrase("Call it.", "请加上括号调用。"),
)
FRACTION = Rule(
    "python.float-as-count",
    Priority.P1,
    0.9,
    Phrase(
        "`{division}` is a float, which neither `range` nor a slice accepts.",
        "`{division}` 的结果是浮点数，`range` 和切片都不接受。",
    ),
    Phrase("Divide with `//`.", "请改用 `//`。"),
)
_ENVIRONMENT = ("os.getenv", "os.environ.get", "getenv", "environ.get")
_KNOWN_METHODS = {
    "is_available",
    "is_initialized",
    "is_contiguous",
    "isdigit",
    "is_dir",
    "is_file",
    "numel",
    "get_rank",
    "get_world_size",
    "lower",
    "upper",
}


@code_check("python.library-misuse")
def library_misuse(code: Code) -> Iterator[Finding]:
    yield from _calls(code)
    yield from _expressions(code)


def _calls(code: Code) -> Iterator[Finding]:
    for call in code.each(ast.Call):
        match call:
            case ast.Call(ast.Name("hasattr" | "getattr"), [owner, name, *_]):
                if string_of(owner) or re.search(r"[.(]", string_of(name) or ""):
                    yield code.report(BAD_ATTRIBUTE, call, call=call, name=name)
            case ast.Call(ast.Attribute(_, "strip" | "lstrip" | "rstrip"), [ast.Constant(str(word))]):
                if re.search(r"[a-z]{3}|\.[a-z]{2}", word) and not re.search("abc|xyz", word):
                    yield code.report(STRIP, call, call=call)
            case ast.Call(ast.Attribute(_, "add_argument"), [option, *_]):
                settings = {keyword.arg: text(keyword.value) for keyword in call.keywords}
                if settings.get("type") == "bool" and "action" not in settings:
                    yield code.report(TEXT_AS_FLAG, call, code="type=bool")
                if (settings.get("action"), settings.get("default")) in (
                    ("'store_true'", "True"),
                    ("'store_false'", "False"),
                ) and "dest" not in settings:
                    yield code.report(DEAD_OPTION, call, option=string_of(option) or option)
            case ast.Call(ast.Name("bool"), [ast.Call(_, [_, ast.Constant(default)]) as read]):
                if dotted(read.func) in _ENVIRONMENT and isinstance(default, str) and default:
                    yield code.report(TEXT_AS_FLAG, call, code=call)


def _expressions(code: Code) -> Iterator[Finding]:
    for division in code.each(ast.BinOp):
        use = code.module.parents[division]
        is_count = isinstance(use, ast.Slice) or (isinstance(use, ast.Call) and dotted(use.func) == "range")
        if isinstance(division.op, ast.Div) and is_count:
            yield code.report(FRACTION, division, division=division)
    for test in code.each(ast.Compare):
        if read := _environment_as_number(code, test):
            yield code.report(TEXT_AS_NUMBER, test, read=read)
    for member in code.each(ast.Attribute):
        if _is_tested(code.module, member) and _is_method(code.module, member):
            yield code.report(NOT_CALLED, member, f"{text(member)}()", method=member)


def _environment_as_number(code: Code, test: ast.Compare) -> ast.Call | None:
    match test.comparators[0], code.value_of(test.left):
        case ast.Constant(int(number)), ast.Call(function, [_, *default]) as read if (
            dotted(function) in _ENVIRONMENT
        ):
            # Comparing with a default of -1 or False asks whether the variable is set at all.
            is_sentinel = str(number) in ("-1", "False") and [text(each) for each in default] == [str(number)]
            return None if is_sentinel else read
    return None


def _is_tested(module: Module, node: ast.expr) -> bool:
    match parent := module.parents[node]:
        case ast.BoolOp():
            return _is_tested(module, parent)
        case ast.UnaryOp(ast.Not()) | ast.Compare(
            _, [ast.Eq() | ast.NotEq() | ast.Lt() | ast.Gt() | ast.GtE() | ast.LtE()], [ast.Constant()]
        ):
            return True
    return getattr(parent, "test", None) is node


def _is_method(module: Module, member: ast.Attribute) -> bool:
    if member.attr not in _KNOWN_METHODS or dotted(member.value) == "self":
        return False
    uses = [other for other in module.every(ast.Attribute) if other.attr == member.attr]
    return dotted(member).startswith(("torch.", "dist.")) or any(module.is_called(other) for other in uses)
