import pytest

from app.review.checks.python.portability import portability

UNION = "def f(x: int | None): ...  # <- too-new\n"
NEEDS_3_8 = {"pyproject.toml": 'requires-python = ">=3.8"\n'}


@pytest.mark.parametrize(
    "metadata",
    [
        NEEDS_3_8,
        {"setup.py": "setup(classifiers=['Programming Language :: Python :: 3.9'])\n"},
        {"README.md": "支持 Python3.9.x 和 Python3.11.x\n"},
    ],
)
def test_the_oldest_python_is_read_from_wherever_it_is_stated(expect, metadata):
    expect(portability, UNION, metadata)


@pytest.mark.parametrize(
    "code",
    [
        "names: list[str] = []  # <- too-new\n",
        "match x:  # <- syntax-too-new\n    case 1: ...\n",
        "from __future__ import annotations\ndef f(x: int | None): ...\n",
        "def f():\n    x: list[int] | None = None\n",
    ],
)
def test_only_what_is_evaluated_counts(expect, code):
    expect(portability, code, NEEDS_3_8)


@pytest.mark.parametrize("metadata", [{}, {"setup.cfg": "python_requires = >=3.10\n"}])
def test_nothing_is_said_if_no_older_python_is_promised(expect, metadata):
    expect(portability, UNION.replace("# <-", "#"), metadata)
