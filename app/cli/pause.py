"""`menshen pause` and `menshen resume`. They need only the database, so they work with the service down."""

import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import ConfigFile

if TYPE_CHECKING:
    from app.service.pausing import Switch

_Repository = Annotated[
    str | None,
    typer.Argument(metavar="[OWNER/REPO]", help="Write FORGE:OWNER/REPO if two forges have that name."),
]
_Branch = Annotated[str, typer.Option(metavar="NAME", help="Only this target branch.", show_default=False)]
_Everywhere = Annotated[bool, typer.Option("--all", help="Every repository.")]


def pause(
    repository: _Repository = None,
    branch: _Branch = "",
    reason: Annotated[str, typer.Option(help="Shown on the waiting pull requests.")] = "maintenance",
    everywhere: _Everywhere = False,
    config: ConfigFile = None,
) -> None:
    """Stop merging. Reviews, votes and CI go on."""
    print(_switch(config, repository, branch, everywhere).pause(reason))


def resume(
    repository: _Repository = None,
    branch: _Branch = "",
    everywhere: _Everywhere = False,
    config: ConfigFile = None,
) -> None:
    """Lift a pause. What is ready then merges by itself."""
    print(_switch(config, repository, branch, everywhere).resume())


def _switch(config: ConfigFile, repository: str | None, branch: str, everywhere: bool) -> "Switch":
    from app.config.settings import load_settings
    from app.service.pausing import Switch

    if everywhere == bool(repository):
        raise typer.BadParameter("name one repository, or give --all")
    return Switch(load_settings(config), repository, branch, f"{getpass.getuser()} (command line)")
