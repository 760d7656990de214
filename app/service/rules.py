"""The policy and the ownership that govern a branch, read from git."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from app.config.old_robots import ASCEND_FILE, CANN_FILE, old_robot_layer
from app.config.policy import POLICY_FILE, Policy
from app.config.policy_layers import Layer, policy_file_layer, resolve_policy
from app.config.settings import Settings
from app.domain.errors import Fault, FaultyFile
from app.gate.cla import signers
from app.gate.owners.codeowners import Dialect
from app.gate.owners.resolve import (
    Community,
    Ownership,
    is_community_file,
    is_ownership_file,
    load_community,
    load_ownership,
)
from app.git.repository import Repository
from app.service.changes import Placement, merged_tree

MAX_FILE_BYTES = 4 * 1024 * 1024


@dataclass(frozen=True)
class Snapshot:
    """A repository by name, at one commit or tree."""

    name: str
    git: Repository
    revision: str


@dataclass(frozen=True)
class Neighbours:
    """The other repositories that have a say."""

    community: Snapshot | None = None
    infrastructure: Snapshot | None = None


@dataclass(frozen=True)
class Rules:
    policy: Policy
    # The file that set each key of the policy.
    origins: Mapping[str, str]
    ownership: Ownership
    # Where the ownership files are.
    owners_from: Snapshot
    signers: frozenset[str]
    faults: tuple[Fault, ...]


def is_rules_file(path: str) -> bool:
    return path in (POLICY_FILE, CANN_FILE, ASCEND_FILE) or is_ownership_file(path) or is_community_file(path)


@dataclass(frozen=True)
class RuleSource:
    """All that one repository's rules depend on, but for the commit and the branch."""

    settings: Settings
    name: str
    git: Repository
    neighbours: Neighbours
    dialect: Dialect

    def read(self, revision: str, branch: str) -> Rules:
        own, settings = Snapshot(self.name, self.git, revision), self.settings
        faults: list[Fault] = []
        layers = [settings.operator_policy]
        try:
            layers += filter(None, [self._own_layer(own, branch)])
        except FaultyFile as error:
            faults.append(error.fault)
        # With no forge there is no operator, whose runners and services the policy could be checked against.
        in_force = resolve_policy(
            layers, branch, settings.locked, settings.services if settings.forges else None
        )
        community = self.neighbours.community
        ownership = _ownership(own, branch, community, self.dialect)
        owners_from = community if ownership.community_source and community else own
        faults += in_force.faults
        faults += (replace(item, path=self._prefix(owners_from) + item.path) for item in ownership.faults)
        path = in_force.policy.cla.signers_file
        listed = (_file(own, path) or b"").decode("utf-8-sig", "replace") if path else ""
        return Rules(
            in_force.policy,
            in_force.origins,
            ownership,
            owners_from,
            frozenset(signers(listed)),
            tuple(faults),
        )

    def faults_after(self, placement: Placement, branch: str) -> tuple[Fault, ...]:
        """Those that merging would bring, or would leave in the files that the change touches."""
        if placement.conflicts or not any(map(is_rules_file, placement.paths)):
            return ()
        merged = merged_tree(self.git, placement)
        before, after = self.faults_at(placement.tip, branch), self.faults_at(merged, branch)
        return tuple(fault for fault in after if fault.path in placement.paths or fault not in before)

    def faults_at(self, revision: str, branch: str) -> list[Fault]:
        """With those that other repositories would get, if they take their rules from this one."""
        own = Snapshot(self.name, self.git, revision)
        others = (self.neighbours.community, self.neighbours.infrastructure)
        neighbours = Neighbours(*(own if other and other.name == self.name else other for other in others))
        faults = replace(self, neighbours=neighbours).read(revision, branch).faults
        return list(dict.fromkeys((*faults, *_community(own).faults)))

    def warnings_at(self, revision: str, branch: str) -> list[Fault]:
        own = Snapshot(self.name, self.git, revision)
        return list(
            dict.fromkeys((*self.read(revision, branch).ownership.warnings, *_community(own).warnings))
        )

    def _own_layer(self, own: Snapshot, branch: str) -> Layer | None:
        files, infrastructure = _files(own, is_rules_file), self.neighbours.infrastructure
        if POLICY_FILE in files:
            return policy_file_layer(files[POLICY_FILE])
        shared = _files(infrastructure, is_rules_file) if infrastructure else {}
        if not ({CANN_FILE, ASCEND_FILE} & shared.keys() or CANN_FILE in files):
            return None
        operator = resolve_policy([self.settings.operator_policy], branch, (), None).policy
        prefix = self._prefix(infrastructure or own)
        return old_robot_layer(files.get(CANN_FILE), shared, prefix, self.name, branch, operator)

    def _prefix(self, within: Snapshot) -> str:
        """What goes before the path of a file that is in another repository."""
        return "" if within.name == self.name else f"{within.name}:"


@lru_cache(maxsize=128)
def _ownership(own: Snapshot, branch: str, community: Snapshot | None, dialect: Dialect) -> Ownership:
    files = {path: content for path, content in _files(own, is_rules_file).items() if is_ownership_file(path)}
    listed = _community(community) if community else None
    return load_ownership(files, repository=own.name, branch=branch, community=listed, dialect=dialect)


@lru_cache(maxsize=8)
def _community(snapshot: Snapshot) -> Community:
    return load_community(
        {p: text for p, text in _files(snapshot, is_rules_file).items() if is_community_file(p)}
    )


@lru_cache(maxsize=32)
def _file(snapshot: Snapshot, path: str) -> bytes | None:
    return _files.__wrapped__(snapshot, path.__eq__).get(path)


@lru_cache(maxsize=128)
def _files(snapshot: Snapshot, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """A file too large to read stands as filler of that size, which its parser refuses by name."""
    entries = [entry for path, entry in snapshot.git.tree(snapshot.revision).items() if wanted(path)]
    blobs = snapshot.git.blobs((entry.blob for entry in entries), MAX_FILE_BYTES) if entries else {}
    for entry in entries:
        if entry.is_file and entry.blob not in blobs:  # fails if the mirror has gone, so that is not cached
            snapshot.git.run("cat-file", "-e", entry.blob)
    return {
        entry.path: blobs[entry.blob] if entry.blob in blobs else bytes(MAX_FILE_BYTES) for entry in entries
    }
