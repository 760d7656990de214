"""Stateful stand-ins for GitCode and GitHub, written from their documentation. The real ones were not tried.

with GitCodeStandIn(folder) as server:    # or GitHubStandIn
    admin = Admin(server)                 # acts as app.demo.gitea_actors.Admin does
"""

from tests.standins.actors import Admin
from tests.standins.gitcode import GitCodeStandIn
from tests.standins.github import GitHubStandIn

__all__ = ["Admin", "GitCodeStandIn", "GitHubStandIn"]
