"""Reads a community repository's sig-info.yaml and org-info.yaml files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from app.domain.errors import Fault, FaultyFile
from app.gate.owners.values import LOGIN, Value, fold_name

SIG_FILE = "sig-info.yaml"
ORG_FILE = "org-info.yaml"
ROLES = ("committers", "reviewers")
ABOUT = ("name", "description", "mailing_list", "meeting_url", "meeting_whiteboard_url", "mentors")
VITAL = ("committers", "repositories", "repo", "entry_configs", "branch_configs", "branch_keeper")

Maintainers = dict[str, set[str]]  # by lower-case SIG name


@dataclass(frozen=True)
class Level:
    """The people of a SIG, repository, branch or path. None where the file names none."""

    committers: frozenset[str] | None
    reviewers: frozenset[str] | None


@dataclass(frozen=True)
class Branches:
    names: tuple[str, ...]
    level: Level
    paths: tuple[tuple[str, Level], ...]
    keepers: frozenset[str]


@dataclass(frozen=True)
class Listing:
    """What one entry of a SIG's `repositories` says."""

    source: str
    sig: Level
    level: Level
    paths: tuple[tuple[str, Level], ...]
    branches: tuple[Branches, ...]
    # The fault of an org-info.yaml whose maintainers this entry would inherit.
    fault: Fault | None


@dataclass
class Community:
    listings: dict[str, list[Listing]] = field(default_factory=dict)  # by lower-case repository
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)
    broken_sigs: list[tuple[Fault, bytes]] = field(default_factory=list)  # with lower-case content
    # Repositories written without an owner. Such an entry governs nothing, but was meant to.
    ownerless: dict[str, Fault] = field(default_factory=dict)

    def faults_for(self, repository: str) -> list[Fault]:
        """A broken SIG file may govern a repository that it mentions, or that no other file lists."""
        name = repository.lower()
        listings = self.listings.get(name, [])
        faults = [fault for fault, text in self.broken_sigs if not listings or _mentions(text, name)]
        if not listings and (fault := self.ownerless.get(name.rpartition("/")[2])):
            faults.append(fault)
        return faults + [listing.fault for listing in listings if listing.fault]


def is_community_file(path: str) -> bool:
    return path.rpartition("/")[2] in (SIG_FILE, ORG_FILE)


def load_community(files: Mapping[str, bytes]) -> Community:
    community = Community()
    organisations: dict[PurePosixPath, Maintainers | Fault] = {}
    # Organisations come first, since SIGs inherit from them.
    for path in sorted(filter(is_community_file, files), key=lambda path: (path.endswith(SIG_FILE), path)):
        place = PurePosixPath(path)
        try:
            document = Value.load(path, files[path], community.warnings)
            if place.name == ORG_FILE:
                organisations[place.parent] = _read_maintainers(document)
            else:
                organisation = next((organisations[up] for up in place.parents if up in organisations), {})
                _add_sig(community, document, organisation)
        except FaultyFile as error:
            community.faults.append(error.fault)
            if place.name == ORG_FILE:
                organisations[place.parent] = error.fault
            else:
                community.broken_sigs.append((error.fault, files[path].lower()))
    return community


def _mentions(text: bytes, repository: str) -> bool:
    return re.search(re.escape(repository.encode()) + rb"(?![\w.-])", text) is not None


def _read_maintainers(document: Value) -> Maintainers:
    maintainers: Maintainers = {}
    for sig in document.fields((*ABOUT, "tc_members", "sigs"), ["sigs"])["sigs"].items():
        fields = sig.fields(("sig_name", "maintainers"), ())
        if fields["sig_name"]:
            people = _people(fields["maintainers"]) or ()
            maintainers.setdefault(fields["sig_name"].text().lower(), set()).update(people)
    return maintainers


def _add_sig(community: Community, document: Value, organisation: Maintainers | Fault) -> None:
    source = document.document.path
    fields = document.fields((*ABOUT, *ROLES, "repositories"), VITAL)
    name = fields["name"].text() if fields["name"] else PurePosixPath(source).parent.name
    maintainers = () if isinstance(organisation, Fault) else organisation.get(name.lower(), ())
    own = _level(fields)
    sig = Level(frozenset(maintainers).union(own.committers or ()), own.reviewers)

    listed: list[tuple[Value, Listing]] = []
    for entry in fields["repositories"].items():
        keys = entry.fields(("repo", *ROLES, "contributors", "entry_configs", "branch_configs"), VITAL)
        level = _level(keys)
        branches = tuple(map(_branches, keys["branch_configs"].items()))
        fault = organisation if isinstance(organisation, Fault) and level.committers is None else None
        listing = Listing(source, sig, level, _paths(keys["entry_configs"]), branches, fault)
        for item in _one_or_many(keys["repo"]):
            if not re.fullmatch(r"[\w./-]+", fold_name(item.text())):
                raise item.error(f"{item.text()} is not a repository; write owner/name, one to a line")
            listed.append((item, listing))

    for item, listing in listed:
        repository = fold_name(item.text())
        if "/" not in repository:
            community.ownerless[repository] = item.fault(f"{item.text()} has no owner; write owner/name")
            community.warnings.append(community.ownerless[repository])
            continue
        if others := community.listings.setdefault(repository, []):
            item.warn(f"{item.text()} is also listed in {others[0].source}; both entries apply")
        others.append(listing)


def _branches(entry: Value) -> Branches:
    fields = entry.fields(("branch", *ROLES, "branch_keeper", "entry_configs"), (*VITAL, "branch"))
    names = tuple(item.text() for item in _one_or_many(fields["branch"]))
    if any("*" in name for name in names):
        fields["branch"].warn("branch names have no wildcards, so a name with * matches no branch")
    keepers = _people(fields["branch_keeper"]) or frozenset()
    return Branches(names, _level(fields), _paths(fields["entry_configs"]), keepers)


def _paths(entries: Value) -> tuple[tuple[str, Level], ...]:
    paths: list[tuple[str, Level]] = []
    for entry in entries.items():
        fields = entry.fields(("path", *ROLES), (*VITAL, "path"))
        level = _level(fields)
        for item in _one_or_many(fields["path"]):
            parts = item.text().replace("\\", "/").split("/")
            paths.append(("/".join(part for part in parts if part not in ("", ".")), level))
    return tuple(paths)


def _level(fields: dict[str, Value]) -> Level:
    return Level(_people(fields["committers"]), _people(fields["reviewers"]))


def _people(people: Value) -> frozenset[str] | None:
    """A list whose entries are all unusable names nobody. It does not give way to the wider level."""
    logins = set()
    for person in people.items():
        written: Value | None = person
        if isinstance(person.data, dict):
            keys = {key.lower().replace("-", "_"): value for key, value in person.entries().items()}
            written = keys.get("gitcode_id")
        if written and LOGIN.fullmatch(login := fold_name(written.text())):
            logins.add(login)
        else:
            person.warn("this entry has no usable gitcode_id, so it names nobody")
    return frozenset(logins) if people else None


def _one_or_many(value: Value) -> list[Value]:
    return [value] if value and isinstance(value.data, str) else value.items()
