"""`menshen sign-in-link` and `menshen token`."""

import re
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import ConfigFile
from app.domain.errors import MenshenError

if TYPE_CHECKING:
    from app.service.runtime import Runtime

token = typer.Typer(no_args_is_help=True, help="Make, list and revoke the API's tokens.")
Name = Annotated[str, typer.Argument(help="What the audit trail calls it.")]


def sign_in_link(config: ConfigFile = None) -> None:
    """Print a link that signs in to the dashboard as an admin. It works once, within a day."""
    from app.service.access_sessions import make_link

    print(make_link(_runtime(config), "http://127.0.0.1:8000"))


@token.command()
def create(
    name: Name,
    admin: Annotated[bool, typer.Option("--admin", help="Let it read everything, and act.")] = False,
    repository: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OWNER/NAME", help="Let it read these private repositories; * matches any text."
        ),
    ] = None,
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long it lasts.")] = 365,
    config: ConfigFile = None,
) -> None:
    """Print a new token. It is not shown again."""
    from app.service.access_sessions import make_token

    if not re.fullmatch(r"[\w.-]{1,50}", name) or name == "operator":
        raise MenshenError("a token's name is up to 50 letters, digits, dots and dashes, and not `operator`")
    runtime = _runtime(config)
    patterns = tuple(_with_forge(pattern, list(runtime.settings.forges)) for pattern in repository or ())
    print(make_token(runtime, name, timedelta(days=days), admin=admin, repositories=patterns))


@token.command("list")
def list_tokens(config: ConfigFile = None) -> None:
    """Show each token's name, last day and reach."""
    from app.store import credentials

    with _runtime(config).database.read() as connection:
        for item in credentials.tokens(connection):
            reach = "admin" if item.admin else ", ".join(("public repositories", *item.repositories))
            print(f"{item.name}\tuntil {item.expires_at:%Y-%m-%d}\t{reach}")


@token.command()
def revoke(name: Name, config: ConfigFile = None) -> None:
    """End a token at once."""
    from app.service.access_sessions import revoke_token

    revoke_token(_runtime(config), name)


def _with_forge(pattern: str, forges: list[str]) -> str:
    forge, _, name = pattern.rpartition(":")
    forge = forge or (forges[0] if len(forges) == 1 else "")
    if forge not in forges or name.count("/") != 1:
        raise MenshenError(
            f"--repository {pattern}: write FORGE:OWNER/NAME; the forges are {', '.join(forges) or 'none'}"
        )
    return f"{forge}:{name}"


def _runtime(config: Path | None) -> "Runtime":
    from app.config.settings import load_settings
    from app.service.runtime import Runtime
    from app.store.migrate import migrate

    runtime = Runtime(load_settings(config))
    migrate(runtime.database)
    return runtime
