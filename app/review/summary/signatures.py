"""Changed signatures, and what became of their callers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from app.domain.review import Point
from app.domain.text import Phrase
from app.review.context import Snapshot
from app.review.summary.edits import in_context, squeezed
from app.review.summary.files import FileStory
from app.review.summary.wording import clauses, code, file_names, join, names, say
from app.review.syntax.symbols import Symbol

TOLD_SINGLY = 3
SEARCHED_FILES = 1200

Resigned = tuple[FileStory, Symbol, Symbol]


def take_signatures(stories: Sequence[FileStory]) -> list[Resigned]:
    """Also takes their lines out of the stories. A prototype and its definition count once."""
    found: dict[str, Resigned] = {}
    for story in stories:
        for old, new in story.symbols.changed:
            if squeezed(old.signature) != squeezed(new.signature):
                found.setdefault(new.name, (story, old, new))
                heads = _heading(story.old_lines, old), _heading(story.new_lines, new)
                story.pieces = [rest for piece in story.pieces if (rest := piece.without(*heads)).size]
    return sorted(found.values(), key=lambda each: _parameters(each[1]).keys() == _parameters(each[2]).keys())


def signature_points(
    changes: Sequence[Resigned], stories: Sequence[FileStory], head: Snapshot
) -> Iterator[Point]:
    """Functions that change in the same way are told together."""
    alike = defaultdict(list)
    for story, old, new in changes:
        alike[_difference(old, new)].append((story, new))
    groups = sorted(alike.items(), key=lambda item: -len(item[1]))
    singly = groups if len(groups) <= TOLD_SINGLY else groups[: TOLD_SINGLY - 1]
    for difference, members in singly:
        changed = [symbol.name for _, symbol in members]
        updated = [
            user for _, symbol in members[:10] for user in users(symbol, stories) if user not in changed
        ]
        callers = say("callers updated: {names}", "已同步修改调用方 {names}", names=names(updated, 3))
        detail = [
            difference,
            callers if updated else None,
            _left_alone(*members[0], stories, head) if len(members) == 1 else None,
        ]
        yield Point(say("Signature of {names}", "签名变更 {names}", names=names(changed, 2)), clauses(detail))
    if rest := [symbol.name for _, members in groups[len(singly) :] for _, symbol in members]:
        yield Point(say("Other signatures changed", "其他签名变更"), names(rest))


def _heading(lines: list[str], symbol: Symbol) -> range:
    """The lines before the body."""
    numbers = range(symbol.line, min(symbol.end_line, len(lines)) + 1)
    last = next((n for n in numbers if lines[n - 1].rstrip().endswith(("{", ":", ";"))), symbol.line - 1)
    return range(symbol.line, last + 1)


def users(symbol: Symbol, stories: Sequence[FileStory]) -> list[str]:
    """The other symbols whose changed lines name this one."""
    mention = re.compile(rf"\b{re.escape(_called_as(symbol))}\b")
    around = (
        story.enclosing(number)
        for story in stories
        for hunk in story.file.diff.hunks
        for number in hunk.new
        if number <= len(story.new_lines) and mention.search(story.new_lines[number - 1])
    )
    others = (
        user for user in around if user and user.short_name != symbol.short_name and user.kind != "class"
    )
    return list(dict.fromkeys(user.name for user in others))


def _called_as(symbol: Symbol) -> str:
    return symbol.owner.rpartition(".")[2] if symbol.short_name == "__init__" else symbol.short_name


def _left_alone(
    story: FileStory, symbol: Symbol, stories: Sequence[FileStory], head: Snapshot
) -> Phrase | None:
    name = _called_as(symbol)
    # A plain word such as `run` or `Init` is mentioned everywhere, and mostly means something else.
    if not re.search(r"[a-z](_[a-z]|[A-Z])", name):
        return None
    language = story.file.new and story.file.new.language
    mentions = head.paths_mentioning([name], [head.pathspec_near(story.path, SEARCHED_FILES)])
    untouched = set(mentions) - {each.path for each in stories}
    sources = head.read(sorted(untouched)[:50]).values()
    paths = [source.path for source in sources if source.language == language and f"{name}(" in source.text]
    if not paths:
        return None
    return say("also named in {files}, unchanged", "未改动的 {files} 中也有同名调用", files=file_names(paths))


def _difference(old: Symbol, new: Symbol) -> Phrase:
    before, after = _parameters(old), _parameters(new)
    added = [text for name, text in after.items() if name not in before]
    dropped = [name for name in before if name not in after]
    parts = [
        say("new parameter {names}", "新增参数 {names}", names=names(added, 3)) if added else None,
        say("drops {names}", "去掉参数 {names}", names=names(dropped, 3)) if dropped else None,
    ]
    altered = [(before[name], text) for name, text in after.items() if before.get(name, text) != text]
    for was, now in altered[:2]:
        parts.append(in_context(was, now).in_words())
    was, now = (symbol.signature.partition(") -> ")[2] for symbol in (old, new))
    if now and was != now:
        parts.append(say("returns {type}", "返回类型改为 {type}", type=code(now)))
    if not any(parts):
        parts.append(in_context(old.signature, new.signature).in_words())
    return join(parts, Phrase(", ", "，"))


def _parameters(symbol: Symbol) -> dict[str, str]:
    """Each parameter's text, by its name."""
    parts, depth = [""], 0
    for letter in symbol.signature.replace("->", "→")[1:]:
        depth += (letter in "([{<") - (letter in ")]}>")
        if depth < 0:
            break
        if letter == "," and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    declared = {
        part.strip(): re.findall(r"\w+", re.split(r"=|(?<!:):(?!:)|\[\w*\]$", part)[0]) for part in parts
    }
    return {words[-1]: text for text, words in declared.items() if words}
