"""A file that history says always changes together with another, which this change leaves alone."""

from collections import Counter
from collections.abc import Iterator, Sequence

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.git.repository import Repository, decode
from app.review.check import Rule, check
from app.review.context import ChangedFile, ReviewContext
from app.review.syntax.comments import without_comments
from app.review.triage import is_test

FORGOTTEN = Rule(
    "history.co-change",
    Priority.P3,
    0.5,
    Phrase(
        "`{partner}` changed with this file in {joint} of its last {total} commits, but not this time.",
        "本文件最近 {total} 次提交中有 {joint} 次同时修改了 `{partner}`，本次没有。",
    ),
    Phrase("See whether it needs the matching change.", "请确认它是否需要同步修改。"),
)

COMMITS_SEARCHED = 600
COMMITS_JUDGED = 20
MIN_JOINT = 9
MIN_SHARE = 0.9
# A larger commit is a sweep, and says nothing about which files belong together.
MAX_COMMIT_FILES = 30


@check("history", slow=True)
def co_change(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    changed = {entry.path for file in context.change.files for entry in (file.old, file.new) if entry}
    # A test follows its subject, but mending a test needs no change there.
    edited = {f.path: f for f in files if f.old and f.new and f.diff.hunks and not is_test(f.path)}
    if not edited or len(changed) > MAX_COMMIT_FILES:
        return
    told = set()
    for path, commits in _histories(context.head.repository, context.change.base, list(edited)).items():
        partners = Counter(partner for paths in commits for partner in paths if partner not in changed)
        for partner, joint in partners.most_common(1):
            habitual = joint >= max(MIN_JOINT, MIN_SHARE * len(commits))
            if habitual and partner not in told and partner in context.head.tree and _matters(edited[path]):
                told.add(partner)
                line = max(min(edited[path].diff.hunks[0].new.start, len(edited[path].new_lines)), 1)
                yield FORGOTTEN.at(path, line, partner=partner, joint=joint, total=len(commits))


def _matters(file: ChangedFile) -> bool:
    old, new = (without_comments(side).split() if side else [] for side in (file.old, file.new))
    return old != new


def _histories(repository: Repository, base: str, paths: list[str]) -> dict[str, list[list[str]]]:
    """For each path, all the files of each of its recent commits. A cheap first pass rules out most."""
    recent = decode(
        repository.run("rev-list", "--no-merges", f"--max-count={COMMITS_SEARCHED}", base)
    ).split()
    touching = _files_of(repository, recent, paths)
    own = {
        path: [commit for commit in touching if path in touching[commit]][:COMMITS_JUDGED] for path in paths
    }
    own = {path: commits for path, commits in own.items() if len(commits) >= MIN_JOINT}
    whole = _files_of(repository, sorted({commit for commits in own.values() for commit in commits}), [])
    return {
        path: [whole[c] for c in commits if len(whole[c]) <= MAX_COMMIT_FILES]
        for path, commits in own.items()
    }


def _files_of(repository: Repository, commits: list[str], only: list[str]) -> dict[str, list[str]]:
    if not commits:
        return {}
    asked = (
        "--literal-pathspecs",
        "diff-tree",
        "--stdin",
        "-r",
        "-z",
        "--name-only",
        "--no-renames",
        "--",
        *only,
    )
    known, files = set(commits), dict[str, list[str]]()
    current: list[str] = []
    for field in decode(repository.run(*asked, stdin="\n".join([*commits, ""]).encode())).split("\0")[:-1]:
        if field in known:
            current = files[field] = []
        else:
            current.append(field)
    return files
