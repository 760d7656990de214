"""`menshen demo`."""

from typing import Annotated

import typer


def demo(
    stay: Annotated[bool, typer.Option(help="Keep the servers up after the story, until Ctrl-C.")] = True,
) -> None:
    """Watch a pull request merge. Starts a real Gitea and Menshen on this machine."""
    from app.demo.show import run_demo

    run_demo(stay=stay)
