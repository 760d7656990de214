"""What a check is. A module under checks/ that holds one is all it takes to add it."""

import importlib
import pkgutil
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review import checks
from app.review.context import ChangedFile, ReviewContext
from app.review.source import language_of


@dataclass(frozen=True)
class Rule:
    """One kind of fault. `message` gives the evidence and `remedy` the way out; both may have {blanks}."""

    id: str
    priority: Priority
    confidence: float
    message: Phrase
    remedy: Phrase

    def at(
        self,
        path: str,
        line: int,
        end_line: int | None = None,
        /,
        suggestion: str | None = None,
        **values: object,
    ) -> Finding:
        return Finding(
            rule=self.id,
            priority=self.priority,
            confidence=self.confidence,
            path=path,
            line=line,
            end_line=end_line or line,
            message=self.message.format(**values),
            remedy=self.remedy.format(**values),
            suggestion=suggestion,
        )


@dataclass(frozen=True)
class Partial:
    """Yielded among the findings by a check that could not read all of a file."""

    path: str
    note: Phrase


Result = Finding | Partial
CheckFunction = Callable[[ReviewContext, Sequence[ChangedFile]], Iterable[Result]]
FileFunction = Callable[[ChangedFile], Iterable[Result]]


@dataclass(frozen=True)
class Check:
    name: str
    # Empty for a check that reads any text file.
    languages: frozenset[str]
    run: CheckFunction
    # It mostly waits for another program, so it runs beside the others, in a process of its own.
    slow: bool = False
    # It is given one file at a time.
    per_file: bool = False
    # It need not be given all the changed files at once.
    separable: bool = False
    # Chooses its files by path, instead of by language.
    only: Callable[[str], bool] | None = None

    def reads(self, path: str) -> bool:
        if self.only:
            return self.only(path)
        return not self.languages or language_of(path) in self.languages


def check(
    name: str, *languages: str, slow: bool = False, separable: bool = False
) -> Callable[[CheckFunction], Check]:
    """The function gets the changed files in those languages, deleted ones too, and only if there are any."""
    return lambda function: Check(name, frozenset(languages), function, slow=slow, separable=separable)


def file_check(name: str, *languages: str) -> Callable[[FileFunction], Check]:
    """For a check that needs one file alone, deleted ones too. Its results are cached by blob."""

    def wrap(function: FileFunction) -> Check:
        def run(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Result]:
            for file in files:
                yield from cached(context, file)

        def cached(context: ReviewContext, file: ChangedFile) -> list[Result]:
            return context.cache.get(name, (file.diff.old, file.diff.new), lambda: list(function(file)))

        return Check(name, frozenset(languages), run, per_file=True)

    return wrap


def all_checks(languages: Container[str | None] | None = None) -> list[Check]:
    """A subpackage is named after its language, and is imported only if that is among `languages`."""
    found: list[Check] = []
    for _, name, is_package in pkgutil.iter_modules(checks.__path__):
        if not is_package or languages is None or name in languages:
            found += _checks_in(f"{checks.__name__}.{name}")
    return list(dict.fromkeys(found))


@cache
def _checks_in(name: str) -> list[Check]:
    try:
        module = importlib.import_module(name)
    except Exception as error:
        return [_always_failing(name.removeprefix(f"{checks.__name__}."), error)]
    inner = pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}.")
    own = [member for member in vars(module).values() if isinstance(member, Check)]
    return own + [check for each in inner for check in _checks_in(each.name)]


def _always_failing(name: str, error: Exception) -> Check:
    """Stands in for a module that cannot be imported, so that the review says so and goes on."""

    def run(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Result]:
        raise error

    return Check(name, frozenset(), run)
