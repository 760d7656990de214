"""The settings and policy of a local review. Their readers are imported only if there is any to read."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.domain.errors import Fault, FaultyFile
from app.domain.text import Language
from app.git.repository import Repository

if TYPE_CHECKING:
    from app.config.review_policy import ReviewPolicy
    from app.config.settings import Settings


@dataclass(frozen=True)
class Setup:
    language: Language = "zh"
    policy: "ReviewPolicy | None" = None
    settings: "Settings | None" = None


def load_setup(config: Path | None, repository: Repository, target: str, branch: str) -> Setup:
    """The policy is read at `target`, as on a pull request: a change cannot excuse itself."""
    written = repository.run("cat-file", "blob", f"{target}:.menshen.yaml", accept=(0, 128))
    if not config and not written and not any(name.upper().startswith("MENSHEN_") for name in os.environ):
        return Setup()
    from app.config.policy_layers import policy_file_layer, resolve_policy
    from app.config.settings import load_settings

    # Never a menshen.yaml that happens to be in the working directory: it could name a model to send code to.
    settings = load_settings(config or Path(os.devnull))
    layers = [settings.operator_policy]
    try:
        layers.append(policy_file_layer(written))
    except FaultyFile as error:
        _warn(error.fault)
    in_force = resolve_policy(layers, branch, settings.locked, None)
    if in_force.faults:
        _warn(in_force.faults[0])
    return Setup(in_force.policy.language, in_force.policy.review, settings)


def _warn(fault: Fault) -> None:
    """Not an error, or a hook would refuse the very commit that mends the file."""
    print(f"menshen: {fault} (reviewing without this file)", file=sys.stderr)
