"""What a change does, told from its symbols and its diff, with no model."""

from collections.abc import Set

from app.domain.review import Summary
from app.domain.text import Phrase
from app.review.context import ReviewContext


def summarise(context: ReviewContext, generated: Set[str]) -> Summary:
    return Summary(Phrase("Files changed: {n}.", "变更 {n} 个文件。").format(n=len(context.change.files)))
