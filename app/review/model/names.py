"""The names in a stretch of code that are worth looking up."""

import builtins
import keyword
import re
from collections.abc import Iterator

WORD = re.compile(r"[A-Za-z_]\w{2,}", re.ASCII)
_EVERYWHERE = (
    "self cls args kwargs main init run call name data size value result begin end std auto bool char const "
    "double enum float long short signed unsigned sizeof static struct switch template typename void NULL "
    "nullptr static_cast reinterpret_cast const_cast dynamic_cast defined push_back emplace_back empty c_str "
    "make_shared make_unique printf malloc free memcpy memset strlen strcmp func function var let"
)
# Too common for a search to tell anything.
COMMON = frozenset(_EVERYWHERE.split()).union(keyword.kwlist, *map(dir, (builtins, str, list, dict, set)))

_COMMENT = re.compile(r"(?:^|\s)(?://|#\s|/\*|\*\s).*", re.MULTILINE)
_USE = re.compile(
    r"(?P<reach>\bself\.|\.|->)?\b(?P<name>[A-Za-z_]\w{2,})(?P<call>(?:<[\w:, ]*>)?\()?", re.ASCII
)
_DEFINED = re.compile(
    r"^\s*(?:(?:async )?def|class|struct|enum|func|fn|function|#\s*define) +(\w+)|^(\w+) = "
    r"|^\w[^(=\n]*[ *&:](\w+)\(",
    re.MULTILINE,
)


def used_names(code: str) -> Iterator[tuple[str, str]]:
    """Each with what leads to it, such as `self.`. Calls come first, and local variables not at all."""
    uses = [use for use in _USE.findall(_COMMENT.sub("", code)) if use[1] not in COMMON]
    for reach, name, call in sorted(dict.fromkeys(uses), key=lambda use: not use[2]):
        if call or reach or name[0].isupper() or name.endswith("_"):
            yield name, reach


def defined_names(code: str) -> list[str]:
    return [name for groups in _DEFINED.findall(code) if is_telling(name := "".join(groups))]


def is_telling(name: str) -> bool:
    return bool(WORD.fullmatch(name)) and name not in COMMON and not name.startswith(("__", "test_"))
