"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="FILE", help="The operator's settings. By default ./menshen.yaml, if there."
    ),
]
RepositoryName = Annotated[
    str | None, typer.Option(metavar="OWNER/REPO", help="The repository's name, as sig-info.yaml lists it.")
]
CommunityFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A clone of the community repository. Needs --name.")
]
