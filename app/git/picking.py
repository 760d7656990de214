"""Cherry-picking what a merge added onto another branch, with no work tree."""

import re
from dataclasses import dataclass

from app.domain.backport import Landing
from app.domain.change import Commit
from app.git.merging import replay
from app.git.repository import Repository, decode

# A longer series is picked as one commit.
MAX_SERIES = 50
_COMMITTER = {"GIT_COMMITTER_NAME": "Menshen", "GIT_COMMITTER_EMAIL": "menshen@localhost"}
_CREDIT = re.compile(r"^(?:signed-off|co-authored)-by: .*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Pick:
    """With neither commits nor conflicts, the branch already has the change."""

    commits: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()


def pick(repository: Repository, landing: Landing, onto: str, title: str) -> Pick:
    """`title` names the commit where several become one."""
    whole = replay(repository, landing.before, landing.after, onto)
    if whole.conflicts:
        # A branch that began after the merge may have changed the same lines again since.
        contained = repository.merge_base(landing.after, onto) == landing.after
        return Pick() if contained else Pick(conflicts=whole.conflicts)
    if whole.tree == _tree(repository, onto):
        return Pick()
    if series := _pick_series(repository, landing, onto, whole.tree):
        return Pick(series)
    written = [commit for commit in landing.commits if not commit.is_merge] or list(landing.commits)
    text = written[0].message if len(written) == 1 else _joint_message(title, written)
    return Pick((_commit(repository, whole.tree, onto, written[0], text, landing.after),))


def _pick_series(repository: Repository, landing: Landing, onto: str, tree: str) -> tuple[str, ...]:
    """Commits that landed one by one stay apart, if they apply that way and come to the same tree."""
    landed = repository.commits(landing.before, landing.after)
    if not 1 < len(landed) <= MAX_SERIES or any(commit.is_merge for commit in landed):
        return ()
    made: list[str] = []
    for commit in landed:
        step = replay(repository, f"{commit.sha}^", commit.sha, onto)
        if step.conflicts:
            return ()
        if step.tree != _tree(repository, onto):
            onto = _commit(repository, step.tree, onto, commit, commit.message, commit.sha)
            made.append(onto)
    return tuple(made) if _tree(repository, onto) == tree else ()


def _joint_message(title: str, commits: list[Commit]) -> str:
    others = (commit for commit in commits if commit.author_email != commits[0].author_email)
    trailers = [
        *(f"Co-authored-by: {commit.author_name} <{commit.author_email}>" for commit in others),
        *(line for commit in commits for line in _CREDIT.findall(commit.message)),
    ]
    return "\n".join((" ".join(title.split()), "", *dict.fromkeys(trailers))).strip()


def _commit(repository: Repository, tree: str, parent: str, like: Commit, text: str, source: str) -> str:
    # Within the trailers, where there are any: forges read credits only from the last paragraph.
    gap = "\n" if _CREDIT.match(text.rpartition("\n")[2]) else "\n\n"
    body = f"{text}{gap}(cherry picked from commit {source})\n".replace("\0", "")
    author = {
        # Git refuses a name that is nothing but the punctuation which it trims.
        "GIT_AUTHOR_NAME": like.author_name if like.author_name.strip(" .,:;<>\"\\'") else "unknown",
        "GIT_AUTHOR_EMAIL": like.author_email,
    }
    made = repository.run("commit-tree", "-p", parent, tree, stdin=body.encode(), env=author | _COMMITTER)
    return decode(made).strip()


def _tree(repository: Repository, commit: str) -> str:
    return decode(repository.run("rev-parse", f"{commit}^{{tree}}")).strip()
