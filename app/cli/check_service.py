"""What `menshen check` looks at in a service. Each fault has its remedy, and no forge is written to."""

import tempfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from redis import Redis, RedisError

from app.cli.check_rules import Result, of_rules
from app.config.forge_settings import Mode
from app.config.settings import Settings
from app.domain.errors import MenshenError
from app.domain.pull import Access, RepositoryInfo, RepositoryRef
from app.forges.errors import Rejected
from app.forges.forge import Forge
from app.git.mirror import MissingRef
from app.render.templates import new_environment, override_faults
from app.service.neighbours import rule_source
from app.service.runtime import Runtime
from app.service.start import prepare
from app.store.database import Database
from workers.discover import served


def of_service(settings: Settings) -> Iterator[Result]:
    yield "ok", "the settings"
    if settings.templates_dir:
        yield from _templates(settings.templates_dir)
    yield from _servers(settings)
    if not settings.forges:
        yield "warning", "no forge is connected: add one under `forges`"
    # A database of its own, so that checking changes nothing in the service's.
    with tempfile.TemporaryDirectory(prefix="menshen-") as scratch:
        runtime = Runtime(settings, Database(None, Path(scratch)))
        prepare(runtime)
        for forge in runtime.forges.values():
            yield from _forge(runtime, forge)


def _templates(folder: Path) -> Iterator[Result]:
    ours = new_environment().list_templates()
    for path in sorted((*folder.rglob("*.j2"), *folder.rglob("*.html"))):
        if path.relative_to(folder).as_posix() not in ours:
            yield "warning", f"{path} overrides no template: name it as ours, such as comments/status.md.j2"
    yield from (("fault", str(fault)) for fault in override_faults(folder))


def _servers(settings: Settings) -> Iterator[Result]:
    if settings.database_url:
        try:
            with Runtime(settings).database.read():
                yield "ok", "the database"
        except MenshenError as error:
            yield "fault", f"database_url: {error}"
    if settings.broker_url:
        try:
            Redis.from_url(settings.broker_url.get_secret_value(), socket_timeout=5).ping()
            yield "ok", "the broker"
        except RedisError as error:
            yield "fault", f"broker_url: {error}"


def _forge(runtime: Runtime, forge: Forge) -> Iterator[Result]:
    key = f"forges.{forge.name}"
    try:
        login, repositories = forge.own_login(), served(forge)
    except Rejected as error:
        yield (
            "fault",
            f"{key}.token: refused ({error}); make a new one as in docs/{forge.settings.kind}.md",
        )
        return
    except MenshenError as error:
        yield (
            "fault",
            f"{key}.url: no answer ({error}); check the address, the proxy and SSL_CERT_FILE",
        )
        return
    yield "ok", f"{key}: signed in as {login}"
    if not (forge.settings.webhook_secret and runtime.settings.public_url):
        yield (
            "warning",
            f"{key}: webhooks need public_url and webhook_secret; until then the sweep finds everything",
        )
    for pattern in (item.name for item in forge.settings.repositories):
        if not any(fnmatchcase(info.name.lower(), pattern.lower()) for info in repositories):
            yield (
                "fault",
                f"{key}.repositories: {login} sees nothing that matches {pattern}; add the account to it",
            )
    for info in repositories:
        try:
            yield from _repository(runtime, forge, info)
        except MenshenError as error:
            yield "fault", f"{info.name}: {error}"


def _repository(runtime: Runtime, forge: Forge, info: RepositoryInfo) -> Iterator[Result]:
    ref, login = RepositoryRef(forge.name, info.name), forge.own_login()
    mode, access = runtime.mode_of(ref), forge.access(info.name, login)
    if mode is Mode.GATE and access < Access.PUSH:
        yield "fault", f"{info.name}: {login} cannot push, as far as it can see; give it admin rights"
    people = (person for person in forge.pushers(info.name) if person != login)
    if (person := next(people, None)) and forge.access(info.name, person) is Access.UNKNOWN:
        remedy = f"give {login} the rights in docs/{forge.settings.kind}.md"
        yield (
            "fault",
            f"{info.name}: the permissions of {person} cannot be read, so votes would not count; {remedy}",
        )
    if mode is not Mode.SHADOW and forge.settings.webhook_secret and runtime.settings.public_url:
        yield _webhook(forge, info.name, f"{runtime.settings.public_url}/webhooks/{forge.name}")
    try:
        tip = runtime.mirror_of(ref).fetch_branch(info.default_branch)
    except MissingRef:
        return  # it is empty
    yield from of_rules(rule_source(runtime, ref), tip, info.default_branch, where=f"{info.name}: ")


def _webhook(forge: Forge, repository: str, url: str) -> Result:
    try:
        if url in forge.webhook_urls(repository):
            return "ok", f"{repository}: the webhook"
    except Rejected:
        return (
            "warning",
            f"{repository}: cannot see its webhooks without admin rights; see that one points to {url}",
        )
    return "warning", f"{repository}: no webhook points to {url} yet; `menshen serve` installs it"
