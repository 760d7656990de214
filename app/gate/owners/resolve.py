"""Chooses the source that governs a repository, and sorts changed files into its modules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count

from app.domain.errors import Fault, FaultyFile
from app.domain.ownership import PUSHERS, Module, People
from app.gate.owners.codeowners import DIALECT_BY_PLACE, SEARCH_ORDER, Dialect, GiteaRules, GitHubRules
from app.gate.owners.community import Community, is_community_file, load_community
from app.gate.owners.prow import ALIASES_FILE, ProwRules, is_owners_file
from app.gate.owners.rules import OneModule, Rules
from app.gate.owners.sigs import SigRules

__all__ = [
    "Community",
    "Ownership",
    "is_community_file",
    "is_ownership_file",
    "load_community",
    "load_ownership",
]


@dataclass(frozen=True)
class Ownership:
    rules: Rules
    faults: tuple[Fault, ...]
    warnings: tuple[Fault, ...]
    keepers: frozenset[str]
    # Whether the paths in modules' sources and in faults belong to the community repository.
    community_source: bool

    def modules(self, paths: Iterable[str]) -> dict[Module, tuple[str, ...]]:
        """The modules by name, each with its paths. A path may be in several; all must agree."""
        found: dict[Module, dict[str, None]] = {}
        for path in sorted(paths):
            for module in self.rules.modules_of(path):
                found.setdefault(module, {})[path] = None
        found = found or {module: {} for module in self.rules.modules_of("")}

        named: dict[Module, tuple[str, ...]] = {}
        taken: set[str] = set()
        for module in sorted(found, key=lambda module: module.name):
            numbered = (f"{module.name} ({number})" for number in count(2))
            name = next(name for name in chain([module.name], numbered) if name not in taken)
            taken.add(name)
            named[replace(module, name=name)] = tuple(found[module])
        return named

    def touched(self, present: Iterable[Module], paths: Iterable[str]) -> frozenset[str]:
        """The names of the paths' modules, as `modules` numbered them where they are among `present`."""
        hit = {module for path in paths for module in self.rules.modules_of(path)}
        numbered = (item for item in present if replace(item, name=item.name.rpartition(" (")[0]) in hit)
        return frozenset(module.name for module in (*hit, *numbered))


def is_ownership_file(path: str) -> bool:
    return is_owners_file(path) or path == ALIASES_FILE or path in SEARCH_ORDER["github"]


def load_ownership(
    files: Mapping[str, bytes], *, repository: str, branch: str, community: Community | None, dialect: Dialect
) -> Ownership:
    root_name = f"repo-{repository}"
    faults = community.faults_for(repository) if community else []
    warnings: list[Fault] = []
    listings = community.listings.get(repository.lower(), []) if community else []
    from_community = bool(listings or faults)
    sources = _sources(files, dialect)
    rules: Rules = OneModule(Module(root_name, PUSHERS, PUSHERS))
    try:
        if community and from_community:
            rules = SigRules(listings, branch, root_name)
            sig_files = [listing.source for listing in listings]
            warnings += [warning for warning in community.warnings if warning.path in sig_files]
            sources.insert(0, sig_files[0] if listings else faults[0].path)
        elif sources and is_owners_file(sources[0]):
            rules = ProwRules(files, root_name, faults, warnings)
        elif sources:
            reader = GiteaRules if DIALECT_BY_PLACE.get(sources[0], dialect) == "gitea" else GitHubRules
            rules = reader(sources[0], files[sources[0]], root_name, warnings)
    except FaultyFile as error:
        faults.append(error.fault)
    warnings += [Fault(path, 1, f"not used, since {sources[0]} comes first") for path in sources[1:]]

    keepers = rules.keepers if isinstance(rules, SigRules) else frozenset()
    if faults:
        # What can still be read of the files might name the wrong people.
        rules = OneModule(Module(root_name, People(), People(), faults[0].path))
    return Ownership(rules, tuple(dict.fromkeys(faults)), tuple(warnings), keepers, from_community)


def _sources(files: Mapping[str, bytes], dialect: Dialect) -> list[str]:
    """The repository's own sources, the winner first. One OWNERS file stands for them all."""
    codeowners = [path for path in SEARCH_ORDER[dialect] if path in files]
    if "OWNERS" in files:
        return ["OWNERS", *codeowners]
    # Without one at the root, OWNERS files usually came with vendored code.
    return codeowners + sorted(filter(is_owners_file, files))[:1]
