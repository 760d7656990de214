"""The skills that apply to a change. They come from the operator and the target branch, never the head."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from app.domain.errors import Fault, FaultyFile
from app.git.repository import Repository, decode
from app.review.context import Snapshot
from app.review.skills.skill import MAX_FILE_BYTES, RULES_FILE, SKILL_FILE, Skill, parse_skill
from app.review.source import decode_source

FOLDER = ".menshen/skills"
AGENTS_FILE = "AGENTS.md"
MAX_SKILLS = 200


@dataclass
class Library:
    skills: list[Skill] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def load_library(repository: Repository, revision: str, operators_folder: Path | None) -> Library:
    """An operator's skill wins over a repository's of the same name."""
    ours = _parse(_operators_files(operators_folder)) if operators_folder else Library()
    theirs = repository_library(repository, revision)
    taken = {skill.name for skill in ours.skills}
    return Library(
        ours.skills + [s for s in theirs.skills if s.name not in taken], ours.faults + theirs.faults
    )


def repository_library(repository: Repository, revision: str) -> Library:
    # One folder's listing, since every review asks and the whole tree can be large.
    listing = decode(repository.run("ls-tree", "-rz", "--full-tree", revision, "--", FOLDER))
    records = (record.split("\t", 1) for record in listing.split("\0")[:-1])
    blobs = {path: details.split()[2] for details, path in records if _is_skill_file(path)}
    contents = repository.blobs(blobs.values(), MAX_FILE_BYTES) if blobs else {}
    return _parse({path: contents.get(blob) for path, blob in blobs.items()})


def nearest_agents_files(target: Snapshot, paths: Iterable[str]) -> dict[str, Skill]:
    """For each path that has one in its folder or above, the nearest AGENTS.md."""
    nearest = {}
    for path in paths:
        folders = path.split("/")[:-1]
        above = ("/".join([*folders[:depth], AGENTS_FILE]) for depth in range(len(folders), -1, -1))
        if found := next((name for name in above if name in target.tree and target.tree[name].is_file), None):
            nearest[path] = found
    read = {
        name: Skill(name, (), source.text.strip()) for name, source in target.read(nearest.values()).items()
    }
    return {path: read[name] for path, name in nearest.items() if name in read}


def _is_skill_file(path: str) -> bool:
    return posixpath.basename(path).lower() in (SKILL_FILE.lower(), RULES_FILE, "rules.yml")


def _operators_files(folder: Path) -> dict[str, bytes | None]:
    """Named without the folder above, since a fault's path is shown in public."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        if path.stat().st_size <= MAX_FILE_BYTES
        else None
        for path in sorted(folder.glob("*/*"))
        if _is_skill_file(path.name) and path.is_file()
    }


def _parse(files: Mapping[str, bytes | None]) -> Library:
    """A file's content is None if it is too large. A faulty skill is left out whole."""
    library = Library()
    folders: dict[str, list[str]] = {}
    for path in files:
        folders.setdefault(posixpath.dirname(path), []).append(path)
    for folder, paths in folders.items():
        try:
            if len(library.skills) == MAX_SKILLS:
                raise FaultyFile(Fault(paths[0], 1, f"there are more than {MAX_SKILLS} skills"))
            library.skills.append(_parse_folder(folder, {path: files[path] for path in paths}))
        except FaultyFile as error:
            library.faults.append(error.fault)
    return library


def _parse_folder(folder: str, files: Mapping[str, bytes | None]) -> Skill:
    texts = {}
    for path, content in files.items():
        name = posixpath.basename(path)
        if name not in (SKILL_FILE, RULES_FILE):
            raise FaultyFile(Fault(path, 1, f"name it {SKILL_FILE if '.md' in name.lower() else RULES_FILE}"))
        if content is None:
            raise FaultyFile(Fault(path, 1, f"the file is larger than {MAX_FILE_BYTES // 1024} KiB"))
        texts[name] = decode_source(content)
    if SKILL_FILE not in texts:
        raise FaultyFile(Fault(f"{folder}/{RULES_FILE}", 1, f"there is no {SKILL_FILE} beside it"))
    return parse_skill(folder, texts[SKILL_FILE], texts.get(RULES_FILE))
