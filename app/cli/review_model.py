"""The model for `menshen review`, with a budget for the one run and answers kept in the cache folder."""

import hashlib
import re
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from app.clients.model import ModelClient
from app.config.settings import Settings
from app.domain.model import OverBudget, Usage
from app.domain.text import Language
from app.git.repository import Repository, decode
from app.review.cache import KEEP_SECONDS
from app.review.model.reader import ModelReader


def local_reader(
    settings: Settings, repository: Repository, language: Language, cache: Path
) -> ModelReader | None:
    """None for a clone of a repository that the operator keeps away from the model."""
    assert settings.model
    remotes = decode(repository.run("config", "--get-regexp", r"^remote\..*\.url$", accept=(0, 1)))
    for name in re.findall(r"([^/:\s]+/[^/\s]+?)(?:\.git)?/?$", remotes, re.MULTILINE):
        if not settings.model.may_read(name):
            print(f"menshen: {name} is in model.exclude, so only the checks run", file=sys.stderr)
            return None
    folder = cache / "answers" / hashlib.sha256(bytes(repository.path)).hexdigest()[:16]
    account = LocalAccount(folder, settings.model.tokens_per_pull)
    return ModelReader(settings.model, ModelClient(settings.model), account, language, settings.templates_dir)


class LocalAccount:
    def __init__(self, folder: Path, tokens: int) -> None:
        self._folder = folder
        self._tokens = tokens
        self._lock = threading.Lock()
        self._calls: list[int] = []

    def reserve(self, purpose: str, tokens: int, spare: int) -> int:
        with self._lock:
            if sum(self._calls) + tokens + spare > self._tokens:
                raise OverBudget("pull")
            self._calls.append(tokens)
            return len(self._calls) - 1

    def settle(self, call: int, usage: Usage) -> None:
        self._calls[call] = usage.tokens

    def answers(self) -> dict[str, str]:
        answers = {}
        for path in self._folder.glob("*.json"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - KEEP_SECONDS:
                    path.unlink()
                else:
                    answers[path.stem] = path.read_text("utf-8")
        return answers

    def remember(self, answers: Mapping[str, str]) -> None:
        """As with the rest of the cache, a folder that cannot be written costs only the short cut."""
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for key, text in answers.items():
                (draft := self._folder / f"{key}.draft").write_text(text, "utf-8")
                draft.replace(draft.with_suffix(".json"))
