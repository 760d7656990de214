"""What we have written on the forge, and what we still owe it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256

from sqlalchemy import Connection, delete, select, update

from app.domain.pull import PullRef
from app.domain.verdict import Notice, Order
from app.store.tables import errands, mentions, posts
from app.store.upsert import insert_new, upsert


@dataclass(frozen=True)
class Post:
    """With no `comment_id`, a text with this digest was sent and may or may not have arrived."""

    comment_id: str | None
    digest: str | None
    sent_at: datetime


def load(connection: Connection, ref: PullRef, key: str) -> Post | None:
    found = select(posts.c.comment_id, posts.c.digest, posts.c.sent_at)
    row = connection.execute(found.where(posts.c.pull == ref.key, posts.c.key == key)).first()
    return Post(*row) if row else None


def save(connection: Connection, ref: PullRef, key: str, comment_id: str | None, digest: str | None) -> None:
    row = {"pull": ref.key, "key": key, "comment_id": comment_id, "digest": digest}
    upsert(connection, posts, row | {"sent_at": datetime.now(UTC)})


def adopt(connection: Connection, ref: PullRef, comment_ids: Mapping[str, str]) -> None:
    """For comments of ours that the database does not know, as after a restore."""
    now = datetime.now(UTC)
    rows = (
        {"pull": ref.key, "key": key, "comment_id": id, "sent_at": now} for key, id in comment_ids.items()
    )
    insert_new(connection, posts, *rows)


def comment_ids(connection: Connection, ref: PullRef) -> set[str]:
    return set(connection.scalars(select(posts.c.comment_id).where(posts.c.pull == ref.key)))


def forget(connection: Connection, ref: PullRef, key: str) -> None:
    connection.execute(delete(posts).where(posts.c.pull == ref.key, posts.c.key == key))


def mentioned(connection: Connection, ref: PullRef) -> frozenset[str]:
    return frozenset(connection.scalars(select(mentions.c.login).where(mentions.c.pull == ref.key)))


def add_mentions(connection: Connection, ref: PullRef, logins: Iterable[str]) -> None:
    insert_new(connection, mentions, *({"pull": ref.key, "login": login} for login in logins))


def add_errands(
    connection: Connection, ref: PullRef, items: Iterable[Notice | Order], done: bool = False
) -> None:
    rows = ({"pull": ref.key, "key": _key(item), "errand": item, "done": done} for item in items)
    insert_new(connection, errands, *rows)


def open_errands(connection: Connection, ref: PullRef) -> list[Notice | Order]:
    found = select(errands.c.errand).where(errands.c.pull == ref.key, ~errands.c.done)
    return list(connection.scalars(found.order_by(errands.c.id)))


def finish_errand(connection: Connection, ref: PullRef, item: Notice | Order) -> None:
    connection.execute(
        update(errands).where(errands.c.pull == ref.key, errands.c.key == _key(item)).values(done=True)
    )


def _key(item: Notice | Order) -> str:
    if isinstance(item, Notice):
        return item.key
    return f"{item.action}-{item.cause}-{sha256(repr(item.subjects).encode()).hexdigest()[:8]}"
