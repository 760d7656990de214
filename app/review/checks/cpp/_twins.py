"""Names that differ in one word, such as `rowCount` and `colCount`."""

import re
from functools import lru_cache

from app.review.syntax.cpp_expressions import NAME_PART, words


@lru_cache(maxsize=4096)
def swapped_word(old: str, new: str) -> tuple[str, str] | None:
    one, other = words(old), words(new)
    different = {pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]}
    return different.pop() if len(one) == len(other) and len(different) == 1 else None


def respelled(name: str, old: str, new: str) -> str:
    """With one word in place of another, in the same case."""

    def swap(found: re.Match[str]) -> str:
        part = found[0]
        if part.lower() != old:
            return part
        return new if part.islower() else new.upper() if name.isupper() else new.capitalize()

    return NAME_PART.sub(swap, name)
