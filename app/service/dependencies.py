"""Finding the pull requests that a description depends on, and how each stands."""

from functools import cache, partial

from app.domain.dependency import Dependency, Standing
from app.domain.pull import PullRef, PullRequest, PullState, RepositoryRef
from app.forges.errors import Rejected
from app.gate.depends_on import Reference, declared_in
from app.gate.order import routes_from
from app.service.runtime import Runtime
from app.store import dependencies, pulls, repositories


def dependencies_of(runtime: Runtime, pull: PullRequest, *, fresh: bool) -> tuple[Dependency, ...]:
    home = pull.ref.repository
    located = {item: _locate(runtime, home, item) for item in declared_in(pull.body).references}
    # Stored before any state is read, so that a merge in between wakes this pull request.
    _remember(runtime, pull.ref, {ref.key.lower() for ref in located.values() if ref})
    if not located:
        return ()
    is_visible = cache(partial(_is_visible, runtime, home))
    with runtime.database.read() as connection:
        edges = dependencies.everything(connection)
    # A way through a private pull request would give away its description.
    shown = {ref.key.lower(): ref for ref in edges if is_visible(ref.repository)}
    leads = {key: edges[ref] for key, ref in shown.items()}

    def describe(item: Reference, ref: PullRef | None) -> Dependency:
        if ref is None:
            return Dependency(str(item), Standing.MISSING)
        cycle = routes_from(ref.key.lower(), leads).get(pull.ref.key.lower(), ())
        return Dependency(
            str(item),
            _standing(runtime, ref, fresh),
            is_visible(ref.repository),
            tuple(str(shown[key]) for key in cycle),
        )

    return tuple(describe(item, ref) for item, ref in located.items())


def _locate(runtime: Runtime, home: RepositoryRef, item: Reference) -> PullRef | None:
    """Only among the operator's forges and repositories: an address in a description is never called."""
    site, name = item.site or _site(runtime, home.forge), item.repository or home.name
    for forge in (home.forge, *runtime.settings.forges):
        ref = RepositoryRef(forge, name)
        if _site(runtime, forge) == site.removeprefix("www.") and runtime.mode_of(ref):
            with runtime.database.read() as connection:
                return PullRef(repositories.as_spelt(connection, ref) or ref, item.number)
    return None


def _site(runtime: Runtime, forge: str) -> str:
    return runtime.settings.forges[forge].url.partition("://")[2].lower().removeprefix("www.")


def _is_visible(runtime: Runtime, home: RepositoryRef, other: RepositoryRef) -> bool:
    """What is public on a company's own forge is not public to the readers of another."""
    if other == home:
        return True
    with runtime.database.read() as connection:
        known = repositories.load(connection, other)
    if known is None or known.private or not runtime.mode_of(other):
        return False
    return _site(runtime, other.forge) == _site(runtime, home.forge)


def _remember(runtime: Runtime, ref: PullRef, needs: set[str]) -> None:
    with runtime.database.read() as connection:
        known = dependencies.needed_by(connection, ref)
    if needs != known:
        with runtime.database.write() as connection:
            dependencies.save(connection, ref, needs)


def _standing(runtime: Runtime, ref: PullRef, fresh: bool) -> Standing:
    """Its own events keep the stored state current, so the forge is asked only where there is none."""
    with runtime.database.read() as connection:
        stored, known = pulls.load(connection, ref), repositories.load(connection, ref.repository)
    if known is None:  # a name that only matches a pattern of the settings goes into no request
        return Standing.MISSING
    if stored and (stored.pull.state is PullState.MERGED or not fresh):
        return Standing(stored.pull.state)

    def ask() -> Standing:
        try:
            return Standing(runtime.forge_of(ref.repository).pull(ref).state)
        except Rejected:
            return Standing.MISSING

    return runtime.directory.recall(("standing", ref), ask, fresh=fresh)
