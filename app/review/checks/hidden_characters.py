"""Characters that make code read one way and run another."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.context import ChangedFile

REORDERED = Rule(
    "text.bidirectional-control",
    Priority.P2,
    0.8,
    Phrase(
        "The invisible character U+{code:04X} changes the order in which this line is displayed.",
        "该行含有不可见字符 U+{code:04X}，它会改变文本的显示顺序。",
    ),
    Phrase("Delete it, or write it as an escape.", "请删除该字符，或改用转义写法。"),
)

_CONTROL = re.compile("[\u202a\u202b\u202d\u202e\u2066-\u2068]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_CODE = ("python", "cpp", "go", "java", "javascript", "typescript", "tsx", "rust", "shell", "cmake")


@file_check("characters", *_CODE)
def hidden_characters(file: ChangedFile) -> Iterator[Finding]:
    if file.new and _CONTROL.search(file.new.text):
        for number, line in enumerate(file.new.lines, start=1):
            # Beside Arabic or Hebrew they have an honest use.
            if file.touches(number) and (found := _CONTROL.search(line)) and not _RIGHT_TO_LEFT.search(line):
                yield REORDERED.at(file.path, number, code=ord(found[0]))
