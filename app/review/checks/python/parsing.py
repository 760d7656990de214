"""A file that no longer parses."""

import re
from collections.abc import Iterator

from app.domain.review import Priority
from app.domain.text import Phrase
from app.review.check import Partial, Result, Rule, file_check
from app.review.checks.python._tools import Diagnostic, run_ruff
from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.python import parse

SYNTAX = Rule(
    "python.syntax",
    Priority.P0,
    0.98,
    Phrase("This file does not parse: {error}.", "该文件无法解析：{error}。"),
    Phrase("Correct the syntax: nothing can import the file as it is.", "请修正语法，否则该文件无法被导入。"),
)
UNPARSED = Phrase(
    "not valid for the Python that runs the review, so only some checks read it",
    "运行审查的 Python 无法解析该文件，仅执行了部分检查",
)
_NOT_MEANT_TO_RUN = re.compile(r"(^|/)(templates?|fixtures?|test_?data)/|\{\{|invalid|syntax_?error")


@file_check("python.syntax", "python")
def parsing(file: ChangedFile) -> Iterator[Result]:
    if not file.new or parse(file.new):
        return
    yield Partial(file.path, UNPARSED)
    if _NOT_MEANT_TO_RUN.search(file.path) or (file.old and _first_error(file.old)):
        return
    if error := _first_error(file.new):
        yield SYNTAX.at(file.path, min(error.line, len(file.new.lines)), error=error.message)


def _first_error(source: Source) -> Diagnostic | None:
    """Ruff has the last word, since it knows syntax that is newer than the running Python."""
    return None if parse(source) else next(iter(run_ruff([source], [])), None)
