"""Who may do what on Gitea, which no single call answers."""

from contextlib import suppress
from typing import Any

from app.domain.pull import Access
from app.forges.api import Api
from app.forges.common import login
from app.forges.errors import NotFound, Rejected

_LEVELS = {"write": Access.PUSH, "admin": Access.ADMIN, "owner": Access.ADMIN}


def access(api: Api, repository: str, person: str) -> Access:
    complete = True
    try:
        permission = api.get(f"/repos/{repository}/collaborators/{person}/permission")["permission"]
        if permission in _LEVELS:
            return _LEVELS[permission]
    except NotFound:
        return Access.STRANGER
    except Rejected:  # only a repository's admin may ask about others
        complete = False
    # Everybody who can push is an assignee, and so are members who can only read.
    if person not in _assignees(api, repository):
        return Access.MEMBER if _is_collaborator(api, repository, person) else Access.STRANGER
    # The permission call says "read" for a member of a team that can push.
    try:
        for team in filter(_can_push, _teams(api, repository)):
            try:
                api.get(f"/teams/{team['id']}/members/{person}")
                return Access.ADMIN if _LEVELS.get(team["permission"]) is Access.ADMIN else Access.PUSH
            except NotFound:
                pass
            except Rejected:
                complete = False
    except Rejected:
        complete = False
    return Access.MEMBER if complete else Access.UNKNOWN


def pushers(api: Api, repository: str) -> list[str]:
    """The assignees, less those whom we can see to be in no team that pushes."""
    members: dict[bool, set[str]] = {True: set(), False: set()}
    with suppress(Rejected):
        for team in sorted(_teams(api, repository), key=_can_push, reverse=True):
            members[_can_push(team)].update(map(login, api.paged(f"/teams/{team['id']}/members")))
    return [person for person in _assignees(api, repository) if person not in members[False] - members[True]]


def _assignees(api: Api, repository: str) -> list[str]:
    return [login(user) for user in api.get(f"/repos/{repository}/assignees")]


def team_members(api: Api, team: str) -> frozenset[str]:
    organisation, name = team.split("/", 1)
    with suppress(Rejected):
        for found in api.paged(f"/orgs/{organisation}/teams"):
            if found["name"].lower() == name:
                return frozenset(login(user) for user in api.paged(f"/teams/{found['id']}/members"))
    return frozenset()


def _is_collaborator(api: Api, repository: str, person: str) -> bool:
    try:
        api.request("GET", f"/repos/{repository}/collaborators/{person}")
    except Rejected:
        return False
    return True


def _teams(api: Api, repository: str) -> list[Any]:
    try:
        return list(api.get(f"/repos/{repository}/teams"))
    except Rejected as error:
        if error.status == 405:  # a person's repository has no teams
            return []
        raise


def _can_push(team: Any) -> bool:
    return (team["units_map"] or {}).get("repo.code") in _LEVELS
