"""The dashboard and its API: two renderings of the same views, behind the same rules of access."""
