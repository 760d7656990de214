"""The type checker ty, on the changed files and on the users of what they changed."""

import re
from collections.abc import Iterator, Sequence

from app.domain.review import Finding
from app.domain.text import Phrase
from app.review.check import Partial, Result, check
from app.review.checks.python._by_name import by_name
from app.review.checks.python._dynamic import sources_mentioning
from app.review.checks.python._interface import Interface, changed_interface
from app.review.checks.python._introduced import introduced
from app.review.checks.python._judge import JUDGED, Judge, Site
from app.review.checks.python._project import import_closure, import_roots, oldest_python
from app.review.checks.python._tools import Diagnostic, run_ty
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.source import Source
from app.review.syntax.python_tree import module_of

# For a repository that does not say which Pythons it supports.
DEFAULT_MINOR = 12
MAX_USERS = 200
TOO_MANY_USERS = Phrase(
    f"only {MAX_USERS} of the files that use what it changed were checked",
    f"使用其改动内容的文件过多，仅检查了其中 {MAX_USERS} 个",
)


@check("python.types", "python", slow=True)
def type_errors(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Result]:
    interface = changed_interface(files)
    wanted = _wanted_words(interface)
    mentions = sources_mentioning(context.head, {name for name, _ in wanted})
    changed = {file.path: file.new for file in files if file.new and file.path.endswith(".py")}
    users = [source for source in mentions if source.path not in changed and _is_user(source, wanted)]
    if len(users) > MAX_USERS:
        yield Partial(files[0].path, TOO_MANY_USERS)
    checked = changed | {source.path: source for source in users[:MAX_USERS]}
    found = list(_check(context, files, checked, {name for name, _ in wanted})) if checked else []
    yield from found
    told = {(finding.path, finding.line) for finding in found}
    yield from (
        finding for finding in by_name(interface, mentions) if (finding.path, finding.line) not in told
    )


def _wanted_words(interface: Interface) -> set[tuple[str, str]]:
    """Pairs of words that a file must both mention to be affected."""
    wanted = {(name, owner) for name, (_, owner) in interface.removed_members.items()} | interface.removed
    for change in interface.resigned:
        name = change.owner if change.new.name == "__init__" else change.new.name
        wanted.add((name, change.owner or name))
    return {(name, other) for name, other in wanted if name.isidentifier()}


def _is_user(source: Source, wanted: set[tuple[str, str]]) -> bool:
    words = set(re.findall(r"\w+", source.text))
    return any(name in words and other in words for name, other in wanted)


def _check(
    context: ReviewContext, files: Sequence[ChangedFile], checked: dict[str, Source], names: set[str]
) -> Iterator[Finding]:
    roots = import_roots(context.head, checked)
    oldest = oldest_python(context.head, next(iter(checked)))
    judge = Judge(context, roots, oldest)
    old_paths = {file.path: file.old.path if file.old else None for file in files}

    def diagnose(snapshot: Snapshot, paths: list[str]) -> list[Diagnostic]:
        sources = import_closure(snapshot, paths, roots).values()
        return run_ty(sources, paths, roots, oldest.minor if oldest else DEFAULT_MINOR) if paths else []

    sites = {}
    for diagnostic in diagnose(context.head, list(checked)):
        # An unchanged file is of interest only where it names something that changed.
        relevant = diagnostic.path in old_paths or not names.isdisjoint(
            re.findall(r"\w+", diagnostic.message)
        )
        if relevant and diagnostic.rule in JUDGED and (module := module_of(checked[diagnostic.path])):
            site = Site(diagnostic, module, module.node_at(diagnostic.line, diagnostic.column))
            if judge.suspects(site):
                sites[diagnostic] = site
    if not sites:
        return
    flagged = {old_paths.get(diagnostic.path, diagnostic.path) for diagnostic in sites}
    old = context.base.read(sorted(path for path in flagged if path))
    for diagnostic in introduced(sites, checked, diagnose(context.base, list(old)), old):
        if finding := judge.finding(sites[diagnostic]):
            yield finding
