"""The names in a stretch of code that are worth looking up."""

import builtins
import keyword
import re
from typing import NamedTuple

WORD = re.compile(r"[A-Za-z_]\w{2,}", re.ASCII)
_EVERYWHERE = (
    "self cls args kwargs main init run call name data size value result begin end std auto bool char const "
    "double enum float long short signed unsigned sizeof static struct switch template typename void NULL "
    "nullptr static_cast reinterpret_cast const_cast dynamic_cast defined push_back emplace_back empty c_str "
    "make_shared make_unique printf malloc free memcpy memset strlen strcmp func function var let"
)
# Too common for a search to tell anything.
COMMON = frozenset(_EVERYWHERE.split()).union(keyword.kwlist, *map(dir, (builtins, str, list, dict, set)))

_COMMENT = re.compile(r"(?:(?:^|\s)(?://|#\s|/\*)|^[ \t]*\*\s).*", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from \S+ import|import|#\s*include)\b.*", re.MULTILINE)
_CHAIN = re.compile(r"(\b[A-Za-z_]\w*|(?<=[)\]])(?=[.-]))((?:(?:\.|->)\w+)*)((?:<[\w:, ]*>)?\()?", re.ASCII)
_DEFINED = re.compile(
    r"^\s*(?:(?:async )?def|class|struct|enum|func|fn|function|#\s*define) +(\w+)|^(\w+) = "
    r"|^\w[^(=\n]*[ *&:](\w+)\(",
    re.MULTILINE,
)


class Use(NamedTuple):
    name: str
    # What it is a member of: the start of its chain, such as `torch` in `torch.nn.Linear`. Empty for none.
    owner: str
    called: bool


def used_names(code: str) -> list[Use]:
    """Calls first, and no local variable."""
    uses: dict[str, Use] = {}
    for first, rest, call in dict.fromkeys(_CHAIN.findall(_COMMENT.sub("", _IMPORT.sub("", code)))):
        names = [first, *re.findall(r"\w+", rest)]
        for place, name in enumerate(names):
            owner = "" if not place else first if first and (first != "self" or place == 1) else "?"
            called = bool(call) and place == len(names) - 1
            if is_telling(name) and (called or owner or name[0].isupper() or name.endswith("_")):
                uses.setdefault(name, Use(name, owner, called))
    return sorted(uses.values(), key=lambda use: not use.called)


def defined_names(code: str) -> list[str]:
    return [name for groups in _DEFINED.findall(code) if is_telling(name := "".join(groups))]


def is_telling(name: str) -> bool:
    return bool(WORD.fullmatch(name)) and name not in COMMON and not name.startswith(("__", "test_"))
