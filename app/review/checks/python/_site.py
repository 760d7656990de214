"""A diagnostic of ty's, together with the code that it points at."""

import ast
import re
from dataclasses import dataclass

from app.domain.review import Finding
from app.review.check import Rule
from app.review.checks.python._dynamic import is_evaluated
from app.review.checks.python._tools import Diagnostic
from app.review.checks.python._wording import reasons
from app.review.source import Source
from app.review.syntax.python_tree import Module, text

_CULPRIT = re.compile(r"(?:has no (?:member|attribute)|imported module|^Name|^Argument) `([\w.]+)`")


@dataclass(frozen=True)
class Site:
    diagnostic: Diagnostic
    module: Module
    node: ast.AST

    @property
    def quoted(self) -> list[str]:
        return re.findall(r"`(.+?)`", self.diagnostic.message)

    @property
    def is_excused(self) -> bool:
        """Whether the author has allowed for it, or it never runs."""
        line = self.module.source.lines[self.diagnostic.line - 1]
        guards = " ".join(map(text, self.module.conditions(self.node)))
        return bool(
            re.search(r"#.*(type: *ignore|noqa|pylint: *disable)", line)
            or re.search(r"hasattr|version_info|(?i:python_?version)|PY[23]|TYPE_CHECKING", guards)
            or self.module.expects(self.node, r"(Attribute|Import|ModuleNotFound|Name|Type)Error")
            or (isinstance(self.node, ast.expr) and not is_evaluated(self.module, self.node))
        )

    def may_stand_in(self, old: Source) -> bool:
        """False if that file has neither this line nor the name that is at fault."""
        named = _CULPRIT.search(self.diagnostic.message)
        line = self.module.source.lines[self.diagnostic.line - 1].strip()
        return not named or named[1].rpartition(".")[2] in old.text or line in old.text

    def report(self, rule: Rule, **values: object) -> Finding:
        diagnostic = self.diagnostic
        return rule.at(diagnostic.path, diagnostic.line, None, None, **reasons(diagnostic.message), **values)
