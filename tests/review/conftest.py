import itertools

import pytest

from app.domain.change import Change
from app.domain.review import Finding
from app.git.diff import changed_files
from app.review.cache import Cache
from app.review.context import load_context
from tests.git_helpers import repository_of


def commit_change(checkout, before, after, title=""):
    """`after` holds only the files that differ, with None for a deleted one."""
    base, head = checkout.commit(before), checkout.commit(after)
    return Change(base, head, changed_files(checkout.repository, base, head), title)


@pytest.fixture
def context_of(tmp_path):
    """`context_of(before, after)` is what a check sees of that change."""
    numbers = itertools.count()

    def build(before, after, title=""):
        repository, base, head = repository_of(tmp_path / f"repository-{next(numbers)}", before, after)
        change = Change(base, head, changed_files(repository, base, head), title)
        return load_context(repository, change, Cache(tmp_path / "cache"))

    return build


@pytest.fixture
def results_of(context_of):
    """`results_of(check, before, after)` runs one check in this process: its findings and Partial marks."""

    def run(check, before, after):
        context = context_of(before, after)
        files = [file for file in context.files if check.reads(file.path)]
        return list(check.run(context, files)) if files else []

    return run


@pytest.fixture
def findings_of(results_of):
    """`findings_of(check, before, after)` is the findings alone."""
    return lambda *arguments: [result for result in results_of(*arguments) if isinstance(result, Finding)]
