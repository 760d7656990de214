"""Signs that a name may exist at run time, though no tool can see where it is defined."""

import ast
import re
import sys
from collections.abc import Iterable

from app.review.checks.python._project import PYTHON_FILES, module_files, module_stems
from app.review.context import Snapshot
from app.review.source import Source
from app.review.syntax.python import Function
from app.review.syntax.python_tree import Module

_MAKES_NAMES = re.compile(
    r"globals\(\)(\[.*\]\s*=|\.update)|^\s*exec\(|setattr\(\s*(builtins|sys\.modules)|sys\.modules\[__name__\]",
    re.MULTILINE,
)
STAR_IMPORT = re.compile(r"^\s*from +([\w.]+) +import +\*", re.MULTILINE)
_BUILD_FILES = (
    "*.c",
    "*.cc",
    "*.cpp",
    "*.pyx",
    "*.rs",
    "*.cmake",
    "*CMakeLists.txt",
    "*.sh",
    "*.toml",
    "*.gitignore",
)


def makes_names(module: Module) -> bool:
    return bool(_MAKES_NAMES.search(module.source.text))


def is_evaluated(module: Module, node: ast.AST) -> bool:
    """False within an annotation that Python never evaluates."""
    is_quoted = isinstance(node, ast.Constant)
    postponed = any(
        alias.name == "annotations"
        for each in module.every(ast.ImportFrom)
        if each.module == "__future__"
        for alias in each.names
    )
    for outer in module.ancestors(node):
        if node in (getattr(outer, "annotation", None), getattr(outer, "returns", None)):
            is_local = isinstance(outer, ast.AnnAssign) and isinstance(module.scope(outer), Function)
            return not (postponed or is_quoted or is_local)
        node = outer
    return True


def may_supply(snapshot: Snapshot, path: str, name: str, roots: list[str]) -> bool:
    """Whether the module may get the name as it runs, or by `import *` from one that cannot be read."""
    pending, seen, is_dynamic = [path], {path}, False
    while pending:
        sources = snapshot.read(pending)
        too_large = [f":(literal){each}" for each in pending if each not in sources]
        if too_large and snapshot.paths_mentioning([name], too_large):
            return True
        pending = []
        for source in sources.values():
            is_dynamic |= bool(_MAKES_NAMES.search(source.text)) or "globals()" in source.text
            for origin in STAR_IMPORT.findall(source.text):
                files = find_module(snapshot, origin, source.path, roots)
                if not files and origin.partition(".")[0] not in sys.stdlib_module_names:
                    return True
                pending += set(files) - seen
                seen.update(files)
    return is_dynamic


def find_module(snapshot: Snapshot, name: str, importer: str, roots: Iterable[str]) -> list[str]:
    return [path for stem in module_stems(name, importer, roots) for path in module_files(snapshot, stem)]


def sources_mentioning(snapshot: Snapshot, names: Iterable[str]) -> list[Source]:
    return list(snapshot.read(snapshot.paths_mentioning(names, PYTHON_FILES)).values())


def is_set_from_outside(lines: Iterable[str], name: str) -> bool:
    """By `thing.name = ...` on anything but `self`, or by a string, as in `setattr`."""
    pattern = re.compile(
        rf"(?<!\bself)\.{name}\b\s*(,[\w., ]*)?=(?!=)"
        rf"""|(?<!attr\(self, )["']{name}["']|setattr\(self, ["']{name}["']"""
    )
    return any(name in line and pattern.search(line) for line in lines)


def is_defined(lines: Iterable[str], name: str) -> bool:
    """As any kind of attribute, of anything."""
    pattern = re.compile(
        rf"""(def|class|as|import) +{name}\b|\b{name}\b\s*(,[\w., ]*)?(=(?!=)|:)|["']{name}["']"""
    )
    return any(name in line and pattern.search(line) for line in lines)


def is_built(snapshot: Snapshot, name: str) -> bool:
    """Whether the build may produce a module or member of this name."""
    generated = name.endswith(("_pb2", "_pb2_grpc", "version"))
    return generated or bool(snapshot.paths_mentioning([name], (*_BUILD_FILES, "*setup.py")))
