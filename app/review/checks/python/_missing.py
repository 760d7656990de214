"""Whether a name that ty cannot find is really missing, or only out of its sight."""

import ast
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.git.patterns import whole_words
from app.review.check import Rule
from app.review.checks.python._dynamic import (
    find_module,
    is_built,
    is_defined,
    is_set_from_outside,
    may_supply,
    sources_mentioning,
)
from app.review.checks.python._name_rules import UNDEFINED
from app.review.checks.python._project import BASES, PYTHON_FILES, OldestPython, ancestors_of, module_stems
from app.review.checks.python._site import Site
from app.review.checks.python._tools import Diagnostic
from app.review.context import ReviewContext, Snapshot
from app.review.source import split_words, words_of
from app.review.syntax.python import dotted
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
# ty describes any older standard library as that of Python 3.10.
OLDEST_STUBS = 10
NAME_RULES = {"import-not-found", "unresolved-reference", "missing-module-member", "missing-attribute"}
_SETS_ANYTHING = re.compile(r"setattr\(self|self\.__dict__|register_(buffer|parameter)\([^\"']|add_module")


def may_be_ours(context: ReviewContext, roots: list[str], diagnostic: Diagnostic) -> bool:
    """False for the import of a dependency, which is most of what ty reports."""
    name = diagnostic.message.split("`")[1]
    packages = [posixpath.join(root, name.partition(".")[0], "__init__.py") for root in roots]
    return (
        name.startswith(".")
        or any(package in context.head.tree for package in packages)
        or bool(find_module(context.base, name, diagnostic.path, roots))
    )


@dataclass
class MissingNames:
    context: ReviewContext
    roots: list[str]
    oldest: OldestPython | None
    sites: list[Site]

    def finding(self, site: Site) -> Finding | None:
        """For one of `sites`, which are searched for together."""
        return next(self._findings(site), None) if site.diagnostic.rule in NAME_RULES else None

    def _findings(self, site: Site) -> Iterator[Finding]:
        if site.diagnostic.rule == "import-not-found":
            yield from self._module(site)
        elif site.diagnostic.rule == "unresolved-reference":
            if not may_supply(self.context.head, site.diagnostic.path, site.quoted[0], self.roots):
                yield site.report(UNDEFINED, name=site.quoted[0])
        elif " has no member " in site.diagnostic.message:
            yield from self._member(site, *site.quoted[:2])
        elif " has no attribute " in site.diagnostic.message and isinstance(site.node, ast.Attribute):
            yield from self._attribute(site, site.node)

    @cached_property
    def _members(self) -> list[Site]:
        return [site for site in self.sites if " has no " in site.diagnostic.message]

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[str, str]]]:
        """One search for every member in question, and for the definitions of their classes."""
        classes = {_class_name(site) for site in self._members} - {""}
        members = {site.quoted[1] for site in self._members}
        # Most lines that name a module only use it.
        patterns = (
            rf"{words}(?!\.)" for words in whole_words(members | {f"class {name}" for name in classes})
        )
        wanted, mentions = classes | members, defaultdict(list)
        for path, line in self.context.head.lines_matching(patterns, PYTHON_FILES):
            for name in wanted.intersection(split_words(line)):
                mentions[name].append((path, line))
        return mentions

    @cached_property
    def _bases(self) -> set[str]:
        """Those classes that another derives from. A class's name is in many files, so this is asked last."""
        classes = {_class_name(site) for site in self._members if _own_class(site)}
        sources = sources_mentioning(self.context.head, classes)
        return words_of(" ".join(base for source in sources for base in BASES.findall(source.text)))

    def _with(self, name: str) -> list[str]:
        return [line for _, line in self._mentions[name]]

    @cached_property
    def _defined(self) -> set[str]:
        names = {site.quoted[1] for site in self._members if " has no attribute " in site.diagnostic.message}
        return {name for name in names if is_defined(self._with(name), name)}

    def _is_patched_in(self, name: str) -> bool:
        paths = {path for path, line in self._mentions[name] if is_set_from_outside([line], name)}
        sources = self.context.head.read(paths).values()
        return any(re.search(rf"setattr|patch|\.{name} *=", source.text) for source in sources)

    def _module(self, site: Site) -> Iterator[Finding]:
        name, base, head = site.quoted[0], self.context.base, self.context.head
        stems = module_stems(name, site.diagnostic.path, self.roots)
        # It may be compiled, or lie behind a symbolic link or in a submodule.
        links = {folder for stem in stems for folder in (stem, *ancestors_of(stem))} & head.tree.keys()
        if not name.strip(".") or links or any(_has_module(head, stem) for stem in stems):
            return
        # What the base already imported without having it comes from the build.
        last = name.rpartition(".")[2]
        had_it = any(f"/{last}." in f"/{path}" or f"/{last}/" in f"/{path}" for path in base.tree)
        if had_it or not (is_built(head, last) or base.paths_mentioning([last], ["*.py"])):
            yield site.report(NO_MODULE, name=name)

    def _member(self, site: Site, owner: str, name: str) -> Iterator[Finding]:
        head = self.context.head
        if owner.partition(".")[0] in sys.stdlib_module_names:
            if self.oldest and not name.startswith("_") and not self._is_patched_in(name):
                yield site.report(
                    NOT_IN_LIBRARY, owner=owner, name=name, minor=max(self.oldest.minor, OLDEST_STUBS)
                )
            return
        # A test folder's packages, which can be named after any library, are seen only from inside it.
        roots = [
            root for root in self.roots if not is_test(f"{root}/") or site.diagnostic.path.startswith(root)
        ]
        match find_module(head, owner, site.diagnostic.path, roots):
            case [path] if not may_supply(head, path, name, self.roots) and not self._is_patched_in(name):
                is_module = _has_module(head, posixpath.join(posixpath.dirname(path), name))
                if not path.endswith("__init__.py") or not (is_module or is_built(head, name)):
                    yield site.report(NO_MEMBER, owner=owner, name=name)

    def _attribute(self, site: Site, member: ast.Attribute) -> Iterator[Finding]:
        owner, name = _class_name(site), member.attr
        if not owner or name.startswith("__") or (is_test(site.diagnostic.path) and name in self._defined):
            return
        if home := _own_class(site):
            code = "\n".join(site.module.source.lines[home.lineno : home.end_lineno])
            is_missing = not (
                _SETS_ANYTHING.search(code)
                or is_set_from_outside(self._with(name), name)
                # A base class or mixin may count on what its subclasses have.
                or (name in self._defined and ("Mixin" in owner or owner in self._bases))
            )
        else:
            is_missing = name not in self._defined and any(
                re.search(rf"class {owner}\b", line) for line in self._with(owner)
            )
        if is_missing:
            yield site.report(NO_MEMBER, owner=owner, name=name)


def _has_module(snapshot: Snapshot, stem: str) -> bool:
    """As a folder, or a file with any suffix."""
    return stem in snapshot.tree or any(snapshot.paths_under(stem + end) for end in "./")


def _own_class(site: Site) -> ast.ClassDef | None:
    """The class whose own attribute is read."""
    is_own = isinstance(site.node, ast.Attribute) and dotted(site.node.value) == "self"
    return site.module.enclosing(site.node, ast.ClassDef) if is_own else None


def _class_name(site: Site) -> str:
    """Empty unless the object is an instance of one class, or that class itself."""
    if home := _own_class(site):
        return home.name
    name = site.quoted[0].removeprefix("<class '").removesuffix("'>")
    return name if re.fullmatch(r"_?[A-Z]\w*", name) and name != "None" else ""
