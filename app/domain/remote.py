"""Where git finds a repository on its forge."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Remote:
    url: str
    username: str
    password: str = field(repr=False)
    # Where the forge keeps a pull request's head, with {number} as a blank.
    pull_ref: str = "refs/pull/{number}/head"
