"""A few words on what an edit does inside a function or a file."""

import re
from collections.abc import Sequence

from app.domain.text import Phrase
from app.review.summary.edits import SHOWN_WIDTH, Edit, in_context, line_pairs, squeezed
from app.review.summary.files import Piece
from app.review.summary.wording import code, join, names, say

_CALL = re.compile(r"\b([A-Za-z_]\w{2,})(?:<[\w\s:,*]*>)?\(", re.ASCII)
_ASSIGNED = re.compile(r"([A-Za-z_]\w{2,})(?:\[[^\]\n]*\])? [-+*/|&]?= ")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_CONDITION = re.compile(r"^[\s}]*(?:else if|elif|if|#\s*if|#\s*elif)\b(?: constexpr)?\s*(.+?)\s*[:{]\s*$")
# Calls that say nothing about what a change is for.
_COMMONPLACE = re.compile(
    r"for|while|switch|return|sizeof|catch|not|and|elif|defined|len|str|int|bool|float|list|dict|set|tuple|range|print"
    r"|isinstance|enumerate|zip|super|type|min|max|any|all|get|append|format|join|items|keys|values|size|empty|c_str"
    r"|Get\w+"
    r"|begin|end|push_back|emplace_back|to_string|data|move|string|debug|info|warning|error|void|getattr|hasattr|filter|extend|sorted|ToString|\w+_cast|\w*LOG\w*"
)
_AND = Phrase(", ", "，")


def small_edit(pieces: Sequence[Piece]) -> Phrase | None:
    """The edit itself, if it is short enough to quote."""
    if sum(piece.size for piece in pieces) > 8 or any(
        p.old and p.new and p.size > 3 and len(p.old) != len(p.new) for p in pieces
    ):
        return None
    pairs = (pair for piece in pieces for pair in line_pairs([*piece.old.values()], [*piece.new.values()]))
    edits = dict.fromkeys(
        in_context(old, new)
        for old, new in pairs
        if squeezed(old) != squeezed(new) and re.search(r"\w", old + new)
    )
    if 0 < len(edits) <= 2 and all(edit.fits for edit in edits):
        return join((edit.in_words() for edit in edits), _AND)
    return None


def first_line(pieces: Sequence[Piece]) -> Phrase:
    """A sample of the lines added or, if there are none, of those removed."""
    added = [line.strip() for piece in pieces for line in piece.new.values()]
    removed = [line.strip() for piece in pieces for line in piece.old.values()]
    sample = next((line for line in added or removed if line not in (removed if added else ())), "")
    edit = Edit("", sample) if added else Edit(sample, "")
    if not re.search(r"\w", sample):
        return size_of(pieces)
    return say("{edit} and more ({size})", "{edit} 等（{size}）", edit=edit.in_words(), size=size_of(pieces))


def what_changed(pieces: Sequence[Piece], old_text: str, new_text: str) -> Phrase:
    """The edit itself or, failing that, how it changes the conditions and calls of the code around it."""
    added = [line[:300] for piece in pieces for line in piece.new.values()]
    removed = [line[:300] for piece in pieces for line in piece.old.values()]
    facts = _facts(added, removed, old_text, new_text)
    return small_edit(pieces) or (join(facts, _AND) if facts else first_line(pieces))


def size_of(pieces: Sequence[Piece]) -> Phrase:
    return line_counts(sum(len(piece.new) for piece in pieces), sum(len(piece.old) for piece in pieces))


def line_counts(added: int, removed: int) -> Phrase:
    return say("+{added:,} −{removed:,} lines", "+{added:,} −{removed:,} 行", added=added, removed=removed)


def _facts(added: list[str], removed: list[str], old_text: str, new_text: str) -> list[Phrase]:
    if squeezed(_STRING.sub("", "".join(added))) == squeezed(
        _STRING.sub("", "".join(removed))
    ) and '"' in "".join(added):
        return [say("changes only the text of strings", "仅修改字符串内容")]
    facts = []
    if conditions := _conditions(added, old_text):
        facts.append(say("tests {what}", "增加判断 {what}", what=code(conditions[0])))
    elif conditions := _conditions(removed, new_text):
        facts.append(say("no longer tests {what}", "去掉判断 {what}", what=code(conditions[0])))
    if calls := _calls(added, old_text + "".join(fact.en for fact in facts)):
        facts.append(say("now calls {names}", "新调用 {names}", names=names(calls, 2)))
    if calls := _calls(removed, new_text):
        facts.append(say("no longer calls {names}", "不再调用 {names}", names=names(calls, 2)))
    if not facts and (assigned := _ASSIGNED.findall("\n".join(added))):
        facts.append(say("changes what goes into {names}", "调整 {names} 的取值", names=names(assigned, 2)))
    if not facts and (calls := _calls(added, "")):
        facts.append(say("changes calls to {names}", "调整对 {names} 的调用", names=names(calls, 2)))
    return facts[:2]


def _conditions(lines: list[str], other_side: str) -> list[str]:
    known = squeezed(other_side)
    found = (match[1] for line in lines if len(line) < 200 and (match := _CONDITION.match(line)))
    bare = (text[1:-1] if re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)", text) else text for text in found)
    return [text for text in bare if len(text) <= SHOWN_WIDTH and squeezed(text) not in known]


def _calls(lines: list[str], other_side: str) -> list[str]:
    known = set(re.findall(r"\w+", other_side))
    called = _CALL.findall(_STRING.sub("", "\n".join(lines)))
    return [name for name in called if name not in known and not _COMMONPLACE.fullmatch(name)]
