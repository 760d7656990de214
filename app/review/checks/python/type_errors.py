"""The type checker ty, on the changed files and on the users of what they changed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from app.domain.review import Finding
from app.domain.text import Phrase
from app.review.check import Partial, Result, check
from app.review.checks.python._by_name import by_name
from app.review.checks.python._dynamic import STAR_IMPORT, sources_mentioning
from app.review.checks.python._interface import changed_interface
from app.review.checks.python._introduced import introduced
from app.review.checks.python._missing import NAME_RULES, MissingNames, may_be_ours
from app.review.checks.python._misuse import MISUSE_RULES, misuse
from app.review.checks.python._project import import_closure, import_roots, oldest_python
from app.review.checks.python._site import Site
from app.review.checks.python._tools import Diagnostic, run_ty
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.source import Source
from app.review.syntax.python_tree import (
    module_of,
)

# For a repository that does not say which Pythons it supports.
DEFAULT_MINOR = 12
MAX_USERS = 100
TOO_MANY_USERS = Phrase(
    f"only {MAX_USERS} of the files that use what it changed were checked",
    f"使用其改动内容的文件过多，仅检查了其中 {MAX_USERS} 个",
)


@check("python.types", "python", slow=True)
def type_errors(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Result]:
    interface = changed_interface(files)
    names = interface.names()
    mentions = sources_mentioning(context.head, interface.search_words())
    changed = {file.path: file.new for file in files if file.new and file.path.endswith(".py")}
    users = [source for source in mentions if source.path not in changed and interface.is_used_by(source)]
    if len(users) > MAX_USERS:
        yield Partial(files[0].path, TOO_MANY_USERS)
    checked = changed | {source.path: source for source in users[:MAX_USERS]}
    found = list(_check(context, files, checked, names)) if checked else []
    yield from found
    told = {(finding.path, finding.line) for finding in found}
    yield from (each for each in by_name(interface, mentions) if (each.path, each.line) not in told)


def _check(
    context: ReviewContext, files: Sequence[ChangedFile], checked: dict[str, Source], names: set[str]
) -> Iterator[Finding]:
    roots = import_roots(context.head, checked)
    oldest = oldest_python(context.head, next(iter(checked)))
    old_paths = {file.path: file.old.path if file.old else None for file in files}

    def diagnose(snapshot: Snapshot, paths: list[str]) -> list[Diagnostic]:
        sources = import_closure(snapshot, paths, roots).values()
        return run_ty(sources, paths, roots, oldest.minor if oldest else DEFAULT_MINOR) if paths else []

    def is_relevant(diagnostic: Diagnostic) -> bool:
        # An unchanged file is of interest only where it names something that changed.
        if diagnostic.path not in old_paths and names.isdisjoint(re.findall(r"\w+", diagnostic.message)):
            return False
        if diagnostic.rule == "unresolved-reference":
            # Ruff reports the rest, but cannot see through a star import.
            return bool(STAR_IMPORT.search(checked[diagnostic.path].text))
        return diagnostic.rule != "import-not-found" or may_be_ours(context, roots, diagnostic)

    sites = _suspects(filter(is_relevant, diagnose(context.head, list(checked))), checked)
    # Most changes end here, with no need to check the base.
    if not sites:
        return
    flagged = {old_paths.get(diagnostic.path, diagnostic.path) for diagnostic in sites}
    old = context.base.read(sorted(path for path in flagged if path))
    missing = []
    for diagnostic in introduced(sites, checked, diagnose(context.base, list(old)), old):
        if finding := misuse(sites[diagnostic]):
            yield finding
        elif diagnostic.rule in NAME_RULES:
            missing.append(sites[diagnostic])
    yield from MissingNames(context, roots, oldest, missing).findings()


def _suspects(diagnostics: Iterable[Diagnostic], sources: dict[str, Source]) -> dict[Diagnostic, Site]:
    sites = {}
    # One fault can be told once for each type that is tried.
    for diagnostic in {(each.rule, each.path, each.start): each for each in diagnostics}.values():
        if diagnostic.rule in NAME_RULES | MISUSE_RULES and (module := module_of(sources[diagnostic.path])):
            site = Site(diagnostic, module, module.node_at(diagnostic.start, diagnostic.end))
            if (diagnostic.rule in NAME_RULES or misuse(site)) and not site.is_excused:
                sites[diagnostic] = site
    return sites
