"""Filling in templates/prompts/. Every prompt leaves through here, and so is masked."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from jinja2 import Environment

from app.domain.change import Change
from app.domain.model import BYTES_PER_TOKEN, Prompt
from app.domain.review import Finding
from app.domain.text import Language
from app.render.templates import new_environment
from app.review.model.shapes import KINDS, Bundle, Candidate, Snippet
from app.review.secrets import mask_secrets

DESCRIPTION_TOKENS = 700
OTHER_FILES = 12
KNOWN_FINDINGS = 8

_LANGUAGES = {"zh": "Simplified Chinese", "en": "English"}
# A server would read `<|im_start|>` in a file as the start of a new message.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜][\w▁]+[|｜]>)")


class Prompts:
    def __init__(self, change: Change, language: Language, overrides: Path | None, room: int) -> None:
        self._change = change
        self._environment = _environment(overrides)
        self._language = _LANGUAGES[language]
        # A template's hidden hints are not the author's words, and hidden text is where an injection hides.
        text = re.sub(
            r"<!--.*?(-->|\Z)", "", f"{change.title}\n{change.description[:50_000]}", flags=re.DOTALL
        )
        kept = mask_secrets(text).encode(errors="replace")[
            : min(DESCRIPTION_TOKENS, room // 12) * BYTES_PER_TOKEN
        ]
        self._description = [line for line in kept.decode(errors="ignore").splitlines() if line.strip()]

    def instructions(self, name: str, **values: object) -> str:
        return self._render(f"{name}.system", language=self._language, kinds=KINDS, **values)

    def find(
        self,
        bundle: Bundle,
        known: Sequence[Finding],
        *,
        may_ask: bool,
        asked: Sequence[str] = (),
        fetched: Sequence[Snippet] = (),
        again: bool = False,
    ) -> Prompt:
        paths = bundle.paths
        user = self._render(
            "find",
            description=self._description,
            files=[list(pieces) for _, pieces in groupby(bundle.pieces, key=lambda piece: piece.path)],
            snippets=[*bundle.snippets, *fetched],
            known=[finding for finding in known if finding.path in paths][:KNOWN_FINDINGS],
            may_ask=may_ask,
            asked=asked,
            again=again,
            **self._other_files(paths),
        )
        return Prompt(self.instructions("find", guides=bundle.guides), user)

    def verify(self, candidates: Sequence[Candidate]) -> Prompt:
        others = self._other_files([candidate.finding.path for candidate in candidates])
        return Prompt(self.instructions("verify"), self._render("verify", candidates=candidates, **others))

    def summary(self, notes: Mapping[str, str]) -> Prompt:
        left_out = len(self._change.files) - len(notes)
        user = self._render("summary", description=self._description, notes=notes, left_out=left_out)
        return Prompt(self.instructions("summary"), user)

    def _other_files(self, paths: Sequence[str]) -> dict[str, object]:
        """The nearest, so that the model does not miss what is merely in another bundle."""
        others = [file.path for file in self._change.files if file.path not in paths]
        folders = tuple(path.rpartition("/")[0].rpartition("/")[0] for path in paths)
        others.sort(key=lambda path: not path.startswith(folders))
        return {"others": others[:OTHER_FILES], "more_others": len(others[OTHER_FILES:])}

    def _render(self, name: str, **values: object) -> str:
        text = self._environment.get_template(f"prompts/{name}.j2").render(values)
        return _CONTROL_TOKEN.sub("<\u200b", mask_secrets(text.strip()))


@cache
def _environment(overrides: Path | None) -> Environment:
    environment = new_environment(overrides, autoescape=False)
    environment.filters["line"] = lambda value: " ".join(str(value).split())
    return environment
