"""The `review:` part of a repository's policy."""

from pydantic import Field

from app.config.values import PathPattern, Section
from app.domain.review import Priority


class ReviewPolicy(Section):
    ignore_paths: tuple[PathPattern, ...] = Field(
        default=(), max_length=500, description="Files that are not reviewed, written as in .gitignore."
    )
    ignore_rules: tuple[str, ...] = Field(
        default=(), max_length=500, description="Rules that are not reported, by id or as `markdown.*`."
    )
    blocks_at: Priority | None = Field(
        default=None,
        description="A finding this grave or graver blocks the merge, and so does an unfinished review. "
        "Left out, the review only advises.",
    )
    max_inline_comments: int = Field(
        default=8, ge=0, le=50, description="How many findings are also posted inline."
    )
