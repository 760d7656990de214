from app.review.check import Partial
from app.review.checks.python.parsing import parsing


def test_a_file_that_no_longer_parses_is_reported(expect):
    expect(parsing, "x = 1\ndef f(x)  # <- syntax\n    pass\n", "x = 1\n")


def test_a_file_that_was_broken_already_is_not(expect):
    expect(parsing, "print 'b'\n", "print 'a'\n")


def test_syntax_newer_than_the_running_python_is_at_most_partly_read(results_of):
    results = results_of(parsing, {}, {"a.py": "type Pair[T] = tuple[T, T]\n"})
    assert all(isinstance(result, Partial) for result in results)
