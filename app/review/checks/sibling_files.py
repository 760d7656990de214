"""A new file or folder that lacks what the others beside it have: a companion file, or a line in a list."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks._newcomers import MAX_FINDINGS, MIN_SHARE
from app.review.context import ChangedFile, ReviewContext, Snapshot, folders_above
from app.review.source import Source, language_of

NO_COMPANION = Rule(
    "sibling.missing-file",
    Priority.P3,
    0.6,
    Phrase(
        "The new folder `{folder}` has no `{missing}`. Of the {peers} folders beside it, {having} have one.",
        "新目录 `{folder}` 缺少 `{missing}`，而同级的 {peers} 个目录中有 {having} 个具备。",
    ),
    Phrase("Add it, with `{example}` as the model.", "请参照 `{example}` 补齐。"),
)
UNLISTED = Rule(
    "sibling.unlisted",
    Priority.P2,
    0.65,
    Phrase(
        "`{index}` names {having} of the {peers} others beside `{name}`, such as `{example}`, but not it.",
        "`{index}` 列出了 `{name}` 的 {peers} 个同级项中的 {having} 个（如 `{example}`），但没有列出它。",
    ),
    Phrase("Add it there, or it may be left out.", "请在该文件中补上，否则它可能不会生效。"),
)
UNINDEXED = Rule(
    "sibling.unindexed", Priority.P3, 0.6, UNLISTED.message, Phrase("Add it there.", "请在该文件中补上。")
)

MIN_PEERS = 5
# Folders differ more than files do, and have many chances to differ.
MIN_FOLDER_SHARE = 0.97
MAX_NEWCOMERS = 30
_INDEX = re.compile(
    r"CMakeLists\.txt|Makefile.*|BUILD(\.bazel|\.gn)?|meson\.build|.*\.(cmake|mk|bzl|gypi?)|__init__\.py|mod\.rs|lib\.rs"
    r"|index\.\w+|README.*|SUMMARY\.md|_?(menu|toc|sidebar).*|mkdocs\.yml"
)


@check("siblings.files", slow=True)
def sibling_files(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    # Each new file, or the topmost new folder above it, with a file to hang the finding on.
    newcomers: dict[str, str] = {}
    for file in files:
        if file.new and not file.old:
            folders = folders_above(file.path)[1:]
            newcomers.setdefault(
                next((f for f in folders if not context.base.paths_under(f)), file.path), file.path
            )
    if len(newcomers) > MAX_NEWCOMERS:
        return
    indexes = context.head.read({index for path in newcomers for index in _indexes(context.head, path)})
    findings: list[Finding] = []
    for path, anchor in newcomers.items():
        peers = _peers(context.base, path)
        if len(peers) >= MIN_PEERS:
            findings += _missing_companions(context, path, peers, anchor) if path.endswith("/") else ()
            own = [indexes[index] for index in _indexes(context.head, path) if index in indexes]
            findings += _unlisted(path, peers, own, anchor)
    yield from findings[:MAX_FINDINGS]


def _split(path: str) -> tuple[str, str]:
    """The parent with its slash, and the name with none."""
    parent, slash, name = path.rstrip("/").rpartition("/")
    return parent + slash, name


def _peers(base: Snapshot, path: str) -> list[str]:
    parent, name = _split(path)
    ending = "/" if path.endswith("/") else posixpath.splitext(name)[1]
    children = (child for child in base.children(parent) if ending and child.endswith(ending))
    return sorted(child.rstrip("/") for child in children if not _INDEX.fullmatch(child))


def _missing_companions(
    context: ReviewContext, folder: str, peers: list[str], anchor: str
) -> Iterator[Finding]:
    parent, name = _split(folder)

    def shapes(snapshot: Snapshot, member: str) -> set[str]:
        return {child.replace(member, "\0") for child in snapshot.children(f"{parent}{member}/")}

    owners = defaultdict(list)
    for peer in peers:
        for shape in shapes(context.base, peer):
            owners[shape].append(peer)
    own = shapes(context.head, name)
    usual = [shape for shape in sorted(owners) if len(owners[shape]) >= MIN_FOLDER_SHARE * len(peers)]
    # With none of the usual contents, it is another kind of folder.
    for shape in [shape for shape in usual if shape not in own][:1] if own.intersection(usual) else ():
        model = owners[shape][0]
        yield NO_COMPANION.at(
            anchor,
            1,
            folder=folder,
            missing=shape.replace("\0", name),
            peers=len(peers),
            having=len(owners[shape]),
            example=f"{parent}{model}/" + shape.replace("\0", model),
        )


def _indexes(head: Snapshot, path: str) -> list[str]:
    """Files in the folders above that are of a kind to list others."""
    folders = folders_above(path)
    return [
        f + child
        for f in folders
        for child in sorted(head.children(f))
        if _INDEX.fullmatch(child) and f + child != path
    ]


def _unlisted(path: str, peers: list[str], indexes: list[Source], anchor: str) -> Iterator[Finding]:
    parent, name = _split(path)
    for index in indexes:
        # A module is imported, and an object file built, by the name without its ending.
        by_stem = index.path.startswith(parent) and not path.endswith("/")
        spell = (lambda each: posixpath.splitext(each)[0]) if by_stem else str
        words = set(re.findall(r"[\w&+（）-]+" if by_stem else r"[\w.&+（）-]+", index.text))
        named = [peer for peer in peers if spell(peer) in words]
        if len(named) >= MIN_SHARE * len(peers) and spell(name) not in index.text:
            rule = (
                UNINDEXED
                if language_of(index.path) in ("markdown", "yaml") or "index.rst" in index.path
                else UNLISTED
            )
            yield rule.at(
                anchor, 1, index=index.path, name=name, having=len(named), peers=len(peers), example=named[0]
            )
            return
