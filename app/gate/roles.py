"""Who each person is to this pull request."""

from dataclasses import dataclass

from app.domain.facts import Facts
from app.domain.ownership import Module, People
from app.domain.pull import Access
from app.gate.commands import Who


@dataclass(frozen=True)
class Roles:
    facts: Facts

    def access(self, login: str) -> Access:
        return self.facts.access.get(login, Access.UNKNOWN)

    def is_author(self, login: str) -> bool:
        return login == self.facts.pull.author

    def can_approve(self, login: str, module: Module) -> bool:
        return self._among(login, module.committers)

    def can_review(self, login: str, module: Module) -> bool:
        return self._among(login, module.reviewers) or self.can_approve(login, module)

    def is_owner(self, login: str) -> bool:
        owns = any(self.can_review(login, module) for module in self.facts.modules)
        return owns or login in self.facts.keepers

    def objects_as_owner(self, login: str) -> bool:
        """Otherwise an author could shed an objection by taking the objector's files out of the change."""
        return self.is_owner(login) or login in self.facts.objecting_owners

    def is_maintainer(self, login: str) -> bool:
        commits = any(self.can_approve(login, module) for module in self.facts.modules)
        return not self.is_author(login) and (commits or self.access(login) >= Access.PUSH)

    def is_member(self, login: str) -> bool:
        return self.access(login) >= Access.MEMBER or self.is_owner(login)

    def permits(self, who: Who, login: str) -> bool:
        match who:
            case Who.PARTICIPANT:
                return self.is_author(login) or self.is_member(login)
            case Who.STAKEHOLDER:
                return self.permits(Who.AUTHOR_OR_PUSHER, login) or self.is_owner(login)
            case Who.AUTHOR_OR_PUSHER:
                return self.is_author(login) or self.access(login) >= Access.PUSH
            case Who.MAINTAINER:
                return self.is_maintainer(login)
            case Who.ADMIN:
                return self.access(login) is Access.ADMIN
            case _:
                return True

    def named(self, people: People) -> set[str]:
        """Those of the people whom we can list."""
        pushers = self.facts.pushers if people.anyone_who_can_push else ()
        return {*people.logins, *pushers}.union(*(self.facts.teams.get(team, ()) for team in people.teams))

    def _among(self, login: str, people: People) -> bool:
        if people.anyone_who_can_push and self.access(login) >= Access.PUSH:
            return True
        if any(login in self.facts.teams.get(team, ()) for team in people.teams):
            return True
        # Somebody who has left, or who took over a name that is still in the file, is a stranger.
        gone = self.facts.owners_must_be_members and self.access(login) is Access.STRANGER
        return login in people.logins and not gone
