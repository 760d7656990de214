"""What a change does, told from its symbols and its diff, with no model."""

from collections.abc import Iterator, Sequence, Set

from app.domain.change import SUBMODULE_MODE, FileChange
from app.domain.review import Point, Summary
from app.domain.text import Phrase
from app.review.context import ReviewContext
from app.review.findings import presentable
from app.review.summary import layout, source_code, support
from app.review.summary.files import FileStory
from app.review.summary.paragraph import Headline, paragraph
from app.review.summary.repeats import take_repeats
from app.review.summary.signatures import signature_points, take_signatures
from app.review.summary.wording import clauses, distinct_names, file_names, join, say

# One screen.
MAX_POINTS = 10
MAX_CHARACTERS = 2400
MAX_EDITED_FILES_TOLD = 4
# Only a few symbols are shown, so only the files with the largest edits are parsed.
MAX_PARSED = 30
# A repeated edit in this many files is what the change is about.
LEADING_REPEAT = 5


def summarise(context: ReviewContext, generated: Set[str]) -> Summary:
    files = context.change.files
    if not files:
        return Summary(Phrase("Nothing is changed.", "没有任何改动。"))
    names = distinct_names([file.path for file in files])
    texts = (file for file in context.files if file.path not in generated)
    stories = {file.path: FileStory(file, names[file.path], context.cache) for file in texts}
    new_folders = layout.whole_folders((file.path for file in files if not file.old), context.base)
    gone_folders = layout.whole_folders((file.path for file in files if not file.new), context.head)
    in_folders = {path for paths in (new_folders | gone_folders).values() for path in paths}
    loose = [file for file in files if file.path not in in_folders]
    edited = [stories[f.path] for f in loose if f.path in stories and f.new and (f.hunks or not f.old)]
    headline = Headline(added=list(new_folders), removed=list(gone_folders))
    first = [
        *layout.added_folders(new_folders, stories),
        *layout.removed_folders(gone_folders),
        *layout.moves(files),
        *layout.submodules(files),
    ]
    last = list(layout.removed_files([file.path for file in loose if not file.new]))
    room = MAX_POINTS - len(first) - len(last)
    details = _details(context, [story for story in edited if not story.is_cosmetic], headline, room)
    points = [*_one_screen(first + details + last), *_set_aside(loose, stories, generated)]
    return Summary(
        presentable(paragraph(context.change, headline)),
        tuple(Point(presentable(point.label), presentable(point.detail)) for point in points),
    )


def _details(
    context: ReviewContext, edited: Sequence[FileStory], headline: Headline, room: int
) -> list[Point]:
    by_size = sorted(edited, key=lambda story: -story.size)
    sources = [story for story in by_size if story.role == "code"]
    parsed = sources[:MAX_PARSED]
    signatures = take_signatures(parsed)
    repeats = take_repeats(edited)
    added, removed, moved = source_code.come_and_gone(parsed, {repeat.edit for repeat in repeats})
    changed = [new for story in parsed for _, new, _ in source_code.edited_symbols(story)]
    changed += (new for _, _, new in signatures)
    tests = [story for story in by_size if story.role == "test"]
    leading = [repeat for repeat in repeats if len(repeat.paths) >= LEADING_REPEAT]
    headline.repeat = leading[0] if leading and len(leading[0].paths) * 2 >= len(edited) else None
    headline.added += (symbol.name for _, symbol in added)
    headline.changed += (symbol.name for symbol in changed)
    headline.removed += (symbol.name for _, symbol in removed)
    before = [
        *(repeat.point() for repeat in leading),
        *source_code.additions(added, parsed),
        *signature_points(signatures, parsed + tests[:MAX_PARSED], context.head),
        *source_code.removals(removed, moved, parsed),
        *(repeat.point() for repeat in repeats if repeat not in leading),
    ]
    after = [
        *support.tests([story for story in tests if story.pieces], [symbol for _, symbol in added] + changed),
        *support.other_files([story for story in edited if story.pieces or not story.file.old]),
    ]
    room = min(max(room - len(before) - len(after), 1), MAX_EDITED_FILES_TOLD)
    unparsed = [story.path for story in sources[MAX_PARSED:] if story.pieces]
    return [*before, *source_code.modifications(parsed, unparsed, room), *after]


def _one_screen(points: list[Point]) -> list[Point]:
    shown: list[Point] = []
    used = 0
    for point in points[:MAX_POINTS]:
        used += len(point.label.zh) + len(point.detail.zh)
        if used > MAX_CHARACTERS and shown:
            break
        shown.append(point)
    if rest := points[len(shown) :]:
        shown.append(rest[0] if len(rest) == 1 else Point(say("Also", "此外"), join(p.label for p in rest)))
    return shown


def _set_aside(
    files: Sequence[FileChange], stories: dict[str, FileStory], generated: Set[str]
) -> Iterator[Point]:
    cosmetic, modes, unread = [], [], []
    for file in files:
        if not file.new or file.path in generated or (file.old and file.old.mode == SUBMODULE_MODE):
            continue
        if file.old and file.old.blob == file.new.blob:
            modes += [file.path] * (file.old.mode != file.new.mode)
        elif file.path not in stories:
            unread.append(file.path)
        elif stories[file.path].is_cosmetic:
            cosmetic.append(file.path)
    groups = (
        ("only layout or comments in {files}", "仅改格式或注释的 {files}", cosmetic),
        ("generated or vendored: {files}", "生成或第三方的 {files}", sorted(generated)),
        ("only the mode of {files}", "仅改权限的 {files}", modes),
        ("not text, or too large: {files}", "非文本或过大的 {files}", unread),
    )
    if parts := [say(en, zh, files=file_names(paths)) for en, zh, paths in groups if paths]:
        yield Point(say("Set aside", "未展开"), clauses(parts))
