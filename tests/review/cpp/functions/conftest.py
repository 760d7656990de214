import pytest

from app.review.checks.cpp._introduced import functions_of
from app.review.source import Source
from app.review.syntax.cpp import parse


@pytest.fixture
def found_by():
    """`found_by(find, code)` is what one function check says of a file. Code that starts `//c` is C."""

    def run(find, code):
        source = Source("src/unit.c" if code.startswith("//c") else "src/unit.cpp", "", code)
        functions = list(functions_of([source], parse(source).definitions))
        assert functions, "the case holds nothing to check"
        assert all(function.parsed for function in functions)
        return [finding for function in functions for finding in find(function)]

    return run
