"""Perl patterns for `git grep`. It reads each file once for each pattern, so many words must become one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

# Keeps an expression within the size that PCRE compiles.
WORDS_PER_PATTERN = 1000
_ASCII_WORD = re.compile(r"\w", re.ASCII)


def whole_words(words: Iterable[str]) -> Iterator[str]:
    """Patterns that between them match any of the words, or phrases, but not as part of a longer word."""
    ordered = sorted(set(words) - {""})
    for start in range(0, len(ordered), WORDS_PER_PATTERN):
        batch = ordered[start : start + WORDS_PER_PATTERN]
        for edge, group in groupby(batch, lambda word: _edge(word[0])):
            yield edge + any_of([[*map(re.escape, word), _edge(word[-1])] for word in group])


def any_of(words: Sequence[Sequence[str]]) -> str:
    """Sorted words as an expression that shares their beginnings, and so is as quick for many as for few."""
    if len(words) == 1:
        return "".join(words[0])
    branches = [
        first + any_of([word[1:] for word in group])
        for first, group in groupby(words, lambda word: "".join(word[:1]))
    ]
    # The longest must be tried first, since older PCRE never goes back into a called group.
    return f"(?:{'|'.join(reversed(branches))})" if len(branches) > 1 else branches[0]


def _edge(letter: str) -> str:
    return r"\b" if _ASCII_WORD.match(letter) else ""
