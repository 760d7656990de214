"""What `menshen check` looks at in one repository. It needs no forge and no database."""

from collections.abc import Iterator
from typing import Literal

from app.review.skills.library import load_library
from app.service.rules import RuleSource

Result = tuple[Literal["ok", "warning", "fault"], str]


def of_rules(source: RuleSource, revision: str, branch: str, where: str) -> Iterator[Result]:
    faults = source.faults_at(revision, branch)
    yield from (("fault", f"{where}{fault}") for fault in faults)
    untidy = (
        *source.warnings_at(revision, branch),
        *load_library(source.git, revision, source.settings.skills_dir).faults,
    )
    yield from (("warning", f"{where}{fault}") for fault in untidy)
    if not faults:
        yield "ok", f"{where}the policy and ownership files"
