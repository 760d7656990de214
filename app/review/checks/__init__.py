"""Checks that need no model. Each module here is found by itself."""
