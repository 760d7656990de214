"""The entry point: gathers the subcommands and turns our errors into one line."""

import io
import os
import sys

import typer

from app.cli.access import sign_in_link, token
from app.cli.backup import backup, restore
from app.cli.check import check, schema
from app.cli.demo import demo
from app.cli.pause import pause, resume
from app.cli.review import review
from app.cli.serve import serve, worker
from app.cli.simulate import simulate
from app.domain.errors import MenshenError

# Plain help, since importing Rich would nearly double its time.
cli = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
cli.command()(serve)
cli.command()(worker)
cli.command()(demo)
cli.command()(review)
cli.command()(simulate)
cli.command()(check)
cli.command()(schema)
cli.command()(pause)
cli.command()(resume)
cli.command()(backup)
cli.command()(restore)
cli.command()(sign_in_link)
cli.add_typer(token, name="token")


@cli.callback()
def _menshen() -> None:
    """Menshen reviews pull requests and keeps the gate to their target branch."""


def main() -> None:
    os.umask(0o077)  # the mirrors and the database hold private code, whichever command makes them first
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal in GBK has no emoji
        sys.stdout.reconfigure(errors="replace")
    try:
        cli()
    except MenshenError as error:
        print(f"menshen: {error}", file=sys.stderr)
        sys.exit(2)
