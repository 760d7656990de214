"""The operator's settings for the dashboard."""

from app.config.values import Section


class DashboardSettings(Section):
    admins: frozenset[str] = frozenset()
