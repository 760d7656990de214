"""Text for people, kept apart from the language that it will be shown in."""

from dataclasses import dataclass, field
from typing import Literal

Language = Literal["zh", "en"]
Argument = str | int | tuple[str, ...]


@dataclass(frozen=True)
class Message:
    """An entry of the catalogue in templates/locales/, with the values for its blanks."""

    key: str
    arguments: dict[str, Argument] = field(default_factory=dict)


def message(key: str, /, **arguments: Argument) -> Message:
    return Message(key, arguments)


@dataclass(frozen=True)
class Phrase:
    """Finished, untrusted prose in both languages. Its only markup is the `code span`."""

    en: str
    zh: str

    def format(self, **values: object) -> "Phrase":
        return Phrase(self.en.format(**values), self.zh.format(**values))

    def in_language(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en
