"""The operator's settings for the dashboard."""

from collections.abc import Collection

from pydantic import Field

from app.config.values import Login, Secret, Section


class OAuthApplication(Section):
    client_id: str
    client_secret: Secret


class DashboardSettings(Section):
    # By the name of the forge that it is registered on.
    oauth: dict[str, OAuthApplication] = Field({})
    # Logins, written `forge:login` where people can sign in through more than one.
    admins: frozenset[Login] = frozenset()

    def is_admin(self, forge: str, login: str) -> bool:
        return not self.admins.isdisjoint((login, f"{forge.lower()}:{login}"))

    def check_against(self, forges: Collection[str], public_url: str | None) -> None:
        if unknown := sorted(self.oauth.keys() - forges):
            raise ValueError(f"dashboard.oauth: no forge is named {unknown[0]}")
        if self.oauth and not public_url:
            raise ValueError("public_url: signing in needs it, for the forge to send people back")
        for admin in sorted(self.admins):
            forge, _, login = admin.rpartition(":")
            if forge and forge not in map(str.lower, forges):
                raise ValueError(f"dashboard.admins: no forge is named {forge}")
            # The same login on another forge is another person.
            if not forge and len(self.oauth) > 1:
                raise ValueError(f"dashboard.admins: name the forge too, as in {min(self.oauth)}:{login}")
