"""Finding a forge's repositories, and installing our webhook and labels in them."""

import hmac
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import structlog

from app.config.forge_settings import Mode
from app.domain.jobs import JobKind, Urgency
from app.domain.pull import RepositoryInfo, RepositoryRef
from app.forges.budget import calls_at
from app.forges.errors import NotFound, Rejected
from app.forges.forge import Forge
from app.gate.labels import COLOURS
from app.service.runtime import Runtime
from app.store import jobs, repositories
from app.store.repositories import StoredRepository

log = structlog.get_logger()


def run(runtime: Runtime, name: str) -> None:
    if name not in runtime.forges:
        return
    forge, started_at = runtime.forges[name], datetime.now(UTC)
    next_at = started_at + runtime.sweep_interval(name)
    with runtime.database.write() as connection:
        # First, so that the next round is due however this one ends.
        jobs.wake(connection, JobKind.DISCOVER, name, next_at)
        was_failing = jobs.has_failed(connection, JobKind.DISCOVER, name)
    login, found = forge.own_login(), served(forge)
    with runtime.database.write() as connection:
        known = [
            repositories.register(connection, name, info, forge.settings.mode_of(info.name)) for info in found
        ]
        repositories.save_forge(connection, name, started_at, login)
        unswept = (item for item in known if not jobs.exists(connection, JobKind.SWEEP, item.key))
        # One after another, so that later rounds are spread over the interval too.
        pace = timedelta(seconds=runtime.budget_of(name).seconds_per_list)
        for place, repository in enumerate(unswept):
            jobs.wake(connection, JobKind.SWEEP, repository.key, started_at + place * pace)
        if was_failing:  # the forge is back, and so is the hope for what failed while it was away
            jobs.retry_set_aside(connection, f"{name}:")
    # Commands go unheard until the webhooks are in. The labels only gain their colours, and can wait.
    with calls_at(Urgency.REVIEW):
        installed = [repository for repository in known if _install(runtime, forge, repository)]
    for repository in installed:
        if repository.mode == Mode.GATE:
            _create_labels(forge, RepositoryRef.from_key(repository.key).name)


def served(forge: Forge) -> list[RepositoryInfo]:
    patterns = [item.name for item in forge.settings.repositories]
    owners = {
        None if "*" in owner else owner
        for owner, name in (p.split("/") for p in patterns)
        if "*" in owner + name
    }
    found: dict[str, RepositoryInfo] = {}
    for owner in owners:
        with suppress(NotFound):
            found |= {info.name.lower(): info for info in forge.repositories(owner)}
    for name in patterns:
        if "*" not in name and name.lower() not in found:
            with suppress(NotFound):
                found[name.lower()] = forge.repository(name)
    return [info for info in found.values() if forge.settings.mode_of(info.name)]


def _install(runtime: Runtime, forge: Forge, repository: StoredRepository) -> bool:
    """Once for each address and secret. Without the webhook, the sweep still finds everything."""
    ref, public_url = RepositoryRef.from_key(repository.key), runtime.settings.public_url
    secret = forge.settings.webhook_secret.get_secret_value() if forge.settings.webhook_secret else ""
    url = f"{public_url}/webhooks/{forge.name}"
    wanted = hmac.digest(secret.encode(), url.encode(), "sha256").hex()[:16]
    if repository.mode == Mode.SHADOW or repository.installed == wanted:
        return False
    problem = None
    try:
        if public_url and secret:
            forge.install_webhook(ref.name, url, secret)
    except Rejected as error:
        problem = f"cannot install the webhook, which takes admin rights; add {url} by hand ({error})"
        log.warning(problem, repository=ref.name)
    with runtime.database.write() as connection:
        repositories.change(connection, ref, installed=wanted, problem=problem)
    return True


def _create_labels(forge: Forge, repository: str) -> None:
    with suppress(Rejected):
        for label in sorted(COLOURS.keys() - forge.labels(repository)):
            forge.create_label(repository, label, COLOURS[label])
