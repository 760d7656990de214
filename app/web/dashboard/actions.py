"""What can be done, by a form or through the API. Each takes its values as a model."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from app.domain.jobs import JobKind
from app.domain.pull import PullRef, RepositoryRef
from app.service import interventions
from app.service.interventions import Refusal
from app.store import pauses
from app.web.dashboard.views.pull import stored_pull
from app.web.dashboard.visit import Visit

Line = Annotated[str, Field(max_length=500, pattern=r"^[^\x00-\x1f]*$")]


class Values(BaseModel):
    # A misspelt `repository` must not pause every repository.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Dismissal(Values):
    forge: Line
    repository: Line = Field(description="`owner/name`.")
    number: int = Field(ge=1, lt=2**31)
    finding: Line = Field(description="A finding's id, or `summary`.")


class Replay(Values):
    delivery: int = Field(ge=1, lt=2**63)


class Retry(Values):
    kind: JobKind
    key: Line


class Place(Values):
    repository: Line = Field(description="`forge:owner/name`, or empty for every repository.")
    branch: Line = Field("", description="An exact name, or empty for every branch.")


class Pausing(Place):
    reason: Line = Field(min_length=1, description="Shown on every pull request that it holds up.")


def dismiss(visit: Visit, values: Dismissal) -> None:
    """Marks a finding as incorrect, under the same rule as `/review dismiss`."""
    owner, _, name = values.repository.partition("/")
    pull = stored_pull(visit, PullRef(visit.repository(values.forge, owner, name), values.number)).pull
    interventions.dismiss(visit.runtime, visit.site.rulebook, visit.viewer, pull, values.finding.lower())


def replay(visit: Visit, values: Replay) -> None:
    """For admins: looks afresh at whatever a delivery was about. No command runs twice."""
    visit.require_admin()
    interventions.replay(visit.runtime, visit.viewer, values.delivery)


def retry(visit: Visit, values: Retry) -> None:
    """For admins: runs failed work again now."""
    visit.require_admin()
    interventions.retry(visit.runtime, visit.viewer, values.kind, values.key)


def pause(visit: Visit, values: Pausing) -> None:
    """For admins: stops merging everywhere, in a repository, or into one branch."""
    visit.require_admin()
    # Git forbids these in a name. Taken as a pattern that pauses nothing, it would give false comfort.
    if any(character in values.branch for character in "*?[ "):
        raise Refusal(422, "bad_branch")
    keys = visit.visible_keys(values.repository)
    if values.repository and len(keys) != 1:
        raise Refusal(404, "not_found")
    repository = RepositoryRef.from_key(keys[0]) if values.repository else None
    with visit.runtime.database.write() as connection:
        pauses.pause(connection, repository, values.branch, visit.viewer.name, values.reason)


def resume(visit: Visit, values: Place) -> None:
    """For admins: lifts a pause."""
    visit.require_admin()
    key = visit.key_of(values.repository)
    if key and ":" not in key:
        raise Refusal(404, "not_found")
    with visit.runtime.database.write() as connection:
        if not pauses.resume(
            connection, RepositoryRef.from_key(key) if key else None, values.branch, visit.viewer.name
        ):
            raise Refusal(409, "not_paused")
