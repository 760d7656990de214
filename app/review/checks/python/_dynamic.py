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
_STAR_IMPORT = re.compile(r"^\s*from +([\w.]+) +import +\*", re.MULTILINE)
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
    if isinstance(node, ast.Constant):
        return False
    postponed = any(
        alias.name == "annotations"
        for each in module.every(ast.ImportFrom)
        if each.module == "__future__"
        for alias in each.names
    )
    for outer in module.ancestors(node):
        if node in (getattr(outer, "annotation", None), getattr(outer, "returns", None)):
            return not postponed and not (
                isinstance(outer, ast.AnnAssign) and isinstance(module.scope(outer), Function)
            )
        node = outer
    return True


def is_open_ended(snapshot: Snapshot, path: str, roots: list[str]) -> bool:
    """Whether the module makes names as it runs, or takes all the names of one that is not at hand."""
    pending, seen = [path], {path}
    while pending:
        for source in snapshot.read([pending.pop()]).values():
            if _MAKES_NAMES.search(source.text) or "globals()" in source.text:
                return True
            for name in _STAR_IMPORT.findall(source.text):
                files = find_module(snapshot, name, source.path, roots)
                if not files and name.partition(".")[0] not in sys.stdlib_module_names:
                    return True
                pending += set(files) - seen
                seen.update(files)
    return False


def find_module(snapshot: Snapshot, name: str, importer: str, roots: Iterable[str]) -> list[str]:
    return [path for stem in module_stems(name, importer, roots) for path in module_files(snapshot, stem)]


def sources_mentioning(snapshot: Snapshot, names: Iterable[str]) -> list[Source]:
    return list(snapshot.read(snapshot.paths_mentioning(names, PYTHON_FILES)).values())


def is_set_from_outside(sources: Iterable[Source], name: str) -> bool:
    """By `thing.name = ...` on anything but `self`, or by a string, as in `setattr`."""
    pattern = re.compile(
        rf"""(?<!\bself)\.{name}\b\s*(,[\w., ]*)?=(?!=)|(?<!attr\(self, )["']{name}["']|setattr\(self, ["']{name}["']"""
    )
    return any(pattern.search(source.text) for source in sources)


def is_defined(sources: Iterable[Source], name: str) -> bool:
    """As any kind of attribute, of anything."""
    pattern = re.compile(
        rf"""(def|class|as|import) +{name}\b|\b{name}\b\s*(,[\w., ]*)?(=(?!=)|:)|["']{name}["']"""
    )
    return any(pattern.search(source.text) for source in sources)


def is_built(snapshot: Snapshot, name: str) -> bool:
    """Whether the build may produce a module or member of this name."""
    generated = name.endswith(("_pb2", "_pb2_grpc", "version"))
    return generated or bool(snapshot.paths_mentioning([name], (*_BUILD_FILES, "*setup.py")))
