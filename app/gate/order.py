"""Merging in order: what blocks a pull request that depends on others."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping

from app.domain.dependency import Dependency, Standing
from app.domain.facts import Facts
from app.domain.text import message
from app.domain.verdict import Awaited, Blocker
from app.gate.depends_on import declared_in

MAX_NAMED = 10


def is_met(facts: Facts) -> bool:
    merged = all(item.standing is Standing.MERGED for item in facts.dependencies)
    return merged and not declared_in(facts.pull.body).mistakes


def blockers(facts: Facts, nothing_else_missing: bool) -> Iterator[Blocker]:
    """A private dependency stays listed until the merge itself tells that it has merged.

    Otherwise anybody could learn about private pull requests by naming them in a description.
    """
    if nothing_else_missing and is_met(facts):
        return
    for mistake in declared_in(facts.pull.body).mistakes:
        yield Blocker(Awaited.AUTHOR, mistake)
    for item in facts.dependencies:
        if not item.visible:
            yield Blocker(Awaited.MERGE, message("order.unseen", pull=item.name))
        elif item.standing is not Standing.MERGED:
            yield _visible(item)


def _visible(item: Dependency) -> Blocker:
    if item.standing is Standing.CLOSED:
        return Blocker(Awaited.AUTHOR, message("order.closed", pull=item.name))
    if item.standing is Standing.MISSING:
        return Blocker(Awaited.AUTHOR, message("order.missing", pull=item.name))
    if item.cycle:
        shown = item.cycle if len(item.cycle) <= MAX_NAMED else (*item.cycle[:MAX_NAMED], "…")
        return Blocker(Awaited.AUTHOR, message("order.cycle", path=" → ".join((item.cycle[-1], *shown))))
    return Blocker(Awaited.MERGE, message("order.waiting", pull=item.name))


def routes_from(start: str, edges: Mapping[str, Collection[str]]) -> dict[str, tuple[str, ...]]:
    """The shortest way to everything that can be reached, with both of its ends."""
    routes: dict[str, tuple[str, ...]] = {start: (start,)}
    queue = deque([start])
    while queue:
        here = queue.popleft()
        for there in sorted(edges.get(here, ())):
            if there not in routes:
                routes[there] = (*routes[here], there)
                queue.append(there)
    return routes
