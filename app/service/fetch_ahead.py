"""Fetching a newly announced head while the forge's API is still being read."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from app.domain.event import Event, EventKind
from app.domain.pull import PullRef
from app.service.runtime import Runtime


@contextmanager
def fetching_ahead(runtime: Runtime, ref: PullRef, events: Sequence[Event]) -> Iterator[None]:
    """Only a head start, so its failure is ignored: the look fetches whatever the API names and it lacks."""
    announced = [event for event in events if event.kind is EventKind.PULL and not event.sender_is_bot]
    head, target = (announced[-1].head, announced[-1].target) if announced else (None, None)
    with ThreadPoolExecutor(1, "fetch") as ahead:
        if head and target and re.fullmatch("[0-9a-f]{40,64}", head):
            mirror = runtime.mirror_of(ref.repository)
            ahead.submit(lambda: mirror.has(head) or mirror.fetch_pull(ref.number, head, target))
        yield
