"""Putting sentences together in both languages at once."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from app.domain.text import Phrase

NOTHING = Phrase("", "")
_COMMA = Phrase(", ", "、")
_SEMICOLON = Phrase("; ", "；")


def say(en: str, zh: str, /, **values: object) -> Phrase:
    """A value that is a Phrase fills its blank in the matching language."""
    english = en.format_map({key: v.en if isinstance(v, Phrase) else v for key, v in values.items()})
    chinese = zh.format_map({key: v.zh if isinstance(v, Phrase) else v for key, v in values.items()})
    # A blank is spaced for a code span, but a list may end in a counting word.
    return Phrase(english, re.sub(r"(?:(?<=\d 个)|(?<=个文件)) (?=[一-鿿])", "", chinese))


def join(parts: Iterable[Phrase | None], separator: Phrase = _COMMA) -> Phrase:
    present = [part for part in parts if part and part != NOTHING]
    return Phrase(separator.en.join(p.en for p in present), separator.zh.join(p.zh for p in present))


def clauses(parts: Iterable[Phrase | None]) -> Phrase:
    return join(parts, _SEMICOLON)


def inside(name: Phrase, what: Phrase) -> Phrase:
    gap = " " * what.zh[:1].isascii()
    return say("{name}: {what}", "{name} 中{gap}{what}", name=name, gap=gap, what=what)


def code(text: str) -> Phrase:
    span = "`" + " ".join(text.replace("`", "").split()) + "`"
    return Phrase(span, span)


def names(items: Iterable[str], limit: int = 4) -> Phrase:
    unique = list(dict.fromkeys(items))
    return some([code(item) for item in unique[:limit]], len(unique))


def some(shown: Sequence[Phrase], total: int) -> Phrase:
    if total <= len(shown):
        return join(shown)
    return say(
        "{shown} and {more} more",
        "{shown} 等 {total} 个",
        shown=join(shown),
        more=total - len(shown),
        total=total,
    )


def counted(count: int, en: str, zh: str) -> Phrase:
    return Phrase(f"{count:,} {en}{'s' * (count != 1)}", f"{count:,} {zh}")


def file_count(count: int) -> Phrase:
    return counted(count, "file", "个文件")


def file_names(paths: Sequence[str], limit: int = 3) -> Phrase:
    """Bare names, or a count and a folder when there are too many to tell apart."""
    short = [short_path(path) for path in paths]
    if len(paths) <= limit:
        shared = len(common_folder(paths))
        return names(short if len(set(short)) == len(short) else [path[shared:] for path in paths], limit)
    values = {"files": file_count(len(paths)), "names": join(map(code, list(dict.fromkeys(short))[:2]))}
    if folder := common_folder(paths):
        return say(
            "{files} in {folder}, such as {names}",
            "{folder} 下的 {names} 等 {files}",
            folder=code(folder),
            **values,
        )
    return say("{files}, such as {names}", "{names} 等 {files}", **values)


def distinct_names(paths: Sequence[str]) -> dict[str, str]:
    """For each path, a short ending that no other has."""
    endings = {
        path: (short_path(path), "/".join(path.split("/")[-2:]), "/".join(path.split("/")[-3:]))
        for path in paths
    }
    uses = Counter(ending for options in endings.values() for ending in set(options))
    return {
        path: next((each for each in options if uses[each] == 1), path) for path, options in endings.items()
    }


def short_path(path: str) -> str:
    """The name, with its folder where every folder has a file of that name."""
    parts = path.split("/")
    everywhere = parts[-1].startswith(
        ("__init__.", "CMakeLists.", "README", "utils.", "index.", "mod.rs", "Makefile")
    )
    return "/".join(parts[-2:]) if everywhere else parts[-1]


def common_folder(paths: Iterable[str]) -> str:
    """With its trailing slash, or empty for the root."""
    shared = posixpath.commonprefix(list(paths))
    return shared[: shared.rfind("/") + 1]
