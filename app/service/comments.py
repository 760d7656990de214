"""Our comments on a pull request: each is posted once, and edited only when its text changes."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import sha256

from app.domain.errors import Postponed
from app.domain.pull import Comment, PullRef
from app.forges.errors import NotFound, RateLimited, Rejected
from app.service.runtime import Runtime
from app.store import posts
from app.store.posts import Post

# A write that timed out may still be on its way, and a list may lag behind it.
SETTLE = timedelta(seconds=3)
_MARKER = re.compile(r"\s*<!-- menshen:(\S+) -->\s*\Z")


def digest(text: str) -> str:
    """Of what is visible: a forge may drop the marker or change white space."""
    return sha256(" ".join(_MARKER.sub("", text).split()).encode()).hexdigest()[:24]


def with_marker(body: str, key: str) -> str:
    return f"{body}\n\n<!-- menshen:{key} -->"


def key_of(body: str) -> str | None:
    return found[1] if (found := _MARKER.search(body)) else None


def put_comment(runtime: Runtime, ref: PullRef, key: str, body: str, same_as: str | None = None) -> bool:
    """Returns whether anything was written. `same_as` stands for the body when telling whether it changed."""
    forge, wanted = runtime.forge_of(ref.repository), digest(same_as or body)
    text = with_marker(body[: forge.capabilities.max_comment_characters - 100], key)
    with runtime.database.read() as connection:
        post = posts.load(connection, ref, key)
    if post and post.comment_id and post.digest == wanted:
        return False
    comment_id = post.comment_id if post else None
    if post and comment_id is None and (arrived := _find_unanswered(runtime, ref, key, post)):
        comment_id = arrived.id
        if digest(arrived.body) == digest(text):
            _save(runtime, ref, key, comment_id, wanted)
            return True
    if comment_id:
        try:
            # Until the edit is answered, the comment's text is unknown.
            _save(runtime, ref, key, comment_id, None)
            forge.edit_comment(ref, comment_id, text)
        except NotFound:  # somebody deleted it
            comment_id = None
    if comment_id is None:
        _save(runtime, ref, key, None, digest(text))
        try:
            comment_id = forge.create_comment(ref, text)
        except RateLimited:  # the next attempt looks for it first
            raise
        except (Rejected, Postponed):  # either way, nothing arrived
            with runtime.database.write() as connection:
                posts.forget(connection, ref, key)
            raise
    _save(runtime, ref, key, comment_id, wanted)
    return True


def put_comments(runtime: Runtime, ref: PullRef, bodies: Mapping[str, str]) -> None:
    """New ones are posted in this order. Edits have no order, and go side by side."""
    with runtime.database.read() as connection:
        are_edits = all((post := posts.load(connection, ref, key)) and post.comment_id for key in bodies)
    if not are_edits:
        for key, body in bodies.items():
            put_comment(runtime, ref, key, body)
        return
    with ThreadPoolExecutor(len(bodies), "edit") as threads:
        writes = (partial(put_comment, runtime, ref, key, body) for key, body in bodies.items())
        edits = [threads.submit(copy_context().run, write) for write in writes]
    for edit in edits:
        edit.result()


def _find_unanswered(runtime: Runtime, ref: PullRef, key: str, post: Post) -> Comment | None:
    forge = runtime.forge_of(ref.repository)
    patience = SETTLE + timedelta(seconds=forge.capabilities.lag_seconds)
    wait = (post.sent_at + patience - datetime.now(UTC)).total_seconds()
    with runtime.database.read() as connection:
        taken = posts.comment_ids(connection, ref)
    for comment in forge.comments(ref):
        ours = comment.author == forge.own_login() and comment.id not in taken
        if ours and (key_of(comment.body) or digest(comment.body)) in (key, post.digest):
            return comment
    if wait > 0:
        raise Postponed("waiting to see whether a comment arrived", wait)
    return None


def _save(runtime: Runtime, ref: PullRef, key: str, comment_id: str | None, text_digest: str | None) -> None:
    with runtime.database.write() as connection:
        posts.save(connection, ref, key, comment_id, text_digest)
