import re
from textwrap import dedent

import pytest


@pytest.fixture
def expect(findings_of):
    """`expect(check, after, before)` passes if the findings are just those marked `# <- rule` in the files.

    Either side is one module's text, or a dict of files.
    """

    def files(side, path):
        side = {path: side} if isinstance(side, str) else side
        return {name: text and dedent(text).lstrip("\n") for name, text in side.items()}

    def run(check, after, before=None, path="shop/code.py"):
        before, after = files(before or {}, path), files(after, path)
        marked = [
            (name, number, f"python.{rule}")
            for name, text in (before | after).items()
            for number, line in enumerate((text or "").split("\n"), 1)
            for rule in re.findall(r"# <- ([\w-]+)", line)
        ]
        findings = list(dict.fromkeys(findings_of(check, before, after)))
        assert sorted((finding.path, finding.line, finding.rule) for finding in findings) == sorted(marked)
        return findings

    return run
