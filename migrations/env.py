"""Alembic's entry point. The caller passes its connection in the configuration's attributes."""

from typing import Any, Literal

from alembic import context

from app.store.columns import Moment, Stored, Words
from app.store.tables import metadata


def _plain_type(kind: str, item: Any, _context: object) -> str | Literal[False]:
    """A migration must not depend on our types, which go on changing after it is written."""
    if kind == "type" and isinstance(item, Moment):
        return "sa.DateTime(timezone=True)"
    return "sa.Text()" if kind == "type" and isinstance(item, Stored | Words) else False


context.configure(
    connection=context.config.attributes["connection"], target_metadata=metadata, render_item=_plain_type
)
with context.begin_transaction():
    context.run_migrations()
