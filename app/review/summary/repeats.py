"""One edit made in many places, said once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.domain.review import Point
from app.review.summary.edits import Edit, essence, line_pairs, squeezed
from app.review.summary.files import FileStory, Piece
from app.review.summary.wording import clauses, counted, file_names, names, say, short_path

MAX_REPEATS = 3
# An edit must be this share of the commonest one to be worth its own line.
MIN_SHARE = 0.1
# One that stays within a file or two must be this share of all the lines changed.
MIN_SHARE_OF_LINES = 0.04
PLACES_NAMED = 4


@dataclass(frozen=True)
class Repeat:
    edit: Edit
    # Each with its line in the new file, if it has one.
    places: list[tuple[FileStory, int | None]]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(story.path for story, _ in self.places))

    def is_worth_telling(self, lines_changed: int) -> bool:
        old, new = self.edit.old, self.edit.new
        renames = old.isidentifier() and new.isidentifier() and min(len(old), len(new)) > 2
        if len(old + new) < 6 and (old + new).isascii():
            return False
        # Two copies of one file are not many places.
        if len({short_path(path) for path in self.paths}) >= 3 or len(self.paths) >= 6:
            return True
        weighty = len(self.places) >= MIN_SHARE_OF_LINES * lines_changed
        return weighty and (renames or (len(self.places) >= 4 and bool(old and new) and self.edit.fits))

    def point(self) -> Point:
        values = {"count": counted(len(self.places), "place", "处"), "files": file_names(self.paths)}
        few = self.places if len(self.places) <= PLACES_NAMED else []
        if inside := [symbol.name for story, line in few if line and (symbol := story.enclosing(line))]:
            where = say(
                "in {symbols} of {files}", "位于 {files} 的 {symbols}", symbols=names(inside), **values
            )
        else:
            where = say("in {files}", "涉及 {files}", **values)
        return Point(
            say("The same edit in {count}", "{count}相同改动", **values),
            clauses([self.edit.in_words(), where]),
        )


def take_repeats(stories: Sequence[FileStory]) -> list[Repeat]:
    """Also takes the lines that they explain out of the stories, so that nothing is said twice."""
    places: dict[Edit, list[tuple[FileStory, int | None]]] = defaultdict(list)
    for story in stories:
        for piece in story.pieces if story.file.old else ():
            for part, edits in _parts(piece):
                for edit in edits:
                    places[edit].append((story, min(part.new, default=None)))
    repeats = [Repeat(edit, found) for edit, found in places.items() if len(found) > 1]
    size = sum(story.size for story in stories)
    ranked = sorted((r for r in repeats if r.is_worth_telling(size)), key=lambda repeat: -len(repeat.places))
    told = [
        repeat for repeat in ranked[:MAX_REPEATS] if len(repeat.places) >= MIN_SHARE * len(ranked[0].places)
    ]
    known = {repeat.edit for repeat in told}
    for story in {story for repeat in told for story, _ in repeat.places}:
        story.pieces = [rest for piece in story.pieces for rest in _unexplained(piece, known)]
    return told


def _parts(piece: Piece) -> Iterator[tuple[Piece, list[Edit]]]:
    pairs = list(line_pairs([*piece.old.values()], [*piece.new.values()]))
    if len(pairs) == 1:
        yield piece, essence(*pairs[0])
    else:
        for old, new, pair in zip(piece.old, piece.new, pairs, strict=True):
            yield Piece({old: piece.old[old]}, {new: piece.new[new]}), essence(*pair)


def _unexplained(piece: Piece, known: set[Edit]) -> list[Piece]:
    parts = (part for part, edits in _parts(piece) if not known.issuperset(edits))
    return [rest for part in parts if (rest := _without_renames(part, known)).size]


def _without_renames(piece: Piece, known: set[Edit]) -> Piece:
    """In a hunk that also adds or drops lines, the others cannot be paired by their place."""
    renames = {edit.old: edit.new for edit in known if edit.old.isidentifier()}
    old, new = dict(piece.old), dict(piece.new)
    numbers = {squeezed(line): number for number, line in new.items()}
    for number, line in piece.old.items():
        renamed = re.sub(r"\w+", lambda word: renames.get(word[0], word[0]), line)
        if renamed != line and (twin := numbers.pop(squeezed(renamed), None)):
            del old[number], new[twin]
    return Piece(old, new)
