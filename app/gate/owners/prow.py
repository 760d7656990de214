"""Prow's OWNERS and OWNERS_ALIASES: a file's owners are gathered on the way up to the root."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from app.domain.errors import Fault, FaultyFile
from app.domain.ownership import Module, People
from app.gate.owners.patterns import Patterns, not_an_expression
from app.gate.owners.values import LOGIN, Value, fold_name

ALIASES_FILE = "OWNERS_ALIASES"
LISTS = ("approvers", "reviewers", "required_reviewers", "labels")
EMERITUS = ("emeritus_approvers", "emeritus_reviewers")
OPENEULER_LISTS = ("maintainers", "committers")
OPTIONS = ("no_parent_owners", "auto_approve_unowned_subfolders")
VITAL = ("approvers", "filters", "options", "no_parent_owners")
EVERY_FILE = ".*"

Aliases = Mapping[str, frozenset[str]]


@dataclass(frozen=True, eq=False)
class Block:
    """The lists that one OWNERS file gives to the files that match one filter."""

    filter: str
    approvers: frozenset[str]
    reviewers: frozenset[str]
    labels: frozenset[str]


@dataclass(frozen=True, eq=False)
class OwnersFile:
    path: str
    folder: str  # "" or "engine/"
    blocks: tuple[Block, ...]
    filters: Patterns | None
    fenced: bool
    frees_subfolders: bool
    # The `files` key of CANN's repositories: approvers for single files, by name.
    named: Mapping[str, frozenset[str]]

    def blocks_for(self, path: str) -> tuple[Block, ...]:
        if self.filters is None:
            return self.blocks
        return tuple(self.blocks[index] for index in self.filters.matching(path[len(self.folder) :]))


# The OWNERS files above a path, nearest first, each with those of its blocks that apply.
Walk = tuple[tuple[OwnersFile, tuple[Block, ...]], ...]


def is_owners_file(path: str) -> bool:
    return path == "OWNERS" or path.endswith("/OWNERS")


class ProwRules:
    def __init__(
        self, files: Mapping[str, bytes], root_name: str, faults: list[Fault], warnings: list[Fault]
    ) -> None:
        self._root_name = root_name
        self._files: dict[str, OwnersFile] = {}
        self._above: dict[str, list[OwnersFile]] = {}
        self._modules: dict[tuple[Walk, bool], Module] = {}
        aliases: Aliases = {}
        try:
            aliases = _read_aliases(Value.load(ALIASES_FILE, files.get(ALIASES_FILE, b""), warnings))
        except FaultyFile as error:
            faults.append(error.fault)
        # Aliases do not nest, and whoever registers an alias's name must not inherit its rights.
        self._not_logins = {name for name, members in aliases.items() if name not in members}
        for path in sorted(filter(is_owners_file, files)):
            try:
                file = _read_owners(Value.load(path, files[path], warnings), aliases)
                self._files[file.folder] = file
            except FaultyFile as error:
                faults.append(error.fault)

    def modules_of(self, path: str) -> Sequence[Module]:
        walk = tuple((file, file.blocks_for(path)) for file in self._files_above(path))
        key = (walk, _is_freed(walk, path))
        if key not in self._modules:
            self._modules[key] = self._module(*key)
        module = self._modules[key]
        # Prow never approves a change with no files.
        modules = [module if path else replace(module, committers=People())]
        for file, _ in walk:
            if file.named and (approvers := file.named.get(path[len(file.folder) :])):
                modules.append(
                    Module(path, module.reviewers, People(approvers - self._not_logins), file.path)
                )
        return modules

    def _files_above(self, path: str) -> list[OwnersFile]:
        folder = path[: path.rfind("/") + 1]
        if folder not in self._above:
            folders = ["", *(folder[: end + 1] for end, letter in enumerate(folder) if letter == "/")]
            self._above[folder] = [self._files[each] for each in reversed(folders) if each in self._files]
        return self._above[folder]

    def _module(self, walk: Walk, freed: bool) -> Module:
        applying = [(file, blocks) for file, blocks in walk if blocks]
        if not applying:
            return Module(self._root_name, People(), People(), walk[0][0].path if walk else None)
        nearest = applying[0][0]
        name = f"{nearest.folder}*/" if freed else nearest.folder.rstrip("/") or self._root_name
        filters = [
            block.filter if file is nearest else f"{block.filter} in /{file.folder}"
            for file, blocks in applying
            for block in blocks
            if block.filter != EVERY_FILE
        ]
        return Module(
            f"{name} ({', '.join(filters)})" if filters else name,
            reviewers=People(_inherited(walk, "reviewers") - self._not_logins),
            committers=People(_inherited(walk, "approvers") - self._not_logins),
            source=nearest.path,
            needs_votes=not freed,
            labels=tuple(sorted(_inherited(walk, "labels"))),
        )


def _inherited(walk: Walk, kind: str) -> frozenset[str]:
    names: frozenset[str] = frozenset()
    for file, blocks in walk:
        names = names.union(*(getattr(block, kind) for block in blocks))
        if file.fenced and names:
            break
    return names


def _is_freed(walk: Walk, path: str) -> bool:
    for file, blocks in walk:
        if any(block.approvers for block in blocks):
            return file.frees_subfolders and "/" in path[len(file.folder) :]
    return False


def _read_aliases(document: Value) -> Aliases:
    entries = document.fields(["aliases"], ["aliases"])["aliases"].entries()
    if document and not entries and "aliases" not in map(str.lower, document.data):
        raise document.error("the aliases must stand under the key `aliases:`")
    names = set(map(fold_name, entries))
    aliases: dict[str, frozenset[str]] = {}
    for written, value in entries.items():
        name = fold_name(written)
        if name in aliases:
            raise value.error(f"the alias {name} appears twice")
        is_inline_set = isinstance(value.data, dict) and not any(value.data.values())
        members = value.entries() if is_inline_set else [item.text() for item in value.items()]
        aliases[name] = frozenset(map(fold_name, members))
        for nested in sorted(aliases[name] & names - {name}):
            value.warn(f"{nested} is an alias, and aliases do not nest; list its members instead")
    return aliases


def _read_owners(document: Value, aliases: Aliases) -> OwnersFile:
    path = document.document.path
    fields = document.fields((*LISTS, *EMERITUS, *OPENEULER_LISTS, "filters", "files", "options"), VITAL)
    options = fields["options"].fields(OPTIONS, VITAL)
    approvers = [fields["approvers"]]
    for older in filter(None, (fields[key] for key in OPENEULER_LISTS)):
        if fields["approvers"] or fields["filters"]:
            older.warn("this list has no effect beside approvers or filters")
        else:
            approvers.append(older)

    blocks, patterns = [], None
    if any(approvers) or any(fields[key] for key in LISTS):
        blocks.append(_read_block(EVERY_FILE, approvers, fields, aliases))
        if fields["filters"]:
            fields["filters"].warn("filters have no effect beside top-level lists; move those under '.*'")
    elif fields["filters"]:
        patterns = Patterns(path)
        for expression, value in fields["filters"].entries().items():
            if not patterns.add(expression):
                raise value.error(not_an_expression(expression))
            lists = value.fields((*LISTS, *EMERITUS), VITAL)
            blocks.append(_read_block(expression, [lists["approvers"]], lists, aliases))
        patterns.compile()
    named = {
        name: _expand([value.fields(["approvers"], VITAL)["approvers"]], aliases)
        for name, value in fields["files"].entries().items()
    }
    fenced, frees_subfolders = (options[key].flag() for key in OPTIONS)
    return OwnersFile(
        path, path.removesuffix("OWNERS"), tuple(blocks), patterns, fenced, frees_subfolders, named
    )


def _read_block(expression: str, approvers: list[Value], lists: dict[str, Value], aliases: Aliases) -> Block:
    return Block(
        expression,
        _expand(approvers, aliases),
        _expand([lists["reviewers"], lists["required_reviewers"]], aliases),
        frozenset(item.text() for item in lists["labels"].items()),
    )


def _expand(lists: Iterable[Value], aliases: Aliases) -> frozenset[str]:
    logins: set[str] = set()
    for value in lists:
        for item in value.items():
            name = fold_name(item.text())
            if name not in aliases and not LOGIN.fullmatch(name):
                item.warn(f"{item.text()} is neither a login nor an alias, so it names nobody")
            # Even a name that is nobody's stays, so that no_parent_owners still holds.
            logins.update(aliases.get(name, [name]))
    return frozenset(logins)
