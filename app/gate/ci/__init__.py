"""Pipelines: where each stands, and what commands and pushes do to them."""
