"""The type checker ty, on the changed files and on the users of what they changed."""

from collections.abc import Iterable, Iterator, Sequence

from app.domain.review import Finding
from app.domain.text import Phrase
from app.review.check import Partial, Result, check
from app.review.checks._newly import counterparts
from app.review.checks.python._by_name import by_name
from app.review.checks.python._dynamic import STAR_IMPORT, sources_mentioning
from app.review.checks.python._focus import Focus, narrow
from app.review.checks.python._interface import Interface, changed_interface
from app.review.checks.python._introduced import introduced
from app.review.checks.python._missing import NAME_RULES, MissingNames, may_be_ours
from app.review.checks.python._misuse import MISUSE_RULES, misuse
from app.review.checks.python._project import import_closure, import_roots, oldest_python
from app.review.checks.python._site import Site
from app.review.checks.python._tools import Diagnostic, run_ty
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.source import Source, words_of
from app.review.syntax.python_tree import module_of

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
    mentions = sources_mentioning(context.head, interface.search_words())
    changed = {file.path: file for file in files if file.new and file.path.endswith(".py")}
    used = ((source, interface.names_used_by(source)) for source in mentions if source.path not in changed)
    users = [Focus(source, (), frozenset(names)) for source, names in used if names]
    if len(users) > MAX_USERS:
        yield Partial(files[0].path, TOO_MANY_USERS)
    before = {user.source.path: user for user in users[:MAX_USERS]}
    after = dict(before)
    for path, file in changed.items():
        old, after[path] = _focuses(file, interface)
        before |= {path: old} if old else {}
    found = list(_check(context, before, after)) if after else []
    yield from found
    told = {(finding.path, finding.line) for finding in found}
    yield from (each for each in by_name(interface, mentions) if (each.path, each.line) not in told)


def _focuses(file: ChangedFile, interface: Interface) -> tuple[Focus | None, Focus]:
    assert file.new
    altered, hunks = interface.altered.get(file.path), file.diff.hunks
    names = frozenset(altered | interface.names_used_by(file.new) if altered is not None else ())

    def focus(source: Source, edits: list[range]) -> Focus:
        return Focus(source, [range(1, len(source.lines) + 1)] if altered is None else edits, names)

    new = focus(file.new, [hunk.new for hunk in hunks])
    if not file.old:
        return None, new
    return focus(file.old, [*(hunk.old for hunk in hunks), *counterparts(new.covered_functions, hunks)]), new


def _check(context: ReviewContext, before: dict[str, Focus], after: dict[str, Focus]) -> Iterator[Finding]:
    """Both go by the path in the head."""
    roots = import_roots(context.head, after)
    oldest = oldest_python(context.head, next(reversed(after)))
    checked = {path: focus.source for path, focus in after.items()}

    def diagnose(snapshot: Snapshot, focuses: Sequence[Focus]) -> list[Diagnostic]:
        shown, words = narrow(focuses)
        sources = import_closure(snapshot, shown, words, roots).values()
        return run_ty(sources, list(shown), roots, oldest.minor if oldest else DEFAULT_MINOR) if shown else []

    def is_relevant(diagnostic: Diagnostic) -> bool:
        focus = after[diagnostic.path]
        if not focus.covers(range(diagnostic.line, diagnostic.end[0] + 1)):
            return False
        # An unchanged file is of interest only where it names something that changed.
        is_unchanged = before.get(diagnostic.path) is focus
        if is_unchanged and focus.names.isdisjoint(words_of(diagnostic.message)):
            return False
        if diagnostic.rule == "unresolved-reference":
            # Ruff reports the rest, but cannot see through a star import.
            return bool(STAR_IMPORT.search(focus.source.text))
        return diagnostic.rule != "import-not-found" or may_be_ours(context, roots, diagnostic)

    sites = _suspects(filter(is_relevant, diagnose(context.head, list(after.values()))), checked)
    missing = MissingNames(
        context, roots, oldest, [s for s in sites.values() if s.diagnostic.rule in NAME_RULES]
    )
    faults = {site: fault for site in sites.values() if (fault := misuse(site) or missing.finding(site))}
    # Few changes have any, so the base is seldom checked.
    paths = sorted({site.diagnostic.path for site in faults} & before.keys())
    flagged = {
        focus.source.path: focus
        for focus in map(before.__getitem__, paths)
        if any(site.may_stand_in(focus.source) for site in faults)
    }
    old = {path: focus.source for path, focus in flagged.items()}
    known = diagnose(context.base, list(flagged.values()))
    # Those of a function that is shown only for what it sets must not cancel a new one elsewhere.
    earlier = [each for each in known if not flagged[each.path].passes_over(each.line)]
    rivals = [each for each, site in sites.items() if site in faults or each.path in paths]
    yield from filter(None, (faults.get(sites[each]) for each in introduced(rivals, checked, earlier, old)))


def _suspects(diagnostics: Iterable[Diagnostic], sources: dict[str, Source]) -> dict[Diagnostic, Site]:
    sites = {}
    # One fault can be told once for each type that is tried.
    for diagnostic in {(each.rule, each.path, each.start): each for each in diagnostics}.values():
        if diagnostic.rule in NAME_RULES | MISUSE_RULES and (module := module_of(sources[diagnostic.path])):
            site = Site(diagnostic, module, module.node_at(diagnostic.start, diagnostic.end))
            if (diagnostic.rule in NAME_RULES or misuse(site)) and not site.is_excused:
                sites[diagnostic] = site
    return sites
