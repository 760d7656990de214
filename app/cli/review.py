"""`menshen review`: the same review as on a pull request, with no forge."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.domain.review import Priority, Review
from app.domain.text import Language

if TYPE_CHECKING:
    from app.cli.review_setup import Setup


class Format(StrEnum):
    TERMINAL = "terminal"
    MARKDOWN = "markdown"
    JSON = "json"
    SARIF = "sarif"


def review(
    revisions: Annotated[
        str | None,
        typer.Argument(
            metavar="[BASE..HEAD]",
            help="A range, or one commit. Left out: the work that is not yet committed or pushed.",
            show_default=False,
        ),
    ] = None,
    repo: Annotated[Path, typer.Option(help="The repository, which may be bare.")] = Path(),
    config: Annotated[Path | None, typer.Option(help="The operator's menshen.yaml.")] = None,
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TERMINAL,
    fail_on: Annotated[
        Priority | None,
        typer.Option(case_sensitive=False, help="Exit with 1 if a finding is this grave or graver."),
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Only what the next commit would hold.")] = False,
    language: Annotated[Language | None, typer.Option(help="Instead of the policy's language.")] = None,
) -> None:
    """Review a change, and print its summary and findings."""
    from app.cli.review_change import local_change, target_branch
    from app.cli.review_setup import load_setup
    from app.review.engine import Reviewer

    if staged and revisions:
        raise typer.BadParameter("give a range or --staged, not both")
    with local_change(repo, revisions, staged=staged) as (repository, change):
        setup = load_setup(
            config, repository, change.target or change.base, target_branch(repository, revisions)
        )
        settings, model = setup.settings, None
        if settings and settings.model:
            from app.cli.review_model import local_reader

            model = local_reader(settings, repository, language or setup.language, _cache_dir())
        reviewer = Reviewer(_cache_dir(), one_shot=True, skills_dir=settings.skills_dir if settings else None)
        try:
            result = reviewer.review(repository, change, setup.policy, model=model)
        finally:
            reviewer.close()
    _print(result, output, language or setup.language, setup)
    if fail_on and any(finding.priority <= fail_on for finding in result.findings):
        raise typer.Exit(1)


def _cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "menshen"


def _print(result: Review, output: Format, language: Language, setup: "Setup") -> None:
    from app.cli import review_formats

    match output:
        case Format.TERMINAL:
            typer.echo(review_formats.as_terminal(result, language))
        case Format.JSON:
            typer.echo(review_formats.as_json(result, language))
        case Format.SARIF:
            typer.echo(review_formats.as_sarif(result, language))
        case Format.MARKDOWN:
            from app.config.review_policy import ReviewPolicy
            from app.review.report import review_comment, summary_comment

            overrides = setup.settings.templates_dir if setup.settings else None
            policy = setup.policy or ReviewPolicy()
            typer.echo(summary_comment(result, language, overrides, commands=False) + "\n")
            typer.echo(review_comment(result, policy, language, overrides, max_chars=None, commands=False))
