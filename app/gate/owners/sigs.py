"""A SIG's levels as modules: a narrower level replaces a wider one, and levels that cross both apply."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.errors import Fault, FaultyFile
from app.domain.ownership import Module, People
from app.gate.owners.community import Level, Listing
from app.gate.owners.patterns import Patterns, glob_expression


@dataclass(frozen=True)
class Scope:
    path: str  # "" for the whole repository
    on_branch: bool
    names_committers: bool
    module: Module


class SigRules:
    def __init__(self, listings: Sequence[Listing], branch: str, root_name: str) -> None:
        self._listings = [ListingRules(listing, branch, root_name) for listing in listings]
        self.keepers = frozenset(
            keeper
            for listing in listings
            for branches in listing.branches
            if branch in branches.names
            for keeper in branches.keepers
        )

    def modules_of(self, path: str) -> Sequence[Module]:
        return [module for listing in self._listings for module in listing.modules_of(path)]


class ListingRules:
    def __init__(self, listing: Listing, branch: str, root_name: str) -> None:
        self._source = listing.source
        self._root_name = root_name
        self._scopes: list[Scope] = []
        self._patterns = Patterns(listing.source)
        self._modules: dict[tuple[int, ...], list[Module]] = {}

        repository = _narrow(listing.sig, listing.level)
        for path, level in [("", repository), *listing.paths]:
            self._add(path, repository, level, on_branch=False)
        for branches in listing.branches:
            if branch in branches.names:
                self._add("", repository, branches.level, on_branch=True)
                for path, level in branches.paths:
                    self._add(path, _narrow(repository, branches.level), level, on_branch=True)
        self._patterns.compile()

    def _add(self, path: str, outer: Level, own: Level, *, on_branch: bool) -> None:
        if own == Level(None, None):
            return
        if not self._patterns.add(f"^{glob_expression(path)}(?:/|$)" if path else ""):
            raise FaultyFile(Fault(self._source, 1, "a path is too long"))
        level = _narrow(outer, own)
        reviewers, committers = (
            People(names or frozenset()) for names in (level.reviewers, level.committers)
        )
        module = Module(path or self._root_name, reviewers, committers, self._source)
        self._scopes.append(Scope(path, on_branch, own.committers is not None, module))

    def modules_of(self, path: str) -> Sequence[Module]:
        matches = tuple(self._patterns.matching(path))
        if matches not in self._modules:
            self._modules[matches] = [
                self._scopes[index].module
                for index in matches
                if not any(self._replaces(other, index) for other in matches)
            ]
        return self._modules[matches]

    def _replaces(self, narrow: int, wide: int) -> bool:
        inner, outer = self._scopes[narrow], self._scopes[wide]
        # A level that names only reviewers must not take files away from their committers.
        may_replace = inner.names_committers or inner.module.committers == outer.module.committers
        return may_replace and self._lies_within(narrow, wide) and not self._lies_within(wide, narrow)

    def _lies_within(self, narrow: int, wide: int) -> bool:
        inner, outer = self._scopes[narrow], self._scopes[wide]
        if (outer.on_branch and not inner.on_branch) or (outer.path and not inner.path):
            return False
        return wide in self._patterns.matching(inner.path)


def _narrow(outer: Level, own: Level) -> Level:
    if own.committers is not None:
        return own
    return Level(outer.committers, outer.reviewers if own.reviewers is None else own.reviewers)
