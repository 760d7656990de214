"""A dependency that the repository treats as optional, used as if it were always there."""

import ast
import posixpath
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks.python._code import Code, new_code, new_findings
from app.review.checks.python._dynamic import find_module, is_evaluated
from app.review.checks.python._project import ancestors_of, import_roots
from app.review.context import ChangedFile, ReviewContext
from app.review.syntax.python import Function
from app.review.syntax.python_tree import Module, text
from app.review.triage import is_test

UNGUARDED = Rule(
    "python.optional-import",
    Priority.P2,
    0.65,
    Phrase(
        "`{name}` is imported unconditionally, while {count} other files under `{folder}` allow for "
        "its absence (such as {example}) and {plain} import it like this.",
        "此处无条件导入了 `{name}`，而 `{folder}` 下有 {count} 个文件考虑了它未安装的情况（如 "
        "{example}），像这样直接导入的有 {plain} 个。",
    ),
    Phrase(
        "Guard the import as they do, or move it into the function that needs it.",
        "请像它们一样保护该导入，或移到用到它的函数里。",
    ),
)
NOT_IMPORTED = Rule(
    "python.conditional-name",
    Priority.P1,
    0.75,
    Phrase(
        "`{name}` is imported only if `{test}`, but is needed here as soon as the module loads, which "
        "otherwise raises NameError.",
        "`{name}` 仅在 `{test}` 成立时才导入，而此处在模块加载时就要用到它，否则会抛出 NameError。",
    ),
    Phrase(
        "Quote the annotation, or put this under the same condition.",
        "请给注解加上引号，或将此处放到同一条件下。",
    ),
)
MIN_GUARDED = 2
GUARDED_SHARE = 0.8


@check("python.optional-imports", "python", separable=True)
def optional_imports(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    added = []
    for file in files:
        if (code := new_code(file)) and not code.is_test:
            yield from new_findings(file, _conditional_names)
            added += [(code, node, name) for node, name in _new_imports(context, file, code)]
    names = {name for _, _, name in added}
    folders = {posixpath.join(code.path.split("/")[0], "*.py") for code, _, _ in added if "/" in code.path}
    if not folders:
        return
    guarded, plain = _importers(context, names, folders)
    for code, node, name in added:
        for folder in filter(None, ancestors_of(code.path)):
            careful = [path for path in guarded[name] if path.startswith(f"{folder}/")]
            others = [path for path in plain[name] if path.startswith(f"{folder}/")]
            if len(careful) >= MIN_GUARDED and len(careful) >= GUARDED_SHARE * len(careful + others):
                yield code.report(
                    UNGUARDED,
                    node,
                    name=name,
                    count=len(careful),
                    folder=folder,
                    example=careful[0],
                    plain=len(others),
                )
            if careful or others:
                break


def _new_imports(context: ReviewContext, file: ChangedFile, code: Code) -> Iterator[tuple[ast.stmt, str]]:
    seen = set(sys.stdlib_module_names)
    for node in code.module.tree.body:
        match node:
            case ast.Import([ast.alias(dotted_name), *_]) | ast.ImportFrom(str(dotted_name), _, 0):
                name = dotted_name.partition(".")[0]
                if (
                    name in seen
                    or not file.touches(node.lineno)
                    or (file.old and re.search(rf"^(from|import) {name}\b", file.old.text, re.MULTILINE))
                ):
                    continue
                seen.add(name)
                if not find_module(context.head, name, file.path, import_roots(context.head, [file.path])):
                    yield node, name


def _importers(
    context: ReviewContext, names: set[str], pathspecs: set[str]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The files of the base that import each name under a guard, and those that import it plainly."""
    guarded, plain = defaultdict(list), defaultdict(list)
    for path, source in context.base.read(context.base.paths_mentioning(names, pathspecs)).items():
        for name in names if not is_test(path) else ():
            statement = rf"(from|import) {name}\b"
            if re.search(rf"\n{statement}", f"\n{source.text}"):
                plain[name].append(path)
            elif re.search(rf"\n(try|if .*available.*):\n(\s++.*\n){{0,3}}?\s++{statement}", source.text):
                guarded[name].append(path)
    return guarded, plain


def _conditional_names(code: Code) -> Iterator[Finding]:
    module = code.module
    for branch in module.tree.body:
        if not isinstance(branch, ast.If) or branch.orelse or "available" not in text(branch.test):
            continue
        aliases = module.find(ast.alias, branch)
        everywhere = Counter(alias.asname or alias.name for alias in module.every(ast.alias))
        names = {name for alias in aliases if everywhere[name := alias.asname or alias.name] == 1}
        for read in module.every(ast.Name):
            if (
                read.id in names
                and _runs_at_import(module, read)
                and read.id not in module.stored(module.tree)
            ):
                names.remove(read.id)
                yield code.report(NOT_IMPORTED, read, name=read.id, test=branch.test)


def _runs_at_import(module: Module, node: ast.AST) -> bool:
    for inner, outer in pairwise([node, *module.ancestors(node)]):
        deferred = isinstance(outer, ast.Lambda) or (isinstance(outer, Function) and inner in outer.body)
        if deferred or isinstance(outer, ast.If | ast.IfExp | ast.Try | ast.BoolOp):
            return False
    return is_evaluated(module, node)
