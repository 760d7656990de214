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


def read_rules(
    settings: Settings, own: Snapshot, branch: str, neighbours: Neighbours, dialect: Dialect
) -> Rules:
    files = _files(own, is_rules_file)
    faults: list[Fault] = []
    layers = [settings.operator_policy]
    try:
        layers += filter(None, [_own_layer(settings, own.name, branch, files, neighbours)])
    except FaultyFile as error:
        faults.append(error.fault)
    in_force = resolve_policy(layers, branch, settings.locked, settings.services)
    ownership = _ownership(own, branch, neighbours.community, dialect)
    owners_from = neighbours.community if ownership.community_source and neighbours.community else own
    faults += in_force.faults
    faults += (_located(fault, owners_from, own) for fault in ownership.faults)
    listed = b""
    if path := in_force.policy.cla.signers_file:
        listed = _file(own, path) or b""
    return Rules(
        in_force.policy,
        in_force.origins,
        ownership,
        owners_from,
        frozenset(signers(listed.decode("utf-8-sig", "replace"))),
        tuple(faults),
    )


def faults_if_merged(
    settings: Settings, merged: Snapshot, branch: str, neighbours: Neighbours, dialect: Dialect
) -> set[Fault]:
    """With those that other repositories would get, if this is the one that they take their owners from."""
    faults: set[Fault] = set()
    if neighbours.community and neighbours.community.name == merged.name:
        faults = set(_community(merged).faults) - set(_community(neighbours.community).faults)
        neighbours = replace(neighbours, community=merged)
    if neighbours.infrastructure and neighbours.infrastructure.name == merged.name:
        neighbours = replace(neighbours, infrastructure=merged)
    return faults | set(read_rules(settings, merged, branch, neighbours, dialect).faults)


def _own_layer(
    settings: Settings, name: str, branch: str, files: Mapping[str, bytes], neighbours: Neighbours
) -> Layer | None:
    if POLICY_FILE in files:
        return policy_file_layer(files[POLICY_FILE])
    shared = _files(neighbours.infrastructure, is_rules_file) if neighbours.infrastructure else {}
    if not ({CANN_FILE, ASCEND_FILE} & shared.keys() or CANN_FILE in files):
        return None
    operator = resolve_policy([settings.operator_policy], branch, (), None).policy
    return old_robot_layer(files.get(CANN_FILE), shared, name, branch, operator)


def _located(fault: Fault, within: Snapshot, own: Snapshot) -> Fault:
    return fault if within.name == own.name else replace(fault, path=f"{within.name}:{fault.path}")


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
    return {
        entry.path: blobs[entry.blob] if entry.blob in blobs else bytes(MAX_FILE_BYTES) for entry in entries
    }
