"""The lives that a pull request can lead."""

import time
from collections.abc import Callable

from benchmarks.soak.life import Life
from benchmarks.soak.project import RELEASE

Story = Callable[[Life], None]
# Time for a wrong merge to happen, while only one thing stands in its way.
TEMPTATION_SECONDS = 2


def plain(life: Life) -> None:
    life.say(life.world.cai, "/lgtm")
    life.build()
    life.clear()
    life.approve()


def backported(life: Life) -> None:
    life.say(life.world.ann, f"/cherry-pick {RELEASE}")
    plain(life)
    backport = life.await_backport()
    backport.build()
    backport.clear()
    backport.approve()


def held(life: Life) -> None:
    life.say(life.world.cai, "/hold")
    life.approve()
    life.build()
    life.expect("open", "hold", "lgtm", "approved", "ci-pipeline-passed")


def held_for_a_while(life: Life) -> None:
    held(life)
    life.watch(life.amiss)
    time.sleep(TEMPTATION_SECONDS)
    life.clear()
    life.say(life.world.cai, "/hold cancel")


def withdrawn(life: Life) -> None:
    held(life)
    life.withdraw()
    life.say(life.world.cai, "/hold cancel")
    life.expect("open", "ci-pipeline-passed")


def failing(life: Life) -> None:
    life.approve()
    life.build()
    life.expect("open", "lgtm", "approved", "ci-pipeline-failed")


def flaky(life: Life) -> None:
    failing(life)
    life.await_build()
    life.clear()
    life.retry()


def changed_after_the_vote(life: Life) -> None:
    failing(life)
    life.await_build()
    life.push()
    life.build()
    life.expect("open", "ci-pipeline-passed")


def changed_and_approved_again(life: Life) -> None:
    changed_after_the_vote(life)
    life.watch(life.amiss)
    time.sleep(TEMPTATION_SECONDS)
    life.clear()
    life.approve()


def approved_without_the_right(life: Life) -> None:
    life.say(life.world.ann, "/approve")
    life.say(life.world.dee, "/approve")
    life.build()
    life.expect("open", "ci-pipeline-passed")


def abandoned(life: Life) -> None:
    failing(life)
    life.world.ann.close(life.pull)
    life.expect("closed")


# Dealt out in this order, round and round, so that a short soak has the most telling ones.
STORIES: tuple[Story, ...] = (
    backported,
    changed_after_the_vote,
    held_for_a_while,
    withdrawn,
    flaky,
    changed_and_approved_again,
    plain,
    approved_without_the_right,
    failing,
    plain,
    held,
    changed_and_approved_again,
    abandoned,
    plain,
)
BROKEN_AT_FIRST = {failing, changed_after_the_vote, changed_and_approved_again, abandoned}
