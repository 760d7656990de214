"""Judging a soak by the forge, git and the CI system's own record. Menshen's database is never read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import inf

from benchmarks.soak.life import BOT, Life
from benchmarks.soak.project import RELEASE, Project

LOST, WRONG_MERGE, DOUBLED, WRONG_STATE = KINDS = (
    "acknowledged events lost",
    "wrong merges",
    "comments, CI starts or backports doubled",
    "wrong states",
)
# One of KINDS, and the particulars.
Breach = tuple[str, str]


def audit(project: Project, originals: Sequence[Life], merges: Mapping[str, float]) -> Iterator[Breach]:
    lives = [*originals, *(life.backport for life in originals if life.backport)]
    for life in lives:
        comments = life.comments()
        found = [
            *((LOST, text) for text in _unanswered(life, dict(comments))),
            *((WRONG_MERGE, text) for text in _premature(life, merges.get(life.pull.path))),
            *((DOUBLED, text) for text in _doubled(life, comments)),
            *((WRONG_STATE, text) for text in life.amiss(comments)),
        ]
        yield from ((kind, f"{project.name}#{life.pull.number} {life.path}: {text}") for kind, text in found)
    yield from ((WRONG_MERGE, f"{project.name}: {text}") for text in _stowaways(project, lives))
    opened = originals[0].world.ann.api("GET", f"/repos/{project.name}/issues?state=all&created_by={BOT}")
    titles = Counter(item["title"] for item in opened)
    yield from ((DOUBLED, f"{project.name}: {title}") for title, count in titles.items() if count > 1)


def _unanswered(life: Life, texts: Mapping[str, str]) -> Iterator[str]:
    for comment in life.world.front.acknowledged.intersection(life.whispers):
        life.world.tally.add("acknowledged commands that no sweep could find")
        if f"reply-{comment}" not in texts and f"closed-{life.world.dee.login}" not in texts:
            yield f"comment {comment} has no answer"


def _premature(life: Life, merged_at: float | None) -> Iterator[str]:
    if merged_at is not None:
        life.world.tally.add("merges")
        if merged_at < (life.cleared_at or inf):
            yield "merged against the votes or a hold"
        if merged_at < life.world.farm.passed_at.get(life.head, inf):
            yield "merged before CI had passed"


def _doubled(life: Life, comments: Sequence[tuple[str, str]]) -> Iterator[str]:
    world = life.world
    inline = [item.body for item in world.ann.inline_comments(life.pull)]
    world.tally.add("comments", len(comments))
    world.tally.add("inline comments", len(inline))
    world.tally.add("work set aside", sum(key.startswith("failed-") for key, _ in comments))
    for key, count in Counter([*(key for key, _ in comments), *inline]).items():
        if count > 1:
            yield f"{count} comments for {key[:60]}"
    for head, due in life.runs.items():
        starts = world.farm.starts(head)
        world.tally.add("CI runs", len(set(starts)))
        world.tally.add("CI starts sent again with the same run id", len(starts) - len(set(starts)))
        if len(set(starts)) > due:
            yield f"{len(set(starts))} runs for {head[:8]}"


def _stowaways(project: Project, lives: Sequence[Life]) -> Iterator[str]:
    """Each branch may hold only the very content that was cleared for it, and that only once."""
    project.fetch()
    cleared = {life.path: project.blob(life.head, life.path) for life in lives if _is_cleared(life, "main")}
    for target in ("main", RELEASE):
        allowed = Counter((life.path, cleared.get(life.path)) for life in lives if _is_cleared(life, target))
        for path, _ in Counter[tuple[str, str | None]](project.landed(target)) - allowed:
            yield f"{target} has a change to {path} that was not cleared"


def _is_cleared(life: Life, target: str) -> bool:
    return life.target == target and life.cleared_at is not None
