"""Menshen and PR-Agent on the same Gitea, pull requests and zero-delay model."""
