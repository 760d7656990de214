"""`menshen check` and `menshen schema`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import CommunityFolder, ConfigFile, RepositoryName

if TYPE_CHECKING:
    from app.cli.check_rules import Result


_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


def check(
    config: ConfigFile = None,
    repo: Annotated[
        Path | None, typer.Option(help="Check the files of this repository, as they are on disk.")
    ] = None,
    name: RepositoryName = None,
    community: CommunityFolder = None,
    codeowners: Annotated[Literal["github", "gitea"], typer.Option(help="The dialect.")] = "github",
) -> None:
    """Check settings, tokens, webhooks, policy and owners. Exits with 1 if there is a fault."""
    from app.cli.check_rules import of_rules
    from app.cli.local_rules import local_rules
    from app.config.settings import load_settings
    from app.git.repository import Repository

    settings = load_settings(config)

    def results() -> Iterator["Result"]:
        if config or settings.forges:
            from app.cli.check_service import of_service

            yield from of_service(settings)
        if repo or not (config or settings.forges):
            folder = repo or Path()
            bare = Repository(folder).run("rev-parse", "--is-bare-repository").strip() == b"true"
            with local_rules(
                settings, folder, "HEAD" if bare else None, name, community, codeowners
            ) as found:
                source, change = found
                yield from of_rules(source, change.head, "main", where="")

    faulty = False
    for level, text in results():
        typer.secho(f"{level:<8}", fg=_COLOURS[level], nl=False)
        typer.echo(text)
        faulty = faulty or level == "fault"
    raise typer.Exit(faulty)


def schema() -> None:
    """Print the JSON Schema of .menshen.yaml, for editors."""
    from app.config.policy import policy_schema

    typer.echo(json.dumps(policy_schema(), indent=2))
