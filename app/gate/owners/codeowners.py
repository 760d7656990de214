"""CODEOWNERS. GitHub's has globs and the last match wins; Gitea's has expressions and all apply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from app.domain.errors import Fault, FaultyFile
from app.domain.ownership import PUSHERS, Module, People
from app.gate.owners.patterns import Patterns, glob_expression, not_an_expression
from app.gate.owners.values import LOGIN, fold_name

Dialect = Literal["github", "gitea"]

MAX_BYTES = 3 * 1024 * 1024  # GitHub's own limit
SEARCH_ORDER: dict[Dialect, tuple[str, ...]] = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS"),
    "gitea": ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".github/CODEOWNERS"),
}
DIALECT_BY_PLACE: dict[str, Dialect] = {".github/CODEOWNERS": "github", ".gitea/CODEOWNERS": "gitea"}

WORD = re.compile(r"(?:\\.|\S)+")
GITEA_WORD_OR_COMMENT = re.compile(r"#.*|(?:\\.|[^\s#])+")
GITLAB_SECTION = re.compile(r"\s*\^?\[[^]]+\](\[\d+\])?(\s|$)")
EMAIL = re.compile(r"[^@\s,]+@[^@\s,]+")
TEAM = re.compile(r"[\w.-]+/[\w.-]+")


@dataclass(frozen=True)
class Line:
    path: str
    number: int
    text: str
    pattern: str
    owners: list[str]

    def fault(self, problem: str) -> Fault:
        return Fault(self.path, self.number, problem)


class GitHubRules:
    def __init__(self, path: str, content: bytes, root_name: str, warnings: list[Fault]) -> None:
        self._unowned = Module(root_name, PUSHERS, PUSHERS, path)
        self._modules: list[Module] = []
        self._patterns = Patterns(path)
        for line in _lines(path, content, WORD):
            if GITLAB_SECTION.match(line.text):
                raise FaultyFile(line.fault("GitLab's [sections] are not supported"))
            if line.pattern.startswith("!") or re.search(r"(?<!\\)\[.*\]", line.pattern):
                warnings.append(line.fault("the line is skipped, as on GitHub: ! and [ ] are not supported"))
                continue
            is_root = line.pattern in ("*", "**", "/**", "**/*")
            if not self._patterns.add("" if is_root else _github_expression(line.pattern)):
                raise FaultyFile(line.fault("the pattern is too long"))
            owners = _people(line, warnings, needs_at_sign=True) if line.owners else PUSHERS
            self._modules.append(Module(root_name if is_root else line.pattern, owners, owners, path))
        self._patterns.compile()

    def modules_of(self, path: str) -> Sequence[Module]:
        matches = self._patterns.matching(path)
        return (self._modules[matches[-1]] if matches else self._unowned,)


class GiteaRules:
    def __init__(self, path: str, content: bytes, root_name: str, warnings: list[Fault]) -> None:
        self._unowned = Module(root_name, PUSHERS, PUSHERS, path)
        self._modules: list[Module] = []
        self._negated: set[int] = set()
        self._patterns = Patterns(path)
        for line in _lines(path, content, GITEA_WORD_OR_COMMENT):
            if not line.owners:
                warnings.append(line.fault("the line is skipped, as on Gitea: it names no owner"))
                continue
            pattern = re.sub(r"\\(.)", r"\1", line.pattern)
            expression = pattern.removeprefix("!").removeprefix("/")
            if pattern.endswith("/"):
                problem = f"{pattern} matches no file, as Gitea's patterns are regular expressions"
                raise FaultyFile(line.fault(f"{problem}; write {pattern}.*"))
            # Gitea adds the anchors without brackets too.
            if not self._patterns.add(f"^{expression}$"):
                raise FaultyFile(line.fault(not_an_expression(pattern)))
            if pattern.startswith("!"):
                self._negated.add(len(self._modules))
            owners = _people(line, warnings, needs_at_sign=False)
            self._modules.append(Module(root_name if pattern == ".*" else pattern, owners, owners, path))
        self._patterns.compile()

    def modules_of(self, path: str) -> Sequence[Module]:
        applying = self._negated.symmetric_difference(self._patterns.matching(path))
        return [self._modules[index] for index in sorted(applying)] or [self._unowned]


def _lines(path: str, content: bytes, word: re.Pattern[str]) -> Iterator[Line]:
    if len(content) > MAX_BYTES:
        raise FaultyFile(Fault(path, 1, f"the file is larger than {MAX_BYTES // 1024**2} MiB"))
    for number, raw in enumerate(content.splitlines(), 1):
        text = raw.decode("utf-8-sig", errors="replace")
        words = word.findall(text)
        words = words[: next((index for index, each in enumerate(words) if each[0] == "#"), None)]
        if any("\ufffd" in each or "\0" in each for each in words):
            raise FaultyFile(Fault(path, number, "not UTF-8 text; save it as UTF-8"))
        if words:
            yield Line(path, number, text, words[0], words[1:])


def _github_expression(pattern: str) -> str:
    start = "^" if "/" in pattern.rstrip("/") else "(?:^|/)"
    if pattern.endswith("/"):
        end = "/"
    elif pattern.endswith("/*"):
        end = "$"  # unlike in .gitignore, this stops at the folder's own files
    else:
        end = "(?:/|$)"
    return start + glob_expression(pattern.strip("/")) + end


def _people(line: Line, warnings: list[Fault], *, needs_at_sign: bool) -> People:
    logins, teams = set(), set()
    for owner in line.owners:
        name = fold_name(owner)
        is_marked = owner.startswith(("@", "＠")) or not needs_at_sign
        if EMAIL.fullmatch(owner):
            warnings.append(line.fault(f"{owner} cannot vote, as votes come from logins; write @login"))
        elif is_marked and LOGIN.fullmatch(name):
            logins.add(name)
        elif is_marked and TEAM.fullmatch(name):
            teams.add(name)
        else:
            raise FaultyFile(
                line.fault(f"{owner} is not an owner; write @login or @org/team, between spaces")
            )
    return People(frozenset(logins), frozenset(teams))
