"""What a C or C++ file sees through its includes, found by text: parsing each header would cost too much."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from app.review.context import Snapshot
from app.review.source import Source
from app.review.syntax.cpp_text import DIRECTIVE, bare_code

INCLUDE_DEPTH = 4
INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)[">]')
_QUALIFIERS = re.compile(
    r"\b(?:const|constexpr|volatile|struct|enum|static|inline|typename|mutable|extern|virtual)\b|\bstd::|&"
)
_TYPE_BEFORE = re.compile(
    r"(?:[;{}(,\n]|\w:(?!:)|template\s*<[^;]*>)\s*"
    r"(?:(?:const|constexpr|static|inline|extern|struct|enum|virtual|mutable|__\w+__|[A-Z]+_[A-Z_]+)\s+)*"
    r"((?:(?:unsigned|signed|long|short)\s+)*[A-Za-z_][\w:]*(?:<[^;(){}]*>)?(?:\s+const)?[\s*&]+)(?:\w+::)?\Z"
)
_MACRO = re.compile(r"\s*(\w+)(\([^)]*\))?(.*)", re.DOTALL)
_NAME = re.compile(r"(?<![\w.])(?<!->)\w+")
_BRACE = re.compile(r"[{}]")
_RECORD_HEAD = re.compile(r"\s*(?:final\s*)?(?::[^;{()]*)?\{")
_NOT_TYPES = {"return", "else", "goto", "case", "delete", "new", "throw", "do", "", "define", "sizeof"}


def plain_type(text: str) -> str:
    """`const std::string &` is `string`."""
    return re.sub(r" ?([*<>,\[]) ?", r"\1", " ".join(_QUALIFIERS.sub(" ", text).split()))


def record_name(type_: str) -> str:
    """`shared_ptr<app::Pool<int>>` and `app::Pool*` are `app::Pool`."""
    return re.split(r"[<>*]", re.sub(r"^(?:shared|unique)_ptr<", "", type_))[0]


class Headers:
    """Matches `#include` lines to the repository's files, with no knowledge of the build."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in snapshot.tree:
            self._by_name[path.rpartition("/")[2]].append(path)
        self._resolved: dict[str, list[str | None]] = {}

    def included_by(self, source: Source) -> list[str | None]:
        """None stands for a header from outside the repository."""
        if source.path not in self._resolved:
            names = INCLUDE.findall(source.text)
            self._resolved[source.path] = [self.resolve(source.path, name) for name in names]
        return self._resolved[source.path]

    def seen_from(self, sources: Iterable[Source], depth: int = INCLUDE_DEPTH) -> dict[str, list[Source]]:
        """For each file, itself and then its headers, nearest first."""
        seen = {source.path: {source.path: source} for source in sources}
        for _ in range(depth):
            wanted = {
                path: [
                    name
                    for each in known.values()
                    for name in self.included_by(each)
                    if name and name not in known
                ]
                for path, known in seen.items()
            }
            read = self.snapshot.read({name for names in wanted.values() for name in names})
            for path, names in wanted.items():
                seen[path] |= {name: read[name] for name in names if name in read}
        return {path: list(known.values()) for path, known in seen.items()}

    def resolve(self, includer: str, name: str) -> str | None:
        if (beside := path_beside(includer, name)) in self.snapshot.tree:
            return beside
        tail = "/" + re.sub(r"^(?:\.\.?/)+", "", name)
        matches = [
            path for path in self._by_name.get(tail.rpartition("/")[2], ()) if f"/{path}".endswith(tail)
        ]
        return max(matches, key=lambda path: len(posixpath.commonprefix([path, includer])), default=None)


@lru_cache(maxsize=2)
def headers_of(snapshot: Snapshot) -> Headers:
    return Headers(snapshot)


class Declarations:
    """Looks names up in a file and its headers. A name declared in several ways has no answer."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._found: dict[tuple[str, bool], list[tuple[str, str, int]]] = {}
        self._members: dict[str, Declarations] = {}

    def members_of(self, type_: str) -> "Declarations":
        """What the body of a class or struct declares itself. It has no sources if none is in sight."""
        name = record_name(type_).rpartition("::")[2]
        if name not in self._members:
            bodies = (
                _block(code, head.end())
                for code, at in (self._mentions(name) if name else ())
                if code[max(0, at - 12) : at].rstrip().endswith(("class", "struct"))
                and (head := _RECORD_HEAD.match(code, at + len(name)))
            )
            self._members[name] = Declarations([Source("", "", body) for body in bodies])
        return self._members[name]

    def type_of(self, name: str, called: bool = False) -> str:
        """A variable's or field's type, or what a function returns."""
        # Another function's parameter is never what a name means here.
        declared = self._declarations(name, called)
        found = {type_ for type_, code, end in declared if code[end] not in ",)"}
        return found.pop() if len(found) == 1 else ""

    def parameters_of(self, name: str) -> set[str]:
        """The text of each parameter list that the name is declared with."""
        lists = (
            re.compile(r"\s*\(([^()]*)\)").match(code, end) for _, code, end in self._declarations(name, True)
        )
        return {" ".join(found[1].split()) if found else "..." for found in lists}

    def declares(self, name: str) -> bool:
        return any(self._declarations(name, called) for called in (False, True))

    def defines_macro(self, name: str) -> bool:
        return bool(name) and self._follows(name, ("define",))

    def is_in_macro(self, name: str) -> bool:
        """Whether a macro has the name, other than as its own parameter."""
        texts = (bare_code(source.text) for source in self.sources if name in source.text)
        return any(name in names_in_macros(text) for text in texts)

    def has_no_base(self, record: str) -> bool:
        head = re.compile(rf"\b(?:class|struct)\s+{re.escape(record.rpartition('::')[2])}\s*\{{")
        return any(head.search(source.text) for source in self.sources)

    def returns_reference(self, name: str) -> bool:
        return self._follows(name, ("&",))

    def defines_record(self, name: str) -> bool:
        return bool(name) and self._follows(name.rpartition("::")[2], ("class", "struct"))

    def _follows(self, name: str, keywords: tuple[str, ...]) -> bool:
        return any(
            code[max(0, at - 12) : at].rstrip().endswith(keywords) for code, at in self._mentions(name)
        )

    def _mentions(self, name: str) -> Iterator[tuple[str, int]]:
        pattern = _word(name)
        for source in self.sources:
            if name in source.text:
                code = bare_code(source.text)
                yield from ((code, found.start()) for found in pattern.finditer(code))

    def _declarations(self, name: str, called: bool) -> list[tuple[str, str, int]]:
        """Each one's type, with the code that holds it and where the name ends there."""
        if (name, called) not in self._found:
            self._found[name, called] = list(self._search(name, called))
        return self._found[name, called]

    def _search(self, name: str, called: bool) -> Iterator[tuple[str, str, int]]:
        for code, start in self._mentions(name):
            end = start + len(name)
            after = code[end : end + 20].lstrip()[:1]
            if after not in ("(" if called else ";=,)[{:") or code[start - 1] not in " \t\n*&:":
                continue
            before = code[max(0, start - 120) : start] if start > 120 else "\n" + code[:start]
            if before.rstrip()[-1:] in "(,=;{}+-!|?<" or not (found := _TYPE_BEFORE.search(before)):
                continue
            if (type_ := plain_type(found[1])).rstrip("*") not in _NOT_TYPES:
                yield type_ + ("[]" if after == "[" else ""), code, end


@lru_cache(maxsize=512)
def names_in_macros(code: str) -> set[str]:
    """The macros' own names, and those that they bring to the place of use."""
    macros = (_MACRO.match(found[2]) for found in DIRECTIVE.finditer(code) if found[1] == "define")
    return {
        name
        for macro in filter(None, macros)
        for name in {macro[1], *_NAME.findall(macro[3])} - {*_NAME.findall(macro[2] or "")}
    }


def _block(code: str, start: int) -> str:
    """From just after an opening brace to its partner."""
    depth = 1
    for brace in _BRACE.finditer(code, start):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return code[start : brace.end()]
    return ""


@lru_cache(maxsize=4096)
def _word(name: str) -> re.Pattern[str]:
    # The name comes first, so that the search skips ahead to it.
    return re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)")


def path_beside(includer: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(includer), name))
