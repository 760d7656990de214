"""`menshen simulate`: the gate's verdict on a made-up conversation."""

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import CommunityFolder, ConfigFile, RepositoryName
from app.domain.text import Language

if TYPE_CHECKING:
    from app.domain.verdict import Decision, Tally


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def simulate(
    revisions: Annotated[str, typer.Argument(metavar="BASE..HEAD", help="The rules are read from BASE.")],
    author: Annotated[str, typer.Option(metavar="LOGIN")],
    repo: Annotated[Path, typer.Option(help="The repository, which may be bare.")] = Path(),
    comment: Annotated[
        list[str] | None, typer.Option(metavar="LOGIN:TEXT", help="In order. Every commenter can push.")
    ] = None,
    ci: Annotated[Literal["none", "passed", "failed"], typer.Option(help="What CI says.")] = "none",
    config: ConfigFile = None,
    name: RepositoryName = None,
    community: CommunityFolder = None,
    codeowners: Annotated[Literal["github", "gitea"], typer.Option(help="The dialect.")] = "github",
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
) -> None:
    """Show what the gate would decide. Nothing is posted, and any verdict exits with 0."""
    from app.cli.local_rules import local_rules
    from app.cli.review_change import target_branch
    from app.config.settings import load_settings
    from app.service.simulation import Scene, simulate

    said = [re.split("[:：]", item, maxsplit=1) for item in comment or ()]
    if not all(len(parts) == 2 and parts[0].strip() for parts in said):
        raise typer.BadParameter("write each as LOGIN:TEXT, such as 'ann:/lgtm'", param_hint="--comment")
    with local_rules(load_settings(config), repo, revisions, name, community, codeowners) as (source, change):
        scene = Scene(author, [(login, text) for login, text in said], ci)
        branch = target_branch(source.git, revisions) or "main"
        decision, language = simulate(source, change, branch, scene)
    typer.echo(_as_json(decision, language) if output is Format.JSON else _as_text(decision, language))


def _as_json(decision: "Decision", language: Language) -> str:
    from dataclasses import asdict

    from app.render.translations import plain

    verdict = decision.verdict
    result = {
        "ready": verdict.ready,
        "labels": sorted(verdict.labels),
        "modules": [asdict(module) | {"met": module.met} for module in verdict.modules],
        "blockers": [
            {
                "kind": item.message.key.partition(".")[2],
                "awaited": item.awaited,
                "message": plain(language, item.message),
            }
            for item in verdict.blockers
        ],
        "replies": [
            {"to": notice.to, "message": " ".join(plain(language, said) for said in notice.messages)}
            for notice in decision.notices
        ],
    }
    return json.dumps(result, ensure_ascii=False, indent=2)


def _as_text(decision: "Decision", language: Language) -> str:
    from app.render.translations import plain

    def tally(votes: "Tally") -> str:
        return " ".join((f"({min(len(votes.voters), votes.needed)}/{votes.needed})", *votes.voters))

    verdict = decision.verdict
    lines = [plain(language, "status.needed" if verdict.blockers else "status.ready")]
    lines += [f"  - {plain(language, blocker.message)}" for blocker in verdict.blockers]
    lines += ["", *(f"{m.name}: lgtm {tally(m.lgtm)}, approve {tally(m.approve)}" for m in verdict.modules)]
    lines += ["", f"labels: {' '.join(sorted(verdict.labels)) or '-'}"]
    for notice in decision.notices:
        lines.append(f"@{' @'.join(notice.to)} {' '.join(plain(language, said) for said in notice.messages)}")
    return "\n".join(lines)
