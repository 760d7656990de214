"""Checks of CMake files."""
