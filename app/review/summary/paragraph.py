"""The summary's opening: the author's own title, the size and place of the change, and its gist."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.domain.change import Change
from app.domain.text import Phrase
from app.review.findings import shorten
from app.review.summary.bodies import line_counts
from app.review.summary.files import role_of
from app.review.summary.repeats import Repeat
from app.review.summary.wording import NOTHING, clauses, code, common_folder, file_count, join, names, say

MAX_TITLE = 150


@dataclass
class Headline:
    """Names of folders and symbols, the weightiest first."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    repeat: Repeat | None = None


def paragraph(change: Change, headline: Headline) -> Phrase:
    # Some forges put the pull request's number before the title of its commit.
    title = shorten(re.sub(r"^![0-9]+ +", "", change.title).strip().rstrip(".。"), MAX_TITLE)
    sentences = [say("“{title}”. ", "“{title}”。", title=title) if title else None, _extent(change)]
    if gist := _gist(headline):
        sentences.append(say(" It {what}.", "主要{what}。", what=clauses(gist[:2])))
    roles = {role_of(file.path) for file in change.files}
    if roles == {"docs"}:
        sentences.append(say(" Only documentation is changed.", "仅改动文档。"))
    elif roles == {"test"}:
        sentences.append(say(" Only tests are changed.", "仅改动测试。"))
    elif gist and "code" in roles and "test" not in roles:
        sentences.append(say(" No test is changed.", "未改动测试。"))
    return join(sentences, NOTHING)


def _extent(change: Change) -> Phrase:
    paths = [file.path for file in change.files]
    hunks = [hunk for file in change.files for hunk in file.hunks]
    return say(
        "This change touches {files} ({lines}){place}.",
        "本次变更涉及 {files}（{lines}）{place}。",
        files=file_count(len(paths)) if len(paths) > 1 else code(paths[0]),
        lines=line_counts(sum(len(hunk.new) for hunk in hunks), sum(len(hunk.old) for hunk in hunks)),
        place=_place(paths) if len(paths) > 1 else NOTHING,
    )


def _gist(headline: Headline) -> list[Phrase]:
    gist = [
        say(en, zh, names=names(items, 2))
        for en, zh, items in (
            ("adds {names}", "新增 {names}", headline.added),
            ("changes {names}", "修改 {names}", headline.changed),
            ("removes {names}", "删除 {names}", headline.removed),
        )
        if items
    ]
    if headline.repeat:
        files = file_count(len(headline.repeat.paths))
        gist.insert(0, say("makes one edit in {files}", "在 {files}中做相同改动", files=files))
    return gist


def _place(paths: Sequence[str]) -> Phrase:
    if folder := common_folder(paths):
        return say(", all in {folder}", "，均位于 {folder}", folder=code(folder))
    if folder := common_folder(path for path in paths if role_of(path) == "code"):
        return say(", with its source in {folder}", "，源码改动位于 {folder}", folder=code(folder))
    tops = Counter(path.partition("/")[0] + "/" for path in paths if "/" in path)
    if len(tops) < 2:
        return NOTHING
    return say(
        ", across {folders}", "，分布在 {folders}", folders=names((top for top, _ in tops.most_common()), 3)
    )
