"""Checks of one function. Each module here has `find(function)`, which yields findings."""
