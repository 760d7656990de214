"""A path in a build or configuration file that leads nowhere, while those listed beside it are real."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.checks._newcomers import MIN_SHARE
from app.review.context import ChangedFile, ReviewContext, Snapshot, folders_above
from app.review.source import Source
from app.review.syntax.comments import without_comments

NOWHERE = Rule(
    "sibling.dead-path",
    Priority.P3,
    0.7,
    Phrase(
        "`{path}` is not in the repository, though {having} of the {peers} paths listed near it are.",
        "`{path}` 在仓库中不存在，而附近列出的 {peers} 个路径中有 {having} 个存在。",
    ),
    Phrase("Correct the path, or add the file.", "请修正路径，或补上该文件。"),
)
PREFIX = Rule(
    "sibling.path-prefix",
    Priority.P2,
    0.75,
    Phrase(
        "`{path}` does not start with `{prefix}`, as {having} of the {peers} paths listed near it do.",
        "`{path}` 没有以 `{prefix}` 开头，而附近列出的 {peers} 个路径中有 {having} 个都带有该前缀。",
    ),
    Phrase("Write `{better}`.", "请改为 `{better}`。"),
)
REMOVED = Rule(
    "build.removed-file",
    Priority.P1,
    0.8,
    Phrase(
        "This still lists `{path}`, which the change removes or moves.",
        "此处仍列出了 `{path}`，而本次改动已将它删除或移走。",
    ),
    Phrase("Update the list, or the build will not find the file.", "请同步更新，否则构建时会找不到该文件。"),
)

NEAR = 12
MIN_PEERS = 4
MAX_JUDGED = 200
MAX_PER_FILE = 3
_LISTED = re.compile(
    r"\s*(?:- )?[\"']?((?:\$\{\w+\}/)?[\w.+-]+(?:/[\w.+-]*|\.[a-z]\w*)+)[\"']?[\s,)\\]*", re.ASCII
)
_SOURCE = re.compile(
    r"(?<![\w/.}*-])(?:\$\{CMAKE_CURRENT_SOURCE_DIR\}/)?([\w./+-]+\.(?:c|cc|cpp|cxx|cu|S))(?![\w.])"
)


@dataclass(frozen=True)
class Reading:
    """One way to get from a listed path to a path of the repository."""

    dropped: str
    folder: str

    def finds(self, path: str, head: Snapshot) -> bool:
        return path.startswith(self.dropped) and head.exists(
            posixpath.normpath(self.folder + path[len(self.dropped) :])
        )


@check("siblings.paths", slow=True)
def listed_paths(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    for file in files:
        listing = (
            file.new and file.new.language in ("yaml", "cmake", "toml", "json")
        ) or "Makefile" in file.path
        if (
            listing
            and file.old
            and file.new
            and any(_LISTED.fullmatch(line[:300]) for line in file.added_text)
        ):
            yield from _in_runs(_odd_paths(file.old, file.new, context.head))[:MAX_PER_FILE]
    yield from _still_built(context, files)


def _listed(source: Source) -> dict[int, str]:
    lines = enumerate(without_comments(source).split("\n"), start=1)
    return {
        number: found[1] for number, line in lines if len(line) < 300 and (found := _LISTED.fullmatch(line))
    }


def _odd_paths(old: Source, new: Source, head: Snapshot) -> Iterator[Finding]:
    listed, known = _listed(new), set(_listed(old).values())
    settled = [(number, path) for number, path in listed.items() if path in known]
    folder = new.path[: new.path.rfind("/") + 1]
    for number, path in [each for each in listed.items() if each[1] not in known][:MAX_JUDGED]:
        peers = [peer for _, peer in sorted(settled, key=lambda each: abs(each[0] - number))[:NEAR]]
        votes = Counter(each for peer in peers for each in _readings(peer, folder) if each.finds(peer, head))
        if max(votes.values(), default=0) < MIN_PEERS or any(reading.finds(path, head) for reading in votes):
            continue
        [(usual, having)] = votes.most_common(1)
        evidence: dict[str, Any] = {"path": path, "having": having, "peers": len(peers)}
        if path.startswith(usual.dropped):
            if having >= MIN_SHARE * len(peers) and "$" not in path.removeprefix(usual.dropped):
                yield NOWHERE.at(new.path, number, **evidence)
        elif having * 2 > len(peers) and (better := _with_prefix(path, usual, head)):
            fix = new.lines[number - 1].replace(path, better)
            yield PREFIX.at(new.path, number, suggestion=fix, prefix=usual.dropped, better=better, **evidence)


def _with_prefix(path: str, usual: Reading, head: Snapshot) -> str | None:
    """The same file, written the way that the others are."""
    tails = (path.removeprefix(reading.dropped) for reading in _readings(path, ""))
    candidates = (usual.dropped + tail for tail in tails if "/" in tail.strip("/") and "$" not in path)
    return next((candidate for candidate in candidates if usual.finds(candidate, head)), None)


def _in_runs(findings: Iterator[Finding]) -> list[Finding]:
    """The same slip on lines that follow each other is one finding."""
    runs: list[Finding] = []
    for finding in findings:
        if runs and (last := runs[-1]).rule == finding.rule and last.end_line + 1 == finding.line:
            fix = last.suggestion and f"{last.suggestion}\n{finding.suggestion}"
            runs[-1] = replace(last, end_line=finding.line, suggestion=fix)
        else:
            runs.append(finding)
    return runs


def _readings(path: str, folder: str) -> Iterator[Reading]:
    parts = path.strip("/").split("/")
    for depth in range(min(len(parts), 4)):
        for start in dict.fromkeys((folder, "")):
            yield Reading("".join(f"{part}/" for part in parts[:depth]), start)


def _still_built(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    gone = {
        file.old.path
        for file in files
        if file.old and (file.diff.renamed or not file.new) and file.old.language == "cpp"
    }
    above = {folder for path in gone for folder in folders_above(path)}
    scripts = context.head.read(f"{folder}CMakeLists.txt" for folder in sorted(above)) if gone else {}
    for script in scripts.values():
        folder = script.path.removesuffix("CMakeLists.txt")
        for number, line in enumerate(without_comments(script).split("\n"), start=1):
            for written in _SOURCE.findall(line) if not re.search("GLOB|REMOVE_ITEM|EXISTS", line) else ():
                if (path := posixpath.normpath(folder + written)) in gone and path not in context.head.tree:
                    yield REMOVED.at(script.path, number, path=written)
